// Finds the few of many small boxes that may hold a place.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/grid/lon_lat.h"

namespace fluxscope {

// Buckets of longitude and latitude, each listing the boxes that reach into it. Unlike a walk from cell to
// cell, this does not lose its way at a pole, a fold, a hole or a concave edge.
class BoxIndex {
public:
    // East is not wrapped in these. One with NaN in it is left out; at least one has none.
    explicit BoxIndex(std::span<const GeoBox> boxes);

    GeoBox extent() const { return extent_; }

    // In increasing order.
    std::span<const uint32_t> near(LonLat place) const;
    std::vector<uint32_t> near(const GeoBox& box) const;

private:
    template <class Visit>
    void forBuckets(const GeoBox& box, const Visit& visit) const;
    int bucketRow(double lat) const;

    GeoBox extent_;
    GeoBox covered_;  // by the buckets; east is not wrapped
    int side_ = 1;    // buckets each way
    std::vector<size_t> starts_;
    std::vector<uint32_t> entries_;
};

}  // namespace fluxscope
