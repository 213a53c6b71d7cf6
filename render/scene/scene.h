// What to draw, as a plain value. It is the visible part of a workspace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/grid/lon_lat.h"

namespace fluxscope {

enum class ViewKind { Map, Globe, Box };

struct Range {
    double low = 0;
    double high = 1;
    bool operator==(const Range&) const = default;
};

// A corner of the opacity curve, both within 0..1. The position is a share of the colour range.
struct OpacityPoint {
    double position = 0;
    double opacity = 0;
    bool operator==(const OpacityPoint&) const = default;
};

inline constexpr int mostParticlesInLayer = 1'000'000;

struct Layer {
    enum class Kind {
        Volume,   // a field without depth has time as its height; the map view shows the top level
        Slice,    // a field at one depth, or a surface field
        Tracers,  // ride the source's currents and carry the variable's colour (white without one)
        FluxParticles,
        Isosurface,
        Platforms,  // the stations and tracks of a library
    };

    Kind kind = Kind::Slice;
    int source = 0;  // index into the sources
    std::string variable;
    bool visible = true;

    std::string colourMap = "viridis";
    std::optional<Range> range;  // if absent, a robust range of the whole series
    bool centredOnZero = false;  // makes that automatic range symmetric

    // Volume
    std::vector<OpacityPoint> opacity = {{0, 0.3}, {1, 0.8}};
    double density = 1;  // multiplies the optical depth; 0.1..10

    // Slice, and where tracers are released: from the surface down to this depth
    double depthM = 0;

    // Isosurface: its value; if absent, the middle of the colour range
    std::optional<double> isoValue;

    // Tracers and flux particles
    int count = 8000;
    double sizePx = 2;  // diameter, in a view 720 pixels high
    int seed = 1;
    std::optional<GeoBox> release;  // tracers only; the whole sea if absent

    bool operator==(const Layer&) const = default;

    bool hasColours() const {
        return !variable.empty() && kind != Kind::FluxParticles && kind != Kind::Platforms;
    }
};

// Each view keeps its own camera.
struct Camera {
    double azimuth = 0;            // degrees clockwise from the top of the map: where the camera looks
    double elevation = 90;         // degrees above the horizon of its target
    double zoom = 1;               // 1 fits the scene
    std::optional<LonLat> target;  // the middle of the data if absent
    bool operator==(const Camera&) const = default;
};

// A distant light, seen from the camera's target.
struct Light {
    double azimuth = 250;  // degrees clockwise from the top of the map: where it comes from
    double elevation = 50;
    double shadow = 0.5;  // how dark a full shadow is; 0..1
    bool operator==(const Light&) const = default;
};

enum class DepthScale { Linear, SquareRoot };

// The kept share of each axis of the data's box: left to right, front to back, top to bottom.
struct Clip {
    Range x;
    Range y;
    Range z;
    bool operator==(const Clip&) const = default;
};

struct Scene {
    // The first layer's grid sets the extent of the view, and its steps the timeline. Of several visible
    // volumes, the last is drawn.
    std::vector<Layer> layers;
    ViewKind view = ViewKind::Box;
    Camera mapCamera;
    Camera globeCamera;
    Camera boxCamera = {.azimuth = -20, .elevation = 35};
    Light light;
    double time = 0;                     // in steps; a fraction blends two of them
    std::optional<double> exaggeration;  // of the full depth; chosen to fit if absent
    DepthScale depthScale = DepthScale::SquareRoot;
    Clip clip;
    std::vector<Path> outlines;  // regions, lines and paths to mark
    std::string caption;         // shown on every picture
    bool dark = true;

    Camera& camera() {
        return view == ViewKind::Map ? mapCamera : view == ViewKind::Globe ? globeCamera : boxCamera;
    }
    const Camera& camera() const {
        return view == ViewKind::Map ? mapCamera : view == ViewKind::Globe ? globeCamera : boxCamera;
    }
    bool operator==(const Scene&) const = default;
};

}  // namespace fluxscope
