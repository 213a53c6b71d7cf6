// Brings the maps of one grid onto a box of the cells of another.
#pragma once

#include <optional>

#include "data/align/polynomials.h"

namespace fluxscope {

// The cells of a grid that lie in some runs of rows and of columns. Put end to end, they make a smaller map.
struct CellRuns {
    std::vector<IndexRange> rows;
    std::vector<IndexRange> columns;
    size_t height = 0;
    size_t width = 0;
};

class Remap {
public:
    // Between whole grids.
    Remap(const Grid& from, const Grid& to, const Regridding& how);

    // For a box that is nx wide. Where `polynomial` is given, `plain` is bilinear, and serves wherever the
    // polynomial must not.
    Remap(const Grid& from, const Regridding& how, size_t nx, Weights plain,
          std::optional<Weights> polynomial);

    // Leaves out of cells() what has no weight, unless it costs the storage nothing. Polynomials apply only
    // after this.
    void narrow(BlockShape block);

    // Those of the old grid that its maps hold: at first, all.
    const CellRuns& cells() const { return cells_; }
    size_t bytes() const;

    // The weighted mean of the cells that have a value, or with keepsTotals their weighted sum. The rows of
    // `values` begin `pitch` apart.
    void apply(const float* map, float* values, size_t pitch) const;

    // For each new cell, the sum of the weights of the cells that hold a value from `least` to `most`.
    std::vector<double> sharesOf(std::span<const float> map, float least, float most) const;

private:
    template <class Visit>
    void forWeights(size_t j, size_t i, const Visit& visit) const;
    float finished(double sum, double total) const {
        return total > 0 ? static_cast<float>(how_.keepsTotals ? sum : sum / total) : NAN;
    }
    bool isPastCoast(float holder) const {
        return std::isnan(holder) && how_.method != Resampling::Conservative && !how_.reachesPastCoast;
    }
    float plainAt(const float* map, size_t j, size_t i) const;
    void meanAlongAxes(const float* map, size_t j, std::vector<double>& lines, float* row) const;
    void interpolate(const float* map, size_t j, std::vector<float>& line, float* row) const;

    Regridding how_;
    Weights plain_;
    std::optional<Weights> polynomial_;
    std::vector<Taps> taps_;  // once it is narrowed: of the columns, or else of each row's cells
    CellRuns cells_;
    size_t nx_;
    size_t ny_;
};

}  // namespace fluxscope
