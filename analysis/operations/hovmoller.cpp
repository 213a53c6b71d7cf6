// A variable against time and one dimension of space.
#include "analysis/operation/parameters.h"
#include "analysis/sums/area_sums.h"
#include "analysis/sums/bands.h"
#include "data/field/sampler.h"

namespace fluxscope {
namespace {

// `ofStep` gives a weight and a weighted sum for each place.
Plan planDiagram(const FieldPtr& field, const std::string& column, const std::vector<double>& places,
                 std::function<Numbers(int)> ofStep, double bytes) {
    if (1.0 * places.size() * field->info().stepCount() > 1e7)
        throw Error("the table would have more than ten million rows",
                    "choose fewer steps, or make a composite first");
    const auto finish = [=](const std::vector<Numbers>& steps) {
        const FieldInfo& info = field->info();
        Result result = {
            .table = {{"time", column, "value", "units"}},
            .notes = info.assumptions,
            .plot = {Plot::Kind::Image, "time", {column}, "", "value", titleText(info), info.units}};
        bool hasValues = false;
        for (int step = 0; step < info.stepCount(); ++step) {
            const std::string time = stepTime(info, step);
            for (size_t k = 0; k < places.size(); ++k) {
                hasValues |= steps[step][2 * k] > 0;
                result.table.rows.push_back({time, column == "lon" ? wrapLongitude(places[k]) : places[k],
                                             steps[step][2 * k + 1] / steps[step][2 * k], info.units});
            }
        }
        if (!hasValues)
            throw Error("every value of " + info.name + " is missing there",
                        "choose another place, depth or time");
        return result;
    };
    return planStepMeans(groupsBy("step", field->info()).groups, std::move(ofStep), finish, bytes);
}

Plan planHovmoller(const SourcePtr& source, const Arguments& arguments) {
    const std::string along = arguments.text("along");
    const FieldPtr field = along == "depth" && !arguments.has("line") ? chosenLevels(*source, arguments)
                                                                      : chosenMaps(*source, arguments);
    const FieldInfo& info = field->info();
    if (!info.time) throw Error(info.name + " has no time axis", "choose a variable that has one");
    if (arguments.has("line")) {
        if (arguments.has("region")) throw Error("--line and --region are both given", "give just one");
        const std::vector<LinePiece> pieces =
            piecesOf(arguments.line("line"), typicalCellSideM(*info.grid), 2000);
        const auto sampler = std::make_shared<const Sampler>(field, middlesOf(pieces));
        std::vector<double> distances(pieces.size());
        std::ranges::transform(pieces, distances.begin(),
                               [](const LinePiece& piece) { return piece.distanceM / 1000; });
        return planDiagram(
            field, "distance_km", distances,
            [sampler](int step) {
                Numbers numbers;
                addWeighted(sampler->read(step, 0), numbers);
                return numbers;
            },
            sampler->bytesPerStep() * info.stepCount());
    }
    if (along == "depth" && !info.depth)
        throw Error(info.name + " has no levels to go along",
                    "choose --along lat or lon, or leave out --depth");
    const auto bands = std::make_shared<const Bands>(info, arguments,
                                                     along == "lat"   ? Bands::Along::Latitude
                                                     : along == "lon" ? Bands::Along::Longitude
                                                                      : Bands::Along::Nothing);
    return planDiagram(
        field, along, along == "depth" ? info.depth->depthsM : bands->degrees(),
        [=](int step) { return bands->sumsOf(*field, step); }, bands->bytesToRead(info));
}

const Registration registration({
    .name = "hovmoller",
    .summary = "A Hovmöller diagram: the means of a region by time and latitude, longitude or depth, or the "
               "values along a line",
    .parameters = {variableParameter(),
                   choiceParameter("along", "What stands against time, unless a line does",
                                   {"lat", "lon", "depth"}),
                   regionParameter(), lineParameter(false), timeParameter(), depthParameter()},
    .plan = planHovmoller,
});

}  // namespace
}  // namespace fluxscope
