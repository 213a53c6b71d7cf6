#include "app/workspace/workspace_file.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "data/core/atomic_file.h"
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
std::vector<std::string> namesOf(Layer::Kind) {
    return {"volume", "slice", "tracers", "fluxParticles", "isosurface"};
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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Workspace, sources, scene, stepsPerSecond, analyses)

namespace {

void checkWithin(const std::string& name, double value, double least, double most) {
    if (value >= least && value <= most) return;
    throw Error(name + " is " + numberText(value) + ", outside " + numberText(least) + " to " +
                numberText(most));
}

void check(const Workspace& workspace) {
    const Scene& scene = workspace.scene;
    const double lastSource = workspace.sources.size() - 1.0;
    checkWithin("the number of layers", scene.layers.size(), 0, 64);
    for (const Layer& layer : scene.layers) {
        checkWithin("a layer's source", layer.source, 0, lastSource);
        checkWithin("a layer's count", layer.count, 1, mostParticlesInLayer);
        checkWithin("a layer's sizePx", layer.sizePx, 0.1, 20);
        checkWithin("a layer's density", layer.density, 0, 100);
        checkWithin("a layer's depthM", layer.depthM, -1e5, 1e5);
        for (double last = 0; const OpacityPoint& point : layer.opacity) {
            checkWithin("an opacity point's position", point.position, std::exchange(last, point.position),
                        1);
            checkWithin("an opacity", point.opacity, 0, 1);
        }
    }
    for (const Analysis& analysis : workspace.analyses) {
        checkWithin("an analysis's source", analysis.source, 0, lastSource);
        operation(analysis.operation);
    }
    for (const Camera& camera : {scene.mapCamera, scene.globeCamera, scene.boxCamera})
        checkWithin("a camera's elevation", camera.elevation, 0, 90);
    checkWithin("the light's elevation", scene.light.elevation, 0, 90);
    checkWithin("the light's shadow", scene.light.shadow, 0, 1);
    checkWithin("the time", scene.time, 0, 1e6);
    checkWithin("stepsPerSecond", workspace.stepsPerSecond, 0.001, 1000);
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
        check(workspace);
        for (SourceSpec& source : workspace.sources) {
            for (std::string& path : source.paths)
                if (!isAddress(path)) path = (canonical(file).parent_path() / path).lexically_normal();
        }
        return workspace;
    } catch (const std::exception& error) {
        if (version > workspaceVersion)
            throw Error(file.string() + " was saved by a newer Fluxscope", "upgrade to open it");
        throw Error(file.string() + " is not a valid workspace: " + error.what(),
                    "mend it, or open its data again");
    }
}

void saveWorkspace(const Workspace& workspace, const std::filesystem::path& file) {
    const std::filesystem::path folder = weakly_canonical(absolute(file)).parent_path();
    Workspace relative = workspace;
    for (SourceSpec& source : relative.sources) {
        for (std::string& path : source.paths)
            path =
                isAddress(path)
                    ? withoutSecrets(path)
                    : std::filesystem::absolute(path).lexically_normal().lexically_relative(folder).string();
    }
    json document = relative;
    document["fluxscopeWorkspace"] = workspaceVersion;
    writeTextAtomically(file, document.dump(2) + "\n");
}

std::optional<std::string> workspaceNamedBy(const SourceSpec& source) {
    if (source.paths.size() != 1 || isAddress(source.paths[0]) ||
        !lowerCase(source.paths[0]).ends_with(".fluxscope"))
        return std::nullopt;
    return source.paths[0];
}

std::filesystem::path demoWorkspace() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
           "share/fluxscope/demo.fluxscope";
}

}  // namespace fluxscope
