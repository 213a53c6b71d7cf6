#include "analysis/tsunami/relief.h"

#include "analysis/operation/parameters.h"
#include "analysis/regrid/methods.h"
#include "data/align/regridded.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/grid/make_grid.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

Positive signOf(const FieldInfo& field) {
    if (field.positive != Positive::Unknown) return field.positive;
    const std::string& name = field.standardName;
    return name.starts_with("sea_floor_depth") ? Positive::Down
           : name.starts_with("height_above_") ||
                   isOneOf(name, {"height", "altitude", "surface_altitude", "bedrock_altitude"})
               ? Positive::Up
               : Positive::Unknown;
}

FieldPtr reliefIn(const Source& source, const std::string& name) {
    std::vector<FieldPtr> named;
    std::ranges::copy_if(source.fields, std::back_inserter(named), [](const FieldPtr& each) {
        const FieldInfo& info = each->info();
        return signOf(info) != Positive::Unknown && conversionFactor(info.units, "m") && !info.depth &&
               !info.time;
    });
    return name.empty() && named.size() == 1 ? named[0] : source.field(name);
}

}  // namespace

Parameter reliefParameter() {
    return withHelp(variableParameter(),
                    "The height or the depth of the sea floor; may be left out where only one fits");
}

Parameter periodParameter() {
    return numberParameter("period", "The period of the wave, which decides where grids must be finer", "min",
                           "20", 0.1, 600);
}

SeaFloor::SeaFloor(const Source& source, const Arguments& arguments) {
    const FieldPtr field = reliefIn(source, arguments.text("var"));
    FieldInfo info = field->info();
    if (info.stepCount() * info.levelCount() > 1)
        throw Error(info.name + " has several maps, so it is no relief", "choose one with --var");
    const std::optional<double> metres = conversionFactor(info.units, "m");
    if (!metres)
        throw Error(info.name + (info.units.empty() ? " has no units"
                                                    : " is in '" + info.units + "', which is no length"),
                    "if it is the relief, give --set " + info.name + ".units=m",
                    {{info.name, "units", {"m", "ft", "fathom"}}});
    if (signOf(info) == Positive::Unknown)
        throw Error(info.name + " does not say whether it is a height or a depth",
                    "give --set " + info.name + ".positive=up if it is negative at sea, or else down",
                    {{info.name, "positive", {"up", "down"}}});
    const FieldPtr heights = rescaled(field, signOf(info) == Positive::Up ? *metres : -*metres, 0, "m");
    info = infoLike(info, "elevation", "height of the ground and the sea floor", "m");
    info.standardName = "height_above_mean_sea_level", info.positive = Positive::Up;
    info.time.reset(), info.depth.reset();
    heights_ = describedAs(heights, info);
    step_ = stepOf(*info.grid);
    anchor_ = nodesOf(*info.grid).value_or(NodeGrid()).first;
}

FieldPtr SeaFloor::on(const NodeGrid& nodes) const {
    return regridded(heights_, nodes.grid(), {.method = Resampling::Lagrange, .isRelief = true});
}

std::vector<float> SeaFloor::heightsOn(const NodeGrid& nodes) const {
    const FieldPtr smooth = on(nodes);
    const Box all = mapBox(smooth->info(), 0);
    std::vector<float> heights = valuesIn(*smooth, all);
    // Interpolation would open a way between cells of land that meet at a corner.
    const std::vector<float> nearest =
        valuesIn(*regridded(heights_, smooth->info().grid, {Resampling::Nearest}), all);
    std::ranges::transform(heights, nearest, heights.begin(),
                           [](float height, float own) { return isSea(own) ? height : own; });
    return heights;
}

NodeGrid SeaFloor::outerGrid(const Arguments& arguments,
                             const std::function<bool(LonLat, double)>& suits) const {
    const std::optional<GeoBox> given = boxFromText(arguments.text("region"));
    if (arguments.has("region") && !given)
        throw Error("the outermost grid is a box", "give --region W,S,E,N");
    const GeoBox box = given.value_or(heights_->info().grid->extent());
    LonLat step = {step_.lon * 6561, step_.lat * 6561};
    while (step.lat > std::min(box.widthDegrees(), box.north - box.south) / 16 * (1 + 1e-9) &&
           step.lat > 1.01 * step_.lat)
        step = {step.lon / 3, step.lat / 3};
    while (!suits(step, box.widthDegrees() / step.lon * (box.north - box.south) / step.lat))
        step = {step.lon / 3, step.lat / 3};
    if (arguments.has("step")) step.lon = step.lat = degreesIn(arguments, "step");
    if (given && arguments.has("step")) return nodesFrom(box, step);
    // Nodes past the edge of the relief would be land.
    const LonLat inset = {box.widthDegrees() < 360 ? step.lon * 0.49 : 0, step.lat * 0.49};
    return nodesOver(boxFrom(box.west + inset.lon, std::max(box.widthDegrees() - 2 * inset.lon, 0.0),
                             box.south + inset.lat, box.north - inset.lat),
                     step, anchor_);
}

}  // namespace fluxscope
