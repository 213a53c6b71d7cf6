#include "analysis/statistics/time_design.h"

#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/core/memory.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/time/periods.h"

namespace fluxscope {

TimeDesign::TimeDesign(const FieldInfo& field, bool removesCycle) {
    checkDated(field);
    const TimeAxis& axis = *field.time;
    if (axis.steps.size() < 3)
        throw Error(field.name + " has only " + counted(axis.steps.size(), "step"), "give three or more");
    const double year = secondsPerYear(axis.calendar);
    const double span = axis.steps.back().end - axis.steps[0].begin;
    const std::vector<Interval> gaps = timeGaps(axis);
    // Within a month or so there is no cycle to remove.
    hasSeasons = removesCycle && usualDurationSeconds(axis) < 0.75 * year && span > 45 * secondsPerDay;
    for (const TimeStep& step : axis.steps) {
        steps.push_back(static_cast<int>(steps.size()));
        years.push_back(decimalYear(axis.calendar, step.instant));
        seasons.push_back(hasSeasons ? monthOf(axis.calendar, step.instant) : 0);
        follows.push_back(
            steps.size() > 1 && !std::ranges::binary_search(gaps, step.begin, {}, &Interval::end) ? 1 : 0);
    }
    if (hasSeasons && span < 1.95 * year)
        throw Error(field.name + " covers less than two years, so its seasonal cycle cannot be told apart",
                    "give a longer series, or --cycle keep");
}

std::vector<Parameter> withTestParameters(std::vector<Parameter> parameters) {
    parameters.insert(
        parameters.end(),
        {choiceParameter("cycle", "What to do with the seasonal cycle", {"remove", "keep"}),
         choiceParameter("autocorrelation", "Whether p-values allow for the likeness of neighbouring steps",
                         {"allow", "ignore"}),
         numberParameter("fdr", "The false discovery rate at which cells are significant", "", "0.05", 0, 1),
         timeParameter(), depthParameter(), regionParameter(), mapsOutputParameter()});
    return parameters;
}

std::vector<FieldPtr> significanceOf(const FieldInfo& like, std::span<const float> p,
                                     double falseDiscoveryRate) {
    const FieldPtr q = fieldInMemory(infoLike(like, "q_value", "p-value adjusted for false discoveries", "1"),
                                     adjustedForDiscoveries(p));
    const FieldInfo flags = flagsLike(
        like, "significant", "significant at a false discovery rate of " + numberText(falseDiscoveryRate),
        {"no", "yes"});
    return {q, cellwiseField(flags, [=](const Box& box, std::span<float> values) {
                q->read(box, values);
                for (float& value : values)
                    value = std::isnan(value) ? NAN : value <= falseDiscoveryRate ? 1 : 0;
            })};
}

size_t bytesForAPass(double bytesInAll) {
    return static_cast<size_t>(std::min(std::max(bytesInAll / 6, 120e6), memoryBudget() / 2.0));
}

std::vector<Box> bandsOf(const Box& box, size_t bytesPerCell, size_t mostBytes) {
    const int mostRows = std::clamp<size_t>(
        std::min(memoryBudget() / 2, mostBytes) / bytesPerCell / box.i.count, 1, box.j.count);
    const int rows = blocksOf(box.j.count, blocksOf(box.j.count, mostRows));
    std::vector<Box> bands;
    for (int first = box.j.first; first < box.j.end(); first += rows)
        bands.push_back({{}, {}, {first, std::min(rows, box.j.end() - first)}, box.i});
    return bands;
}

}  // namespace fluxscope
