// A table of x, y and value as cells: a section, or a Hovmöller diagram.
#pragma once

#include "render/plot/positions.h"

namespace fluxscope {

class Cells {
public:
    Cells(const Table& table, int column, const Positions& x, const Positions& y);

    const std::vector<float>& values() const { return values_; }

    // Along x or y. Depths end with the deepest cell that has a value.
    Range extent(size_t axis) const;

    // NaN where the cell that holds the point has no value.
    float at(double x, double y, bool interpolates) const;

private:
    std::array<std::vector<double>, 2> centres_;
    std::array<std::vector<double>, 2> edges_;
    std::vector<float> values_;
    bool runsDown_;
};

}  // namespace fluxscope
