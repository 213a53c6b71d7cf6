// The area-weighted mean of each step.
#include "analysis/operation/parameters.h"
#include "analysis/sums/area_sums.h"

namespace fluxscope {
namespace {

Plan planMean(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr field = source->reported(arguments.text("var"));
    const StepRange steps = chooseSteps(field->info(), arguments);
    const CoversPtr covers = Covers::of(field->info(), arguments);
    return planAreaSums(
        {{field}, steps, chooseLevel(field->info(), arguments), covers}, [=](const AreaSums& sums) {
            const FieldInfo& info = field->info();
            Result result{
                .table = covers->table({"time", "mean", "units", "area_km2"}),
                .notes = notesOn(info, arguments.has("depth")),
                .plot = {Plot::Kind::Lines, "time", {"mean"}, "region", "", titleText(info), info.units},
                .outlines = covers->outlines()};
            for (size_t region = 0; region < covers->count(); ++region) {
                for (int k = 0; k < steps.count; ++k) {
                    const MapSums& step = sums.at(k, region);
                    covers->addRow(
                        result.table, region,
                        {stepTime(info, steps.first + k), meanOf(step), info.units, step.areaM2 / 1e6});
                }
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
