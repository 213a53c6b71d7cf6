// The weights that give the cells of one grid from those of another.
#pragma once

#include <span>
#include <vector>

#include "data/field/field.h"

namespace fluxscope {

enum class Resampling { Nearest, Bilinear, Conservative, Lagrange };

struct Regridding {
    Resampling method = Resampling::Bilinear;
    int order = 3;  // of Lagrange's polynomials
    // For conservative weights: missing cells count as zero, and cells have the areas that a budget gives
    // them.
    bool keepsTotals = false;
    bool isRelief = false;          // then no polynomial runs through both land and sea
    bool reachesPastCoast = false;  // interpolation also gives a value to a place whose own cell has none
};

struct Weight {
    uint32_t index;
    float weight;
};

class WeightLists {
public:
    // Leaves out the weights that are zero.
    void add(std::span<const Weight> list);

    void reserve(size_t lists, size_t length) {
        starts_.reserve(lists + 1), weights_.reserve(lists * length);
    }

    size_t size() const { return starts_.size() - 1; }
    std::span<const Weight> operator[](size_t k) const {
        return {weights_.data() + starts_[k], starts_[k + 1] - starts_[k]};
    }
    std::span<Weight> all() { return weights_; }
    size_t bytes() const {
        return weights_.capacity() * sizeof(Weight) + starts_.capacity() * sizeof(size_t);
    }

private:
    std::vector<Weight> weights_;
    std::vector<size_t> starts_ = {0};
};

// For a box of the new grid's cells. Between longitude-latitude grids, a weight is a row's times a column's;
// else each cell has its own. A bilinear list begins with the cell that holds the place.
struct Weights {
    WeightLists rows;
    WeightLists columns;
    WeightLists cells;

    bool areAlongAxes() const { return cells.size() == 0; }
};

// Then their weights are along the axes.
inline bool areBothRectilinear(const Grid& a, const Grid& b) {
    return a.kind() == Grid::Kind::Rectilinear && b.kind() == a.kind();
}

bool overlap(const GeoBox& a, const GeoBox& b);

// Gives the weights of any box of the new grid. Safe to call from many threads at once. The grids must
// outlive it.
using Weigher = std::function<Weights(IndexRange rows, IndexRange columns)>;
Weigher weigherOf(const Grid& from, const Grid& to, const Regridding& how);

}  // namespace fluxscope
