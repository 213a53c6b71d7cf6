// Which points, lines or polygons meet which polygons, in the plane of longitude and latitude.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "data/region/polygons.h"

namespace fluxscope {

// The plane is cut into a grid, whose crowded cells are cut again. Each partition has an R-tree of its
// polygons, and reports a pair only if it holds the south-west corner of where their boxes overlap. So none
// comes twice.
class SpatialJoin {
public:
    using Pair = std::array<uint32_t, 2>;

    // The left side is either the points or the shapes. A point that is NaN meets nothing.
    SpatialJoin(std::vector<LonLat> points, std::span<const Outline> shapes,
                std::span<const Outline> polygons);
    SpatialJoin(const SpatialJoin&) = delete;
    SpatialJoin& operator=(const SpatialJoin&) = delete;
    ~SpatialJoin();

    int partitionCount() const;
    // The indices of a left one and a polygon that intersect, which touching does. From any thread.
    std::vector<Pair> pairsIn(int partition) const;

    LonLat point(size_t index) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace fluxscope
