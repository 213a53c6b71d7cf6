// The least-squares sums of many cells, from one pass over their maps. They hold for cells that have every
// step.
#pragma once

#include "analysis/statistics/time_design.h"
#include "data/device/array.h"

namespace fluxscope {

class RunningTrend {
public:
    RunningTrend(const TimeDesign& design, size_t cells);

    static constexpr size_t cellsPerTile = 8;
    static size_t bytesPerCell(const TimeDesign& design) {
        return sizeof(double) * RunningTrend(design, 0).sumsPerCell();
    }

    // The maps of the next steps, from `firstStep` on. `cells` begins at a tile.
    void add(size_t firstStep, std::span<const std::span<const float>> maps, IndexRange cells);

    int countAt(size_t cell) const { return static_cast<int>(sum(cell, Count)); }
    TrendSums sumsAt(size_t cell) const;

    // For each cell: of y less its first value, with x less its season's mean. Then the sum of y for each
    // kind of step.
    enum Sum : size_t { First, Last, Count, XY, YY, Lagged, LaggedX, FirstKind };

    struct Step {
        double x;
        double xOfNeighbours;  // the sum of those that it has
        double follows;        // 1 or 0
        size_t kind;
    };

private:
    // Steps whose own and whose neighbours' seasons are the same. A season of -1 is no neighbour.
    struct Kind {
        int before, season, after;
        double count = 0, x = 0, xAfter = 0, xTimesAfter = 0;
    };

    size_t sumsPerCell() const { return FirstKind + kinds_.size(); }
    double sum(size_t cell, size_t which) const {
        return sums_
            .data()[(cell / cellsPerTile * sumsPerCell() + which) * cellsPerTile + cell % cellsPerTile];
    }

    std::vector<Step> steps_;
    std::vector<Kind> kinds_;
    std::array<double, mostSeasons> counts_{};
    TrendSums shared_;
    Array<double> sums_;
};

// In SIMD.
void addToTrendSums(std::span<const RunningTrend::Step> steps, std::span<const std::span<const float>> maps,
                    IndexRange cells, bool isStart, double* sums, size_t sumsPerCell);

}  // namespace fluxscope
