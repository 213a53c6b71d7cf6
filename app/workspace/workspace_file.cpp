// Its messages then say where in the document a value is wrong. No JSON value leaves this file.
#define JSON_DIAGNOSTICS 1

#include "app/workspace/workspace_file.h"

#include <format>
#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>

#include "app/workspace/trust.h"
#include "app/workspace/workspace_paths.h"
#include "data/core/atomic_file.h"
#include "data/core/process.h"
#include "data/core/text.h"
#include "data/remote/address.h"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(json& to, const std::optional<T>& value) { to = value ? json(*value) : json(); }
    static void from_json(const json& from, std::optional<T>& value) {
        value = from.is_null() ? std::nullopt : std::optional(from.get<T>());
    }
};

namespace fluxscope {
namespace {

using nlohmann::json;

// In the order of the enumerators.
std::vector<std::string> namesOf(ViewKind) { return {"map", "globe", "box"}; }
std::vector<std::string> namesOf(DepthScale) { return {"linear", "squareRoot"}; }
std::vector<std::string> namesOf(Panel::Kind) { return {"map", "view", "plot"}; }
std::vector<std::string> namesOf(MapLook::Land) { return {"automatic", "over", "under", "none"}; }
std::vector<std::string> namesOf(Layer::Kind) {
    return {"volume", "slice", "tracers", "fluxParticles", "isosurface", "platforms"};
}

}  // namespace

// Unlike the library's macro for enumerations, this refuses a name that it does not know.
#define FLUXSCOPE_JSON_ENUM(Enum)                                                                  \
    static void to_json(json& to, Enum value) { to = namesOf(value)[static_cast<size_t>(value)]; } \
    static void from_json(const json& from, std::type_identity_t<Enum>& value) {                   \
        const std::vector<std::string> names = namesOf(value);                                     \
        const auto found = std::ranges::find(names, from.get<std::string>());                      \
        if (found == names.end()) throw Error(from.dump() + " is not one of " + join(names));      \
        value = static_cast<Enum>(found - names.begin());                                          \
    }

FLUXSCOPE_JSON_ENUM(ViewKind)
FLUXSCOPE_JSON_ENUM(DepthScale)
FLUXSCOPE_JSON_ENUM(Layer::Kind)
FLUXSCOPE_JSON_ENUM(Panel::Kind)
FLUXSCOPE_JSON_ENUM(MapLook::Land)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LonLat, lon, lat)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GeoBox, west, south, east, north)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpacityPoint, position, opacity)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Layer, kind, source, variable, visible, colourMap, range,
                                                centredOnZero, opacity, density, depthM, isoValue, count,
                                                sizePx, seed, release)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Camera, azimuth, elevation, zoom, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Light, azimuth, elevation, shadow)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Clip, x, y, z)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Scene, layers, view, mapCamera, globeCamera, boxCamera, light,
                                                time, exaggeration, depthScale, clip, caption, dark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SourceSpec, paths, overrides)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Analysis, operation, source, arguments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Shading, colourMap, reversed, range, logarithmic, steps,
                                                levels, smooth, title)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(MapLook, projection, centralLon, centralLat, extent, land,
                                                graticule)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Panel, kind, title, span, aspect, source, analysis, variable,
                                                time, depthM, shading, map, contours, contourLevels, east,
                                                north, arrowKey, stipple, regions, xRange, yRange, depthScale,
                                                scene)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Page, panels, widthMm, heightMm, columns, fontPt, font,
                                                letters, sharedBars, dark, transparent, dpi)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LayerOpacity, opacity, density)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Keyframe, time, view, camera, layers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Film, steps, seconds, framesPerSecond, width, height,
                                                orbitDegrees, interpolates, dateStamp, showsPage, keyframes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Workspace, sources, scene, stepsPerSecond, analyses, page,
                                                film)

