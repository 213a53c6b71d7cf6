// Dissolved organic carbon at all depths, from its value at the surface. docs/water.md gives the method.
#include "analysis/chemistry/seawater.h"
#include "analysis/inputs/inputs.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/water/carbon.h"
#include "data/field/derived.h"
#include "data/field/layers.h"
#include "data/source/reference.h"

namespace fluxscope {
namespace {

// Above 1000 kg m⁻³, which floats keep more closely.
FieldPtr densityOf(const Source& source, const Arguments& arguments, const FieldPtr& like, Inputs& inputs) {
    const auto levelsOf = [&](const std::string& name, const Quantity& quantity) {
        const FieldPtr field = fieldNamedBy(source, arguments.text(name));
        if (field->info().depth != like->info().depth)
            throw Error(field->info().name + " is not on the levels of " + like->info().name,
                        "give variables of one model");
        return inputs.aligned(name, inUnitsOf(quantity, storedLevels(field)));
    };
    const FieldInfo& info = storedLevels(like)->info();
    if (arguments.has("density")) {
        return computedFields({levelsOf("density", quantities::density)}, {info},
                              [](const float* const* in, float* const* out, size_t count) {
                                  for (size_t n = 0; n < count; ++n)
                                      out[0][n] = in[0][n] > 500 ? in[0][n] - 1000 : in[0][n];
                              })[0];
    }
    if (!arguments.has("temperature") || !arguments.has("salinity"))
        throw Error("a stratified profile needs the density",
                    "give --density, or --temperature and --salinity");
    return computedFields(
        {levelsOf("temperature", quantities::temperature), levelsOf("salinity", quantities::salinity)},
        {info}, [](const float* const* in, float* const* out, size_t count) {
            for (size_t n = 0; n < count; ++n)
                out[0][n] = static_cast<float>(plain::seawaterDensity<double>(in[0][n], in[1][n]) - 1000);
        })[0];
}

// The variable whose cells and levels the result gets.
FieldPtr templateOf(const Source& source, const Arguments& arguments) {
    for (const char* name : {"like", "density", "temperature"}) {
        if (arguments.has(name)) return fieldNamedBy(source, arguments.text(name));
    }
    if (source.currents) return source.currents->east;
    throw Error("it is not known which levels to fill", "name a variable that has them with --like");
}

// So that an inventory of the result has the model's own layers.
FieldPtr thicknessOf(const Source& source, const FieldPtr& like) {
    FieldInfo info = infoLike(storedLevels(like)->info(), "thickness", "thickness of the cell", "m");
    info.standardName = "cell_thickness";
    const auto read = [edgesM = edgesOf(source, like)](Box box, std::span<float> values) {
        const std::vector<float> tops = valuesIn(*edgesM, box);
        ++box.level.first;
        std::ranges::transform(valuesIn(*edgesM, box), tops, values.begin(), std::minus());
    };
    return onLevelsOf(cellwiseField(info, read), *like);
}

Plan planDoc(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr like = chosenSteps(templateOf(*source, arguments), arguments);
    if (like->info().levelCount() < 2)
        throw Error(like->info().name + " has only one level", "name a variable with several");
    const FieldInfo& levels = storedLevels(like)->info();
    Inputs inputs(*source, arguments, mapAt(like, {})->info());
    const auto atAllLevels = [&](const FieldPtr& map) { return broadcast(remembering(map), levels); };
    std::vector<FieldPtr> fields = {storedLevels(like), atAllLevels(inputs.perVolume("surface"))};
    const bool isStratified = arguments.text("profile") == "stratified";
    if (isStratified) {
        if (!arguments.has("deep") || !arguments.has("deep-density"))
            throw Error("a stratified profile has no numbers of its own", "give --deep and --deep-density");
        const FieldPtr density = densityOf(*source, arguments, like, inputs);
        fields.insert(fields.end(),
                      {atAllLevels(inputs.perVolume("deep")), density, atAllLevels(mapAt(density, {}))});
    }
    const double given = arguments.numberIfGiven("deep-density").value_or(0);
    const auto compute = [isStratified, deep = given > 500 ? given - 1000 : given](
                             const float* const* in, float* const* out, size_t count) {
        for (size_t n = 0; n < count; ++n) {
            out[0][n] = in[1][n] + 0 * in[0][n];
            if (!isStratified) continue;
            // Where the surface is already as dense as the deep water, the column is mixed.
            const double share = deep > in[4][n]
                                     ? std::clamp((in[3][n] - in[4][n]) / (deep - in[4][n]), 0.0, 1.0)
                                     : 0 * in[3][n];
            out[0][n] += static_cast<float>(share * (in[2][n] - in[1][n]));
        }
    };
    FieldInfo info = inputs.describe("doc", "dissolved organic carbon", "mmol m-3",
                                     "mole_concentration_of_dissolved_organic_carbon_in_sea_water");
    info.depth = levels.depth;
    info.assumptions.emplace_back(
        isStratified ? "It goes from the surface's value to the deep one as the density does."
                     : "It has the surface's value at all depths.");
    std::vector<FieldPtr> maps = {onLevelsOf(computedFields(fields, {info}, compute)[0], *like)};
    if (writesNetcdf(arguments)) maps.push_back(thicknessOf(*source, like));
    return planMaps(maps, source, arguments, info.assumptions);
}

Parameter levelledParameter(std::string name, std::string help) {
    return {.name = std::move(name), .type = Parameter::Type::Input, .help = std::move(help)};
}

const Registration registration({
    .name = "doc",
    .summary =
        "Dissolved organic carbon at all depths, from its value at the surface and a model of the profile",
    .parameters = {required(inputParameter("surface", "The DOC at the surface", quantities::perVolume)),
                   required({.name = "profile",
                             .type = Parameter::Type::Choice,
                             .help = "The same at all depths, or changing with the density",
                             .choices = {"uniform", "stratified"}}),
                   inputParameter("deep", "The DOC of the deep water", quantities::perVolume),
                   numberParameter("deep-density", "Its potential density, with or without the 1000",
                                   "kg m-3", "", 0, 1100),
                   levelledParameter("density", "A variable of potential density"),
                   levelledParameter("temperature", "Or one of potential temperature"),
                   levelledParameter("salinity", "And one of salinity"),
                   levelledParameter("like",
                                     "The variable whose cells, levels and steps it gets. Default: the "
                                     "density's, or else the currents'"),
                   extendParameter(), timeParameter(), regionParameter(), mapsOutputParameter()},
    .plan = planDoc,
});

}  // namespace
}  // namespace fluxscope
