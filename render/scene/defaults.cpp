#include "render/scene/defaults.h"

#include <algorithm>

#include "data/core/text.h"
#include "data/units/carbon_flux.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

bool mentions(const FieldInfo& field, std::initializer_list<const char*> words) {
    const std::string names = lowerCase(field.standardName + " " + field.longName + " " + field.name);
    return std::ranges::any_of(words, [&](const char* word) { return contains(names, word); });
}

bool isRelief(const FieldInfo& field) {
    return (field.positive == Positive::Up ||
            isOneOf(field.standardName, {"height_above_mean_sea_level", "bedrock_altitude"})) &&
           !field.time && conversionFactor(field.units, "m");
}

}  // namespace

bool isSigned(const FieldInfo& field) {
    if (mentions(field, {"standard deviation", "error", "p-value"})) return false;
    return looksLikeCarbonFlux(field) || isRelief(field) ||
           mentions(field, {"velocity", "current_", "anomaly", "residual", "difference", "dpco2", "delta",
                            "trend of", "limit of the trend", "correlation", "transport_"});
}

std::string colourMapFor(const FieldInfo& field) {
    if (isSigned(field)) return isRelief(field) ? "delta" : "balance";
    if (mentions(field, {"temperature", "sst"})) return "thermal";
    if (mentions(field, {"salinity"})) return "haline";
    if (mentions(field, {"chlor"})) return "algae";
    if (field.attributes.contains("contour_interval")) return "matter";
    if (mentions(field, {"sea_ice"})) return "ice";
    return "viridis";
}

Layer defaultLayer(Layer::Kind kind, const Source& source, int sourceIndex, const std::string& variable) {
    Layer layer = {.kind = kind, .source = sourceIndex, .variable = variable};
    if (kind == Layer::Kind::FluxParticles) {
        const bool isGlobal = source.field(variable)->info().grid->extent().widthDegrees() > 300;
        return {.kind = kind,
                .source = sourceIndex,
                .variable = variable,
                .centredOnZero = true,
                .count = isGlobal ? 24000 : 6000,
                .sizePx = 2.6};
    }
    if (kind == Layer::Kind::Tracers && variable.empty()) return layer;

    const FieldInfo& field = source.field(variable)->info();
    layer.variable = field.name;
    layer.colourMap = colourMapFor(field);
    layer.centredOnZero = isSigned(field);
    if (layer.centredOnZero) layer.opacity = {{0, 0.9}, {0.5, 0}, {1, 0.9}};
    return layer;
}

FieldPtr leadingField(const Source& source) {
    if (source.fields.empty()) return source.field("");  // throws, saying why each variable was skipped
    const auto interest = [](const FieldPtr& field) {
        const FieldInfo& info = field->info();
        return std::tuple(!info.isCompanion(), info.depth.has_value(),
                          !mentions(info, {"velocity", "current_"}), looksLikeCarbonFlux(info),
                          mentions(info, {"carbon"}), info.time.has_value(), mentions(info, {"temperature"}));
    };
    return std::ranges::max(source.fields, {}, interest);
}

Scene defaultScene(const Source& source, int sourceIndex, const std::string& variable) {
    const FieldInfo& field = (variable.empty() ? leadingField(source) : source.field(variable))->info();
    const bool isGlobal = field.grid->extent().widthDegrees() > 300;
    const bool isDeep = field.levelCount() > 1;
    Scene scene = {.view = isGlobal ? ViewKind::Globe : isDeep ? ViewKind::Box : ViewKind::Map};
    scene.layers = {defaultLayer(source.library ? Layer::Kind::Platforms
                                 : isDeep       ? Layer::Kind::Volume
                                                : Layer::Kind::Slice,
                                 source, sourceIndex, field.name)};
    if (!isDeep && looksLikeCarbonFlux(field)) {
        scene.layers.push_back(defaultLayer(Layer::Kind::FluxParticles, source, sourceIndex, field.name));
    }
    return scene;
}

}  // namespace fluxscope
