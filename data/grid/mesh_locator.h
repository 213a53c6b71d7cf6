// Finds a place in a mesh of quadrilaterals on the sphere.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "data/grid/box_index.h"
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

// Quads with a NaN node are left out.
class MeshLocator {
public:
    // The mesh must outlive the locator.
    explicit MeshLocator(const Mesh& mesh);

    GeoBox extent() const { return index_.extent(); }

    // In the mesh's own node indices. Where it folds over itself, the first that `accept` takes.
    std::optional<GridPoint> locate(LonLat place, const std::function<bool(GridPoint)>& accept) const;

private:
    const Mesh& mesh_;
    BoxIndex index_;
};

}  // namespace fluxscope
