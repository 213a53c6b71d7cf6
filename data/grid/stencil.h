// The cells and weights that interpolate a grid's values to one place.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace fluxscope {

// The first cell is the one that holds the place.
struct Stencil {
    std::array<size_t, 4> cells{};
    std::array<float, 4> weights{};

    // Over the cells that have a value; NaN if none that has weight does.
    float of(const float* values) const {
        float sum = 0;
        float total = 0;
        for (size_t n = 0; n < cells.size(); ++n) {
            if (std::isnan(values[cells[n]])) continue;
            sum += weights[n] * values[cells[n]];
            total += weights[n];
        }
        return sum / total;
    }
};

// Along one axis: the cell, its neighbour on the place's side, and that one's weight.
struct AxisStencil {
    int cell = -1;
    int neighbour = 0;
    float weight = 0;
};

AxisStencil stencilAlong(double index, int count, bool wraps);

inline Stencil combined(const AxisStencil& x, const AxisStencil& y, size_t nx) {
    return {{y.cell * nx + x.cell, y.cell * nx + x.neighbour, y.neighbour * nx + x.cell,
             y.neighbour * nx + x.neighbour},
            {(1 - x.weight) * (1 - y.weight), x.weight * (1 - y.weight), (1 - x.weight) * y.weight,
             x.weight * y.weight}};
}

}  // namespace fluxscope