namespace {

void checkWithin(const std::string& name, double value, double least, double most) {
    if (value >= least && value <= most) return;
    if (most < 0) throw Error(name + " is " + numberText(value) + ", but there are none");

    throw Error(name + " is " + numberText(value) + ", outside " + numberText(least) + " to " +
                numberText(most));
}

// A misspelt key would give a plausible picture of something else.
void checkKeys(const json& given, const json& known, const std::string& path) {
    if (!given.is_structured()) return;
    for (const auto& [key, value] : given.items()) {
        if (given.is_object() && !known.contains(key)) {
            std::vector<std::string> keys;
            for (const auto& each : known.items()) keys.push_back(each.key());
            throw Error(std::format("{}/{} is not one of {}", path, key, join(keys)));
        }
        checkKeys(value, given.is_object() ? known[key] : known[std::stoi(key)],
                  std::format("{}/{}", path, key));
    }
}

json documentOf(const Workspace& workspace) {
    json document = workspace;
    document["fluxscopeWorkspace"] = workspaceVersion;
    return document;
}

void check(std::span<const OpacityPoint> curve) {
    for (double last = 0; const OpacityPoint& point : curve) {
        checkWithin("an opacity point's position", point.position, std::exchange(last, point.position), 1);
        checkWithin("an opacity", point.opacity, 0, 1);
    }
}

void check(const Camera& camera) {
    checkWithin("a camera's elevation", camera.elevation, 0, 90);
    checkWithin("a camera's zoom", camera.zoom, 1e-6, 1e6);
}

void check(const Scene& scene, double lastSource) {
    checkWithin("the number of layers", scene.layers.size(), 0, 64);
    for (const Layer& layer : scene.layers) {
        checkWithin("a layer's source", layer.source, 0, lastSource);
        checkWithin("a layer's count", layer.count, 1, mostParticlesInLayer);
        checkWithin("a layer's sizePx", layer.sizePx, 0.1, 20);
        checkWithin("a layer's density", layer.density, 0, 100);
        checkWithin("a layer's depthM", layer.depthM, -1e5, 1e5);
        check(layer.opacity);
    }
    for (const Camera& camera : {scene.mapCamera, scene.globeCamera, scene.boxCamera}) check(camera);
    checkWithin("the light's elevation", scene.light.elevation, 0, 90);
    checkWithin("the light's shadow", scene.light.shadow, 0, 1);
    checkWithin("the time", scene.time, 0, 1e6);
}

void check(const Page& page, double lastSource, double lastAnalysis) {
    checkWithin("the number of panels", page.panels.size(), 0, mostPanels);
    checkWithin("the page's widthMm", page.widthMm, 20, 2000);
    checkWithin("the page's heightMm", page.heightMm, 0, 2000);
    checkWithin("the page's columns", page.columns, 1, 12);
    checkWithin("the page's fontPt", page.fontPt, 3, 72);
    checkWithin("the page's dpi", page.dpi, 20, 4800);
    for (const Panel& panel : page.panels) {
        if (panel.kind != Panel::Kind::View) checkWithin("a panel's source", panel.source, 0, lastSource);
        checkWithin("a panel's analysis", panel.analysis, -1, lastAnalysis);
        checkWithin("a panel's span", panel.span, 1, 12);
        checkWithin("a panel's aspect", panel.aspect, 0, 10);
        checkWithin("a panel's steps", panel.shading.steps, 0, 64);
        checkWithin("a panel's number of levels",
                    std::max(panel.shading.levels.size(), panel.contourLevels.size()), 0, 256);
        checkWithin("a map's centralLon", panel.map.centralLon.value_or(0), -360, 360);
        checkWithin("a map's centralLat", panel.map.centralLat.value_or(0), -90, 90);
        if (const auto& box = panel.map.extent)
            boxFromText(join(std::array{numberText(box->west), numberText(box->south), numberText(box->east),
                                        numberText(box->north)},
                             ","));
        if (panel.scene) check(*panel.scene, lastSource);
    }
}

void check(const Film& film) {
    checkWithin("the film's seconds", film.seconds, 0.01, 3600);
    checkWithin("the film's framesPerSecond", film.framesPerSecond, 0.1, 120);
    for (const int side : {film.width, film.height}) checkWithin("a side of the film", side, 16, 16384);
    for (const double step : {film.steps.value_or(Range()).low, film.steps.value_or(Range()).high})
        checkWithin("a step of the film", step, 0, 1e6);
    for (double last = 0; const Keyframe& key : film.keyframes) {
        checkWithin("a keyframe's time", key.time, std::exchange(last, key.time), 1e6);
        check(key.camera);
        for (const LayerOpacity& layer : key.layers)
            check(layer.opacity), checkWithin("a keyframe's density", layer.density, 0, 100);
    }
}

void check(const Workspace& workspace) {
    const double lastSource = workspace.sources.size() - 1.0;
    check(workspace.scene, lastSource);
    for (const Analysis& analysis : workspace.analyses) {
        checkWithin("an analysis's source", analysis.source, 0, lastSource);
        operation(analysis.operation);
    }
    checkWithin("stepsPerSecond", workspace.stepsPerSecond, 0.001, 1000);
    check(workspace.page, lastSource, workspace.analyses.size() - 1.0);
    check(workspace.film);
}

}  // namespace

