// The kernels that make particles: tracers on the currents, and flux particles at the surface.
#pragma once

#include <cstdint>

#include "analysis/kernels/advect.h"
#include "render/kernels/half_angle.h"

namespace fluxscope {

// Tracers move in ticks of equal length. Each lives for tracerLife ticks and is then born again at a release
// point drawn by its number and generation, so the state at a tick depends on the last tracerLife ticks only.
inline constexpr int trailLength = 24;
inline constexpr int tracerLife = 4 * trailLength;
// The ticks that a brisk tracer takes to cross the whole grid: about two pixels each.
inline constexpr float tracerPace = 520;

// The last positions of each tracer, in a ring by tick: {i, j, depth in metres, age in ticks}.
struct Trails {
    Quad* points = nullptr;
    int tracerCount = 0;  // a multiple of the widest packet

    static constexpr int ringLength = trailLength + 1;
};

struct MoveTracers {
    Flow flow;
    Drifters drifters;
    Trails trails;
    const Quad* releasePoints = nullptr;  // {i, j, depth in metres}
    int releaseCount = 0;
    uint32_t seed = 0;
    int firstTick = 0;  // not negative; the run ends at firstTick + stepping.count
    Stepping stepping;

    static constexpr int grain = 64;
    int count() const { return trails.tracerCount; }
};

// How the particles of a layer are placed and drawn.
struct Emission {
    Space space;
    Bounds clip;  // in the unit cube

    float radius = 0;
    Particles particles;
};

struct EmitTracers {
    Emission emission;
    Trails trails;
    int nx = 0;  // of the flow's grid, which fills the unit square
    int ny = 0;
    int tick = 0;            // the last one computed
    float headShare = 1;     // of the way to it from the one before
    float unitPerMetre = 0;  // of depth; 0 puts tracers on the surface
    bool squareRootDepth = false;
    float lift = 0;                 // keeps tracers at the surface above a map that lies there
    Voxels variable;                // colours them, if it has corners
    const Quad* colours = nullptr;  // its transfer function
    Vec3 plain = {1, 1, 1};         // their colour otherwise

    static constexpr int grain = 4096;
    int count() const { return trails.tracerCount * trailLength; }
};

// A flux particle is a short streak that lives for this many time steps of its field. A birth then takes
// the flux of the nearest step, which is one of the two around the present.
inline constexpr float fluxParticleLife = 0.5F;
inline constexpr int fluxStreakLength = 6;

struct EmitFlux {
    struct Step {
        // The running sum of |flux| x area over the cells, scaled to end at 2^31.
        const uint32_t* cumulative = nullptr;
        const float* values = nullptr;
        float birthChance = 0;  // that a slot is used, in proportion to the sum itself
    };
    Emission emission;
    Step before;
    Step after;
    int step = 0;  // the present is step + share
    float share = 0;
    int nx = 0;
    int ny = 0;
    float upward = 1;  // -1 if a positive flux goes down
    Vec3 rising{};     // colours
    Vec3 sinking{};
    float height = 0;  // of the flight, in the unit cube
    uint32_t seed = 0;
    int slotCount = 0;  // a multiple of the widest packet

    static constexpr int grain = 1024;
    int count() const { return slotCount; }
};

}  // namespace fluxscope
