// Draws a volume and particles over an opaque scene: sets up the slices and the light, and launches the
// kernels of half_angle.h.
#pragma once

#include <cstdint>
#include <span>

#include "data/device/array.h"
#include "render/kernels/binning.h"
#include "render/kernels/half_angle.h"

namespace fluxscope {

// Storage for particles, which layers fill side by side.
class ParticleStore {
public:
    explicit ParticleStore(Backend backend) : floats_(backend), colours_(backend) {}

    void resize(int count);
    int count() const { return count_; }
    Particles from(int first);

private:
    Array<float> floats_;
    Array<uint32_t> colours_;
    int count_ = 0;
};

struct Shot {
    Medium medium;  // its space is needed even without a volume
    Particles particles;
    int particleCount = 0;
    Bounds occupied = {{0, 0, 0},
                       {1, 1, 1}};  // the part of the unit cube that holds the volume and particles
    View eye;
    Vec3 lightDirection = {0, 0, -1};  // the way it travels
    float shadow = 1;
    float samplesPerVoxel = 1;
    Backdrop backdrop;  // in host Arrays
};

// Halfway between the light's direction and the view's, or its opposite if the light faces the viewer.
Vec3 halfVector(Vec3 view, Vec3 light);

class HalfAnglePass {
public:
    explicit HalfAnglePass(Backend backend);

    // `image` is in host memory, top row first.
    void draw(const Shot& shot, std::span<uint32_t> image);

private:
    Backend backend_;
    Array<uint16_t> light_;
    Array<Quad> eyeFootprints_;
    Array<Quad> lightFootprints_;
    Array<Quad> paints_;
    Array<uint32_t> slices_;
    Bins eyeBins_;
    Bins lightBins_;
    // The GPU's copies of host buffers.
    Array<uint32_t> colour_;
    Array<float> zBuffer_;
    Array<uint32_t> image_;
};

}  // namespace fluxscope
