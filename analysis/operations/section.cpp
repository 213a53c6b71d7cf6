// A vertical section along a line.
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/operation/step_means.h"
#include "data/field/sampler.h"

namespace fluxscope {
namespace {

Plan planSection(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr field = chosenLevels(*source, arguments);
    const FieldInfo& info = field->info();
    const std::vector<LinePiece> pieces =
        piecesOf(arguments.line("line"), typicalCellSideM(*info.grid) / 2, 1000);
    const auto sampler = std::make_shared<const Sampler>(field, middlesOf(pieces));
    if (!sampler->reachesGrid()) cellHolding(info, pieces[0].middle);  // throws
    const auto ofStep = [sampler](int step) {
        Numbers numbers;
        for (const std::vector<float>& level : sampler->readLevels(step)) addWeighted(level, numbers);
        return numbers;
    };
    const double depthM = arguments.numberIfGiven("depth").value_or(NAN);
    const auto finish = [field, pieces, depthM, &info](const std::vector<Numbers>& means) {
        Result result = {
            .table = {{"time", "distance_km", "lon", "lat", "depth", "value", "units"}},
            .notes = info.assumptions,
            .plot =
                info.levelCount() > 1
                    ? Plot{Plot::Kind::Image,
                           "distance_km",
                           {"depth"},
                           "",
                           "value",
                           titleText(info),
                           info.units}
                    : Plot{Plot::Kind::Lines, "distance_km", {"value"}, "", "", titleText(info), info.units}};
        const std::string time = spanText(info);
        const double* sums = means[0].data();
        for (int level = 0; level < info.levelCount(); ++level) {
            for (const LinePiece& piece : pieces) {
                result.table.rows.push_back({time, piece.distanceM / 1000, piece.middle.lon, piece.middle.lat,
                                             info.depth ? info.depth->depthsM[level] : depthM,
                                             asDecimal(static_cast<float>(sums[1] / sums[0])), info.units});
                sums += 2;
            }
        }
        if (std::ranges::all_of(means[0], [](double sum) { return sum == 0; }))
            throw Error("every value of " + info.name + " along the line is missing",
                        "draw it through the sea");
        return result;
    };
    return planStepMeans(groupsBy("all", info).groups, ofStep, finish,
                         sampler->bytesPerStep() * info.stepCount());
}

const Registration registration({
    .name = "section",
    .summary = "A variable along a line at all depths, interpolated linearly",
    .parameters = {variableParameter(), lineParameter(true), meanTimeParameter(), allDepthsParameter()},
    .plan = planSection,
});

}  // namespace
}  // namespace fluxscope
