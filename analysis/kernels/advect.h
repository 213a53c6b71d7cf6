// Fourth-order Runge-Kutta advection in three dimensions and time.
//
// Particles move in the index space of their grid, where a cell is found by rounding. The sphere and the
// grid's shape are in the velocities, which are stored as cells per second.
#pragma once

#include <cstdint>
#include <variant>

#include "data/device/launch.h"
#include "data/device/quad.h"

namespace fluxscope {

// The part of a grid whose velocities are in memory.
struct FlowWindow {
    int firstI = 0;
    int firstJ = 0;
    int nx = 0;
    int ny = 0;
    bool operator==(const FlowWindow&) const = default;

    // The nodes have a halo of one on each side.
    int nodesPerRow() const { return nx + 2; }
    int nodesPerLevel() const { return (nx + 2) * (ny + 2); }
};

// Velocities at two times. A node is {di/dt, dj/dt, d(depth)/dt, 1} in water and all zeros elsewhere.
struct Flow {
    const Quad* before = nullptr;
    const Quad* after = nullptr;
    FlowWindow window;
    int gridNx = 0;
    int gridNy = 0;
    bool wraps = false;
    const float* depthsM = nullptr;  // of the levels, increasing
    int levelCount = 1;
    float topM = 0;  // particles stay between these two
    float bottomM = 0;
    // Where j is at a pole of a global longitude-latitude grid: a particle that passes it comes out opposite.
    float lowPoleJ = -1e30F;
    float highPoleJ = 1e30F;
};

// Each coordinate is a whole cell and a fraction within 0..1: one float would round away the small steps
// of a slow particle on a large grid.
struct Drifters {
    float* cellI = nullptr;
    float* fractionI = nullptr;
    float* cellJ = nullptr;
    float* fractionJ = nullptr;
    float* depthM = nullptr;
    float* adrift = nullptr;  // 1, or 0 once the particle has reached the grid's edge and stopped
};

// A run of equal time steps between the flow's two times.
struct Stepping {
    int count = 0;
    float seconds = 0;  // of each; negative goes back in time
    // Step n starts at a share (stepsBefore + n) * sharePerStep of the way from `before` to `after`, which
    // does not depend on how a run is cut up. Shares past 0..1 hold the nearer time.
    float stepsBefore = 0;
    float sharePerStep = 0;
};

// A random walk. Each step's move is drawn by the seed, the particle and the step, and by nothing else.
struct Walk {
    const Quad* cellsPerMetre = nullptr;  // see FlowGrid; null for no walk
    float reachM = 0;                     // moves are even within plus and minus these
    float verticalReachM = 0;
    uint32_t seed = 0;
    uint32_t firstParticle = 0;
    uint32_t firstStep = 0;
};

struct Advect {
    Flow flow;
    Drifters drifters;
    int particleCount = 0;
    Stepping stepping;
    Walk walk;

    static constexpr int grain = 64;
    int count() const { return particleCount; }
};

using AnalysisKernel = std::variant<Advect>;

void runOn(OnHost, const AnalysisKernel& kernel);
void runOn(OnSimd, const AnalysisKernel& kernel);
void runOn(OnCuda, const AnalysisKernel& kernel);

}  // namespace fluxscope
