// A film, as a plain value, and the scene at each of its frames.
#pragma once

#include <span>

#include "render/scene/scene.h"

namespace fluxscope {

struct LayerOpacity {
    std::vector<OpacityPoint> opacity;
    double density = 1;
    bool operator==(const LayerOpacity&) const = default;
};

struct Keyframe {
    double time = 0;                // as the scene's
    ViewKind view = ViewKind::Box;  // that the camera is for
    Camera camera;
    std::vector<LayerOpacity> layers;
    bool operator==(const Keyframe&) const = default;
};

struct Film {
    std::optional<Range> steps;  // from and to, on the timeline; all of it if absent
    double seconds = 10;
    double framesPerSecond = 25;
    int width = 1280;
    int height = 720;
    double orbitDegrees = 0;
    bool interpolates = true;  // between steps
    bool dateStamp = true;
    bool showsPage = false;           // and not the view
    std::vector<Keyframe> keyframes;  // in order of time
    bool operator==(const Film&) const = default;

    int frameCount() const { return std::max(static_cast<int>(std::lround(seconds * framesPerSecond)), 1); }
};

// Takes the place of any at the scene's time.
void addKeyframe(Film& film, const Scene& scene);

// Sets the camera and the opacities to what the keyframes give at the scene's time. See middleOf().
void followKeyframes(Scene& scene, std::span<const Keyframe> keyframes, LonLat middle);

Scene sceneOfFrame(Scene scene, const Film& film, Range steps, int frame, LonLat middle);

// The opacity curve at a share of the colour range.
double opacityAt(std::span<const OpacityPoint> curve, double position);

}  // namespace fluxscope
