// The horizontal grid of a field: where its cells are, and how large.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "data/grid/lon_lat.h"
#include "data/grid/stencil.h"

namespace fluxscope {

// A place in index space. Cell (i, j) has its centre at whole i and j, and reaches 0.5 to each side.
struct GridPoint {
    double i = 0;
    double j = 0;
};

struct GridDescription;
class Shape;

// Cells are numbered j * nx + i, in the file's own order. Immutable, and safe to share between threads.
class Grid {
public:
    // A triangular mesh is one row of cells, with no meaning between them.
    enum class Kind { Rectilinear, Projected, Curvilinear, Triangular };

    virtual ~Grid() = default;

    virtual Kind kind() const = 0;
    virtual int nx() const = 0;
    virtual int ny() const = 0;
    size_t cellCount() const { return static_cast<size_t>(nx()) * ny(); }

    // Whether column nx - 1 is followed by column 0.
    virtual bool wraps() const = 0;

    // Bilinear between cell centres and continued over the outer half cells (across the seam if the grid
    // wraps). Longitudes are within -180..180. NaN where the grid has a hole or leaves the Earth.
    virtual LonLat position(GridPoint point) const = 0;

    // The inverse of position(), within -0.5..n - 0.5; nothing outside the grid.
    virtual std::optional<GridPoint> locate(LonLat place) const = 0;

    // The cell that holds the place; nothing outside the grid.
    virtual std::optional<size_t> cellAt(LonLat place) const = 0;

    // For linear interpolation; nothing outside the grid.
    virtual std::optional<Stencil> stencilAt(LonLat place) const;

    // The smallest box around all cells.
    virtual GeoBox extent() const = 0;

    virtual std::span<const double> cellAreasM2() const = 0;

    // The share of each cell's area that lies in the shape.
    virtual std::vector<double> coveredFractions(const Shape& shape) const = 0;

    // See grid_description.h.
    virtual GridDescription description() const = 0;
};

// The shorter side of a typical cell; on a mesh, of its finer cells.
double typicalCellSideM(const Grid& grid);

// Whether two grids, perhaps of different files, have the same cells in the same order.
bool areAlike(const Grid& a, const Grid& b);

inline LonLat centreOf(const Grid& grid, size_t cell) {
    const size_t row = cell / grid.nx();
    return grid.position({static_cast<double>(cell % grid.nx()), static_cast<double>(row)});
}

}  // namespace fluxscope
