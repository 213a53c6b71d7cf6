// The weights that bring the maps of one grid onto another.
#pragma once

#include <span>
#include <vector>

#include "data/field/field.h"

namespace fluxscope {

class Remap {
public:
    // Conservative weights are the shares of a cell's area that lie in each cell of the other grid. They are
    // exact between longitude-latitude grids, and else counted from a lattice of points in each cell.
    enum class Method { Bilinear, Conservative };

    Remap(const Grid& from, const Grid& to, Method method);

    // The weighted mean of the cells that have a value, for those rows and columns of the new grid.
    void apply(std::span<const float> map, IndexRange rows, IndexRange columns,
               std::span<float> values) const;

    // For each new cell, the sum of the weights of the cells that hold a value from `least` to `most`.
    std::vector<double> sharesOf(std::span<const float> map, float least, float most) const;

private:
    struct Weight {
        uint32_t index;
        float weight;
    };
    struct Lists {
        std::vector<Weight> weights;
        std::vector<size_t> starts = {0};

        void add(std::span<const Weight> list);
        std::span<const Weight> operator[](size_t k) const {
            return {weights.data() + starts[k], starts[k + 1] - starts[k]};
        }
    };

    static Lists overlaps(const std::vector<double>& from, const std::vector<double>& to, bool isLongitude);
    static std::vector<Weight> weightsAt(const Grid& from, const Grid& to, size_t cell, int pointsASide);
    void interpolateAlongAxes(const Grid& from, const Grid& to);
    template <class Visit>
    void forWeights(size_t j, size_t i, const Visit& visit) const;

    size_t fromNx_;
    size_t nx_;
    size_t ny_;
    // Between longitude-latitude grids, a weight is a column's times a row's.
    Lists columns_;
    Lists rows_;
    Lists cells_;
};

}  // namespace fluxscope
