// Turns currents in m/s into the nodes that the advection kernel reads.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analysis/kernels/advect.h"
#include "data/core/progress.h"
#include "data/device/array.h"
#include "data/grid/grid.h"
#include "data/source/source.h"

namespace fluxscope {

// A window of a grid, with the matrices that turn east and north into its axes.
class FlowGrid {
public:
    // `wraps` says that the window's last column adjoins its first.
    FlowGrid(FlowWindow window, bool wraps, const std::function<LonLat(GridPoint)>& position);

    const FlowWindow& window() const { return window_; }

    // For each cell: {i by east, i by north, j by east, j by north}.
    std::span<const Quad> cellsPerMetre() const { return cellsPerMetre_; }

    // `read` gives a field's values in the window, on one of the levels asked for.
    using ReadLevel = std::function<void(const Field& field, int level, std::span<float> values)>;
    Array<Quad> nodes(const Currents& currents, std::span<const int> levels, const ReadLevel& read,
                      const Progress& progress) const;

private:
    FlowWindow window_;
    bool wraps_;
    std::vector<Quad> cellsPerMetre_;
};

// The six arrays of Drifters, in one block.
class DrifterStore {
public:
    struct Position {
        GridPoint at;
        double depthM = 0;
        bool adrift = true;
    };

    DrifterStore(Backend backend, std::span<const Position> positions);

    Drifters drifters();
    std::vector<Position> positions() const;
    int count() const { return count_; }

private:
    int count_;
    size_t pitch_;
    Array<float> block_;
};

}  // namespace fluxscope
