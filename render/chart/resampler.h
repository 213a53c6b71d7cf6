// Brings maps from their grid onto a regular lattice of a chart. For pictures only.
#pragma once

#include <QSize>
#include <memory>
#include <span>
#include <vector>

#include "data/field/field.h"
#include "render/chart/chart.h"
#include "render/chart/lattice.h"

namespace fluxscope {

inline constexpr int anyLength = 1 << 24;

// The lattice that shows every cell of the grid, with at most `longestSide` nodes a side. Where nodes cannot
// sit on the cells' centres it has several to a cell, up to `finest`.
QSize latticeFor(const Chart& chart, const Grid& grid, int longestSide, int finest);

// How many of the grid's cells lie between two nodes, at least 1.
double cellsPerNode(const Chart& chart, const Grid& grid, QSize lattice);

// Reads only the box of cells that the lattice needs, and where nodes lie far apart only at a stride.
class Resampler {
public:
    // A node is missing where its cell is. Linear interpolation leaves out missing neighbours.
    enum class Method { Nearest, Linear };

    // Remembers the last few, since every step of a field needs the same one.
    static std::shared_ptr<const Resampler> shared(const Chart& chart,
                                                   const std::shared_ptr<const Grid>& grid,
                                                   const Lattice& lattice);

    Resampler(const Chart& chart, std::shared_ptr<const Grid> grid, const Lattice& lattice);

    size_t nodeCount() const { return lattice_.nodeCount(); }
    const Box& box() const { return box_; }  // that a read takes
    bool covers(int i, int j) const;
    void read(const Field& field, int step, int level, Method method, std::span<float> nodes) const;

private:
    void chooseBox();

    Chart chart_;
    std::shared_ptr<const Grid> grid_;
    Lattice lattice_;
    Box box_;  // its columns may run on past the last, round to the first
    // Within the box: for each column and row where the chart's axes are the grid's; else for each node.
    std::vector<AxisStencil> columns_;
    std::vector<AxisStencil> rows_;
    std::vector<Stencil> stencils_;
};

}  // namespace fluxscope
