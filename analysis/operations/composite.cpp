// Short steps averaged into long ones.
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/align/time_means.h"
#include "data/core/text.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

Plan planComposite(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr field = chosenSeries(*source, arguments);
    FieldInfo info = field->info();
    const StepRange all = {0, info.stepCount()};
    const std::string by = arguments.text("by");
    const auto [axis, blends] =
        by == "all" ? std::pair(*meanOver(field, all)->info().time, std::vector<Blend>{byDuration(info, all)})
                    : stepsOfGroups(info, periodsOf(*info.time, all, periodNamed(by)));
    const int least = static_cast<int>(arguments.number("least"));
    if (std::ranges::none_of(blends, [&](const Blend& blend) { return blend.size() >= least; }))
        throw Error("no " + (by == "all" ? "period" : by) + " has " + counted(least, "step"),
                    "give a lower --least");
    info.assumptions.push_back("Each value is the mean of at least " + counted(least, "step") + ".");
    Plan plan = planMaps(blendedAndCounted(describedAs(field, info), axis, blends, least), source, arguments,
                         info.assumptions);
    plan.bytesToRead = bytesToRead({&field, 1});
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
