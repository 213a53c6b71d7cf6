// Fills the gaps that clouds leave. docs/budgets.md gives the method.
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/statistics/climatology.h"
#include "data/core/text.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

// With steps of the usual length, and no values, where the series has none.
FieldPtr withAbsentSteps(const FieldPtr& field) {
    const TimeAxis& own = *field->info().time;
    const double usual = usualDurationSeconds(own);
    std::map<double, std::pair<TimeStep, Blend>> steps;
    for (int k = 0; const TimeStep& step : own.steps) steps[step.instant] = {step, {{k++}}};
    const auto add = [&](double begin, double end) {
        steps[(begin + end) / 2] = {{(begin + end) / 2, begin, end}, {}};
    };
    for (const auto [begin, end] : timeGaps(own)) {
        if (std::abs(usual / secondsPerDay - 30) < 3) {
            for (const StepGroup& month : periodsOf(own, {0, 0}, Period::Month, begin + 1, end - 1))
                add(std::max(month.span.begin, begin), std::min(month.span.end, end));
            continue;
        }
        const double count = std::max(std::round((end - begin) / usual), 1.0);
        if (steps.size() + count > 10.0 * own.steps.size())
            throw Error("over nine in ten steps of " + field->info().name + " are absent",
                        "make a composite of longer steps first");
        for (int k = 0; k < count; ++k)
            add(std::lerp(begin, end, k / count), std::lerp(begin, end, (k + 1) / count));
    }
    if (steps.size() == own.steps.size()) return field;
    TimeAxis axis = {own.calendar};
    std::vector<Blend> blends;
    for (const auto& [instant, step] : steps) axis.steps.push_back(step.first), blends.push_back(step.second);
    return blended(field, axis, blends);
}

// The values, and their flags.
std::vector<FieldPtr> filled(const Source& source, const Arguments& arguments) {
    // All steps lend to the climatology and the anomalies, whichever are asked for.
    const FieldPtr field = withAbsentSteps(chosenSeries(source, arguments.with({{"time", ""}})));
    FieldInfo info = field->info();
    if (info.stepCount() < 2)
        throw Error(info.name + " has one step, and gaps are filled from the others", "open a series");
    const FieldPtr usual = usualValuesOf(field);
    const int reach = static_cast<int>(arguments.number("reach"));
    info.terrainLevels = 0;
    info.assumptions.push_back(
        "Gaps are filled with the mean seasonal cycle, plus the anomaly interpolated from up to " +
        counted(reach, "step") + " either way.");

    const FieldInfo flags = flagsLike(info, "filled", "how the value came about",
                                      {"observed", "climatology_and_anomaly", "climatology"});
    std::vector<FieldPtr> maps = jointFields({info, flags}, [=](const Box& box, std::span<float> values) {
        const size_t perStep = box.size() / box.step.count;
        for (int k = 0; k < box.step.count; ++k) {
            readFilled(*field, *usual, reach, {{box.step.first + k, 1}, box.level, box.j, box.i},
                       values.subspan(k * perStep, perStep),
                       values.subspan(box.size() + k * perStep, perStep));
        }
    });
    for (FieldPtr& map : maps) map = chosenSteps(map, arguments);
    return maps;
}

Plan planFill(const SourcePtr& source, const Arguments& arguments) {
    std::vector<FieldPtr> maps = filled(*source, arguments);
    std::ranges::copy(
        companionsOf(*source, arguments, [&](const Arguments& own) { return filled(*source, own)[0]; }),
        std::back_inserter(maps));
    return planMaps(maps, source, arguments, maps[0]->info().assumptions);
}

const Registration registration({
    .name = "fill",
    .summary = "A variable with its gaps filled by the climatology plus an interpolated anomaly, and a map "
               "of what was filled",
    .parameters = {variableParameter(),
                   {.name = "reach",
                    .type = Parameter::Type::Integer,
                    .help = "How many steps away an anomaly may come from",
                    .fallback = "3",
                    .least = 0,
                    .most = 100},
                   timeParameter(),
                   allDepthsParameter(),
                   regionParameter(),
                   mapsOutputParameter()},
    .plan = planFill,
});

}  // namespace
}  // namespace fluxscope
