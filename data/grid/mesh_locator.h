// Finds a place in a mesh of quadrilaterals on the sphere.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "data/grid/grid.h"
#include "data/grid/sphere.h"

namespace fluxscope {

// Between its nodes, the mesh is the bilinear blend of their vectors, projected onto the sphere.
struct Mesh {
    int columns = 0;
    int rows = 0;
    std::vector<sphere::Vector> nodes;

    const sphere::Vector& node(int i, int j) const { return nodes[static_cast<size_t>(j) * columns + i]; }
};

// Buckets of longitude and latitude, each listing the quads that may reach into it. Unlike a walk from
// quad to quad, this does not lose its way at a pole, a fold or a concave edge.
class MeshLocator {
public:
    // The mesh must outlive the locator.
    explicit MeshLocator(const Mesh& mesh);

    GeoBox extent() const { return extent_; }

    // In the mesh's own node indices.
    std::optional<GridPoint> locate(LonLat place) const;

private:
    template <class Visit>
    void forBuckets(const GeoBox& box, const Visit& visit) const;
    int bucketRow(double lat) const;

    const Mesh& mesh_;
    GeoBox extent_;
    GeoBox covered_;  // by the buckets; east is not wrapped
    int side_ = 1;    // buckets each way
    std::vector<size_t> starts_;
    std::vector<uint32_t> quads_;  // each by the index of its first node
};

}  // namespace fluxscope
