// Inputs for the kernels, made from formulas and seeds, and the means to run them on any back end.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/kernels/advect.h"
#include "render/kernels/half_angle_pass.h"
#include "render/kernels/live_volume.h"

namespace fluxscope::test {

struct Dot {
    Vec3 at;
    float radius;
    uint32_t colour;
};

// Plain data, which the kernels and the reference marcher each read in their own way.
struct VolumeScene {
    Space space;
    VoxelShape shape;
    std::vector<float> values;  // within 0..1 or NaN; i fastest, then j, then down; empty for no volume
    std::vector<Quad> transfer;
    Bounds clip = {{0, 0, 0}, {1, 1, 1}};
    std::vector<Dot> dots;
    View eye;
    Vec3 light = {0, 0, -1};
    float shadow = 1;
    float samplesPerVoxel = 1;
    uint32_t background = 0;  // as Backdrop has it
    float wallDepth = 50;     // of an opaque wall that faces the eye
};

// A perspective view of the target, with z up.
View lookingAt(Vec3 from, Vec3 target, int width, int height, float verticalDegrees = 30);

// Smooth random clouds with missing cells under an uneven floor.
std::vector<float> clouds(VoxelShape shape, unsigned seed);

// Blue to orange, with an extinction that rises from nothing at `threshold` to `greatest`.
std::vector<Quad> rampTransfer(float threshold, float greatest);

std::vector<Dot> randomDots(const Space& space, int count, float radius, unsigned seed);

// Holds a scene on a back end, so that it can be drawn from many views.
class Stage {
public:
    Stage(Backend backend, const VolumeScene& scene);

    // 0xffRRGGBB, top row first.
    std::span<const uint32_t> draw(const View& eye);

private:
    LiveVolume volume_;
    ParticleStore particles_;
    HalfAnglePass pass_;
    Shot shot_;
    Array<uint32_t> colour_;
    Array<float> zBuffer_;
    Array<uint32_t> image_;
};

std::vector<uint32_t> draw(Backend backend, const VolumeScene& scene);

// In decibels, over the colour channels.
double psnr(std::span<const uint32_t> a, std::span<const uint32_t> b);

// Particles in a random smooth flow around islands, on a back end.
class Swirl {
public:
    Swirl(Backend backend, int side, int levels, int particles, unsigned seed);

    const Advect& kernel() const { return kernel_; }
    void advance(int steps, const Walk& walk = {});
    // i of every particle, then j, then depth.
    std::vector<float> positions() const;

private:
    Array<Quad> nodes_;
    Array<float> depths_;
    Array<float> state_;
    Advect kernel_;
};

}  // namespace fluxscope::test
