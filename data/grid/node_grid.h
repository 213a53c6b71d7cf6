// Evenly spaced nodes in longitude and latitude, each the centre of a cell. Rows run from south to north.
#pragma once

#include <memory>

#include "data/grid/grid.h"

namespace fluxscope {

struct NodeGrid {
    LonLat first;
    LonLat step;
    int nx = 1;
    int ny = 1;
    bool operator==(const NodeGrid&) const = default;

    size_t count() const { return static_cast<size_t>(nx) * ny; }
    bool wraps() const { return (nx + 0.25) * step.lon >= 360; }

    // Its longitudes are not wrapped.
    LonLat at(double i, double j) const { return {first.lon + i * step.lon, first.lat + j * step.lat}; }
    // The inverse, with the turn of the Earth that is nearest to its middle.
    GridPoint indexOf(LonLat place) const;
    // Through the outermost nodes.
    GeoBox box() const;

    std::shared_ptr<const Grid> grid() const;
};

// These throw if a side would have too many.

// From the box's south-west corner, as far as fit in it.
NodeGrid nodesFrom(const GeoBox& box, LonLat step);

// Of the nodes that lie whole steps from `anchor`, those whose cells reach into the box.
NodeGrid nodesOver(const GeoBox& box, LonLat step, LonLat anchor);

// Those of a longitude-latitude grid that is evenly spaced; else nothing.
std::optional<NodeGrid> nodesOf(const Grid& grid);

// A grid's own step if it has one, and else its typical cell's side, to two digits.
LonLat stepOf(const Grid& grid);

}  // namespace fluxscope
