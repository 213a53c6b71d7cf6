#include "render/scene/film.h"

#include <algorithm>
#include <set>

namespace fluxscope {
namespace {

double turned(double from, double to, double share) { return from + share * wrapLongitude(to - from); }

Camera between(const Camera& from, const Camera& to, double share, LonLat middle) {
    if (share == 0) return from;
    Camera camera = {turned(from.azimuth, to.azimuth, share), std::lerp(from.elevation, to.elevation, share),
                     from.zoom * std::pow(to.zoom / from.zoom, share)};
    const LonLat a = from.target.value_or(middle), b = to.target.value_or(middle);
    // It moves in step with the width of the view, so that where it zooms to stays in sight.
    const double way = std::abs(from.zoom / to.zoom - 1) < 1e-6
                           ? share
                           : (from.zoom / camera.zoom - 1) / (from.zoom / to.zoom - 1);
    if (from.target || to.target) camera.target = {turned(a.lon, b.lon, way), std::lerp(a.lat, b.lat, way)};
    return camera;
}

// With a corner wherever either curve has one.
LayerOpacity between(const LayerOpacity& from, const LayerOpacity& to, double share) {
    if (share == 0 || from == to) return from;
    std::set<double> positions;
    for (const LayerOpacity* end : {&from, &to}) {
        for (const OpacityPoint& point : end->opacity) positions.insert(point.position);
    }
    LayerOpacity blend = {.density = std::lerp(from.density, to.density, share)};
    for (const double at : positions)
        blend.opacity.push_back(
            {at, std::lerp(opacityAt(from.opacity, at), opacityAt(to.opacity, at), share)});
    return blend;
}

}  // namespace

double opacityAt(std::span<const OpacityPoint> curve, double position) {
    if (curve.empty()) return 1;
    const auto after =
        std::ranges::find_if(curve, [&](const OpacityPoint& point) { return point.position > position; });
    if (after == curve.begin()) return after->opacity;
    const auto before = after - 1;
    if (after == curve.end()) return before->opacity;
    return std::lerp(before->opacity, after->opacity,
                     (position - before->position) / (after->position - before->position));
}

void addKeyframe(Film& film, const Scene& scene) {
    Keyframe key = {scene.time, scene.view, scene.camera()};
    for (const Layer& layer : scene.layers) key.layers.push_back({layer.opacity, layer.density});
    std::erase_if(film.keyframes, [&](const Keyframe& other) {
        return other.view != key.view || std::abs(other.time - key.time) < 1e-3;
    });
    film.keyframes.insert(std::ranges::upper_bound(film.keyframes, key.time, {}, &Keyframe::time), key);
}

void followKeyframes(Scene& scene, std::span<const Keyframe> keyframes, LonLat middle) {
    if (keyframes.empty()) return;
    const auto next = std::ranges::upper_bound(keyframes, scene.time, {}, &Keyframe::time);
    const Keyframe& from = next == keyframes.begin() ? *next : next[-1];
    const Keyframe& to = next == keyframes.end() ? from : *next;
    const double along = to.time > from.time ? (scene.time - from.time) / (to.time - from.time) : 0;
    const double share = along * along * (3 - 2 * along);  // it eases in and out
    if (from.view == scene.view) scene.camera() = between(from.camera, to.camera, share, middle);
    for (size_t n = 0; n < std::min({scene.layers.size(), from.layers.size(), to.layers.size()}); ++n) {
        const auto [opacity, density] = between(from.layers[n], to.layers[n], share);
        std::tie(scene.layers[n].opacity, scene.layers[n].density) = std::tie(opacity, density);
    }
}

Scene sceneOfFrame(Scene scene, const Film& film, Range steps, int frame, LonLat middle) {
    const int count = film.frameCount();
    scene.time = std::lerp(steps.low, steps.high, count > 1 ? frame / (count - 1.0) : 0);
    followKeyframes(scene, film.keyframes, middle);
    // Each step is then on show for as long as any other. A whole orbit ends one frame short, and so loops.
    const double share = 1.0 * frame / count;
    if (!film.interpolates)
        scene.time = std::floor(std::floor(steps.low) +
                                share * (std::floor(steps.high) - std::floor(steps.low) + 1) + 1e-9);
    if (scene.view == ViewKind::Globe && scene.camera().elevation > 80 && film.orbitDegrees != 0) {
        const LonLat target = scene.camera().target.value_or(middle);
        scene.camera().target = {wrapLongitude(target.lon - share * film.orbitDegrees), target.lat};
    } else if (scene.view != ViewKind::Map) {
        scene.camera().azimuth += share * film.orbitDegrees;
    }
    return scene;
}

}  // namespace fluxscope
