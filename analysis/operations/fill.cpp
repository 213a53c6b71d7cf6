// Fills the gaps that clouds leave. docs/budgets.md gives the method.
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/statistics/climatology.h"
#include "data/core/text.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

Plan planFill(const SourcePtr& source, const Arguments& arguments) {
    // All steps lend to the climatology and the anomalies, whichever are asked for.
    const FieldPtr field = chosenSeries(*source, arguments.with({{"time", ""}}));
    FieldInfo info = field->info();
    if (info.stepCount() < 2)
        throw Error(info.name + " has one step, and gaps are filled from the others", "open a series");
    const FieldPtr usual =
        usualValuesOf(field, withAllMonths(climatologyOf(field, {0, info.stepCount()}, Period::Month)));
    const int reach = static_cast<int>(arguments.number("reach"));
    info.terrainLevels = 0;
    info.assumptions.push_back(
        "Gaps are filled with the month's climatology, plus the anomaly interpolated from up to " +
        counted(reach, "step") + " either way.");
    if (!timeGaps(*info.time).empty())
        info.assumptions.emplace_back("Steps that are absent from the series stay absent.");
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
    return planMaps(maps, source, arguments, info.assumptions);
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
