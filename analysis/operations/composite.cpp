// Short steps averaged into long ones.
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/align/time_means.h"
#include "data/core/text.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

// The means, and their counts.
std::vector<FieldPtr> compositeOf(const Source& source, const Arguments& arguments) {
    const FieldPtr field = chosenSeries(source, arguments);
    FieldInfo info = field->info();
    const StepRange all = {0, info.stepCount()};
    const std::string by = arguments.text("by");
    auto [axis, blends] =
        by == "all" ? std::pair(*meanOver(field, all)->info().time, std::vector<Blend>{byDuration(info, all)})
                    : stepsOfGroups(info, periodsOf(*info.time, all, periodNamed(by)));
    // A period that the series begins or ends in stands only for its part.
    for (TimeStep* step : {&axis.steps.front(), &axis.steps.back()}) {
        const double slack = usualDurationSeconds(*info.time) / 2;
        if (info.time->steps.front().begin > step->begin + slack)
            step->begin = info.time->steps.front().begin;
        if (info.time->steps.back().end < step->end - slack) step->end = info.time->steps.back().end;
        step->instant = (step->begin + step->end) / 2;
    }
    if (!timeGaps(*info.time).empty())
        info.assumptions.emplace_back(
            "Some steps are absent, and the others of their period stand for them; see count.");
    const int least = static_cast<int>(arguments.number("least"));
    if (std::ranges::none_of(blends, [&](const Blend& blend) { return blend.size() >= least; }))
        throw Error("no " + (by == "all" ? "period" : by) + " has " + counted(least, "step"),
                    "give a lower --least");
    info.assumptions.push_back("Each value is the mean of at least " + counted(least, "step") + ".");
    return blendedAndCounted(describedAs(field, info), axis, blends, least);
}

Plan planComposite(const SourcePtr& source, const Arguments& arguments) {
    std::vector<FieldPtr> maps = compositeOf(*source, arguments);
    std::ranges::copy(
        companionsOf(*source, arguments, [&](const Arguments& own) { return compositeOf(*source, own)[0]; }),
        std::back_inserter(maps));
    Plan plan = planMaps(maps, source, arguments, maps[0]->info().assumptions);
    plan.bytesToRead = bytesToRead(std::array{chosenSeries(*source, arguments)});
    return plan;
}

const Registration registration({
    .name = "composite",
    .summary = "The mean of each month, season or year in turn, and how many values it has",
    .parameters = {variableParameter(),
                   choiceParameter("by", "The length of the new steps", {"month", "season", "year", "all"}),
                   leastCountParameter(), timeParameter(), allDepthsParameter(), regionParameter(),
                   mapsOutputParameter()},
    .plan = planComposite,
});

}  // namespace
}  // namespace fluxscope