Workspace loadWorkspace(const std::filesystem::path& file) {
    std::ifstream in(file);
    if (!in)
        throw Error(file.string() + " cannot be read: " + std::generic_category().message(errno),
                    "check its name");
    int version = 0;
    try {
        const json document = json::parse(in);
        version = document.at("fluxscopeWorkspace");
        checkWithin("its version", version, 1, workspaceVersion);
        Workspace workspace = document;
        if (version > 1) checkKeys(document, documentOf(workspace), "");
        check(workspace);

        changePaths(
            workspace, [folder = canonical(file).parent_path()](const std::string& path, bool isSure) {
                std::error_code error;
                const bool isFile = isSure || path.starts_with("./") || path.starts_with("../") ||
                                    (contains(path, ".") && exists(folder / path, error));
                return isFile && !isAddress(path) ? (folder / path).lexically_normal().string() : path;
            });
        return workspace;
    } catch (const std::exception& error) {
        if (version > workspaceVersion)
            throw Error(file.string() + " was saved by a newer Fluxscope", "upgrade to open it");
        throw Error(file.string() + " is not a valid workspace: " +
                        std::regex_replace(error.what(), std::regex(R"(^\[json[^ ]* )"), ""),
                    "mend it, or open its data again");
    }
}

std::string textOf(const Workspace& workspace) { return documentOf(workspace).dump(2) + "\n"; }

void saveWorkspace(const Workspace& workspace, const std::filesystem::path& file) {
    const std::filesystem::path folder = weakly_canonical(absolute(file)).parent_path();
    Workspace relative = workspace;
    changePaths(relative, [&](const std::string& path, bool isSure) {
        std::error_code error;
        if (isAddress(path)) return withoutSecrets(path);
        if (!isSure && !path.starts_with('/') && !contains(path, "*") &&
            !(contains(path, ".") && std::filesystem::exists(path, error)))
            return path;
        // The dot tells a path from the name of a variable.
        const std::string way = std::filesystem::absolute(path).lexically_normal().lexically_relative(folder);
        return isSure || way.starts_with("../") ? way : "./" + way;
    });
    writeTextAtomically(file, textOf(relative));
    trustAddressesOf(workspace);
}

std::optional<std::string> workspaceNamedBy(const SourceSpec& source) {
    if (source.paths.size() != 1 || isAddress(source.paths[0]) ||
        !lowerCase(source.paths[0]).ends_with(".fluxscope"))
        return std::nullopt;
    return source.paths[0];
}

std::filesystem::path demoWorkspace() { return ownResource("demo.fluxscope"); }

}  // namespace fluxscope
