// The mean along each latitude, at each level.
#include "analysis/operation/parameters.h"
#include "analysis/sums/area_sums.h"
#include "analysis/sums/bands.h"

namespace fluxscope {
namespace {

Plan planZonal(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr field = chosenLevels(*source, arguments);
    const FieldInfo& info = field->info();
    const auto bands = std::make_shared<const Bands>(info, arguments, Bands::Along::Latitude);
    const double depthM = arguments.numberIfGiven("depth").value_or(NAN);
    const auto finish = [field, bands, depthM, &info](const std::vector<Numbers>& means) {
        Result result = {
            .table = {{"time", "lat", "depth", "mean", "units", "area_km2"}},
            .notes = info.assumptions,
            .plot = info.levelCount() > 1
                        ? Plot{Plot::Kind::Image, "lat", {"depth"}, "", "mean", titleText(info), info.units}
                        : Plot{Plot::Kind::Lines, "lat", {"mean"}, "", "", titleText(info), info.units}};
        const std::string time = spanText(info);
        const double* sums = means[0].data();
        for (int level = 0; level < info.levelCount(); ++level) {
            for (const double lat : bands->degrees()) {
                result.table.rows.push_back({time, lat, info.depth ? info.depth->depthsM[level] : depthM,
                                             sums[1] / sums[0], info.units, sums[0] / 1e6});
                sums += 2;
            }
        }
        if (std::ranges::all_of(means[0], [](double sum) { return sum == 0; }))
            throwAllMissing(info, bands->covers());
        return result;
    };
    return planStepMeans(
        groupsBy("all", info).groups, [=](int step) { return bands->sumsOf(*field, step); }, finish,
        bands->bytesToRead(info));
}

const Registration registration({
    .name = "zonal",
    .summary = "The mean along each latitude and over the steps, at each level",
    .parameters = {variableParameter(), meanTimeParameter(), allDepthsParameter(), regionParameter()},
    .plan = planZonal,
});

}  // namespace
}  // namespace fluxscope
