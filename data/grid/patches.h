// The cells of any grid, as small quads with great circles for sides.
#pragma once

#include <functional>

#include "data/field/field.h"
#include "data/grid/clipping.h"
#include "data/grid/grid_description.h"

namespace fluxscope {

struct Patch {
    size_t cell = 0;
    sphere::Quad corners;
    double area = 0;   // in steradians
    double scale = 1;  // the area that the grid gives the cell, over that of its patches
};

class Patches {
public:
    using Visit = std::function<void(const Patch&)>;

    // Unless `isScaled`, every scale is 1.
    Patches(const Grid& grid, bool isScaled);

    // Those that have no place or no area are left out.
    void forCells(IndexRange rows, IndexRange columns, const Visit& visit) const;

    // All that reach into the cap, and some more.
    void forNear(const sphere::Cap& cap, const Visit& visit) const;

private:
    void quadsOf(int i, int j, std::vector<Patch>& patches) const;
    double areaOf(int i, int j) const;
    void forThirds(const std::function<bool(const Patch&)>& isWanted, const Visit& visit) const;
    void descend(IndexRange rows, IndexRange columns, const sphere::Cap& cap, const Visit& visit) const;

    const Grid& grid_;
    GridDescription description_;
    bool isScaled_;
    std::array<int, 2> pieces_ = {1, 1};  // of a cell, across and down
    std::vector<sphere::Vector> nodes_;   // of a mesh
};

}  // namespace fluxscope
