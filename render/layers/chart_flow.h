// A source's currents on a lattice of the chart, for the tracers of a picture. (`advect` uses the native
// grid.)
#pragma once

#include <optional>
#include <vector>

#include "analysis/advection/flow_step.h"
#include "render/chart/chart.h"
#include "render/layers/feed.h"

namespace fluxscope {

struct ChartFlow {
    // Tracers are released from the surface down to `releaseDepthM`.
    ChartFlow(Currents source, const Chart& on, double releaseDepthM);

    // The nodes of one step.
    Load<Array<Quad>> load(int step) const;

    // In cells a second: what only the fastest fortieth of the top level exceeds.
    double briskSpeed(const Array<Quad>& nodes) const;

    // Places in the water, evenly by area: {i, j, depth in metres}.
    std::vector<Quad> releasePoints(const Array<Quad>& nodes, double deepestM,
                                    const std::optional<GeoBox>& region, uint32_t seed) const;

    Currents currents;
    Chart chart;
    FlowWindow window;
    std::vector<int> levels;
    std::vector<float> depthsM;
    std::string key;
};

}  // namespace fluxscope
