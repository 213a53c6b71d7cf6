// The area-weighted mean of each step.
#include <cmath>

#include "analysis/operation/parameters.h"
#include "analysis/sums/area_sums.h"

namespace fluxscope {
namespace {

Plan planMean(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr field = source->reported(arguments.text("var"));
    const StepRange steps = chooseSteps(field->info(), arguments);
    const SumRequest request{field, steps, chooseLevel(field->info(), arguments), arguments.region("region")};
    return planAreaSums(request, [field, steps, arguments](const AreaSums& sums) {
        const FieldInfo& info = field->info();
        Result result{.table = {{"time", "mean", "units", "area_km2"}},
                      .notes = notesOn(info, arguments.has("depth"))};
        for (int k = 0; k < steps.count; ++k) {
            const MapSums& step = sums.steps[k];
            const double mean = step.areaM2 > 0 ? (step.positive + step.negative) / step.areaM2 : NAN;
            result.table.rows.push_back(
                {stepTime(info, steps.first + k), mean, info.units, step.areaM2 / 1e6});
        }
        return result;
    });
}

const Registration registration({
    .name = "mean",
    .summary = "The mean of a variable over a region at each step, weighted by area",
    .parameters = {variableParameter(), timeParameter(), depthParameter(), regionParameter()},
    .plan = planMean,
});

}  // namespace
}  // namespace fluxscope
