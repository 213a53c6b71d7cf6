#include "render/plot/cells.h"

namespace fluxscope {
namespace {

// Each reaches halfway to its neighbours.
std::vector<double> edgesOf(const Positions& positions) {
    const std::vector<double>& centres = positions.distinct;
    std::vector<double> edges(centres.size() + 1);
    for (size_t k = 1; k < centres.size(); ++k) edges[k] = (centres[k - 1] + centres[k]) / 2;
    const bool isLone = centres.size() == 1;
    edges.front() = isLone ? centres[0] - 0.5 : 2 * centres.front() - edges[1];
    edges.back() = isLone ? centres[0] + 0.5 : 2 * centres.back() - edges.end()[-2];
    if ((positions.name == "depth" || positions.name == "distance_km") && centres[0] >= 0) edges[0] = 0;
    return edges;
}

AxisStencil stencilOf(const std::vector<double>& centres, const std::vector<double>& edges, double at) {
    const int cell = std::ranges::upper_bound(edges, at) - edges.begin() - 1;
    if (cell < 0 || cell >= std::ssize(centres)) return {};
    const int other = std::clamp<int>(cell + (at > centres[cell] ? 1 : -1), 0, centres.size() - 1);
    return {cell, other,
            other == cell ? 0 : static_cast<float>((at - centres[cell]) / (centres[other] - centres[cell]))};
}

}  // namespace

Cells::Cells(const Table& table, int column, const Positions& x, const Positions& y)
    : centres_{x.distinct, y.distinct},
      edges_{edgesOf(x), edgesOf(y)},
      values_(x.distinct.size() * y.distinct.size(), NAN),
      runsDown_(y.name == "depth") {
    for (size_t row = 0; row < table.rows.size(); ++row) {
        const int i = stencilOf(centres_[0], edges_[0], x.ofRow[row]).cell,
                  j = stencilOf(centres_[1], edges_[1], y.ofRow[row]).cell;
        if (i >= 0 && j >= 0)
            values_[j * x.distinct.size() + i] =
                static_cast<float>(std::get<double>(table.rows[row][column]));
    }
}

Range Cells::extent(size_t axis) const {
    const std::vector<double>& edges = edges_[axis];
    if (axis == 0 || !runsDown_) return {edges.front(), edges.back()};
    const auto last =
        std::find_if(values_.rbegin(), values_.rend() - 1, [](float value) { return !std::isnan(value); });
    return {edges[(values_.rend() - last - 1) / centres_[0].size() + 1], edges.front()};
}

float Cells::at(double x, double y, bool interpolates) const {
    const AxisStencil across = stencilOf(centres_[0], edges_[0], x),
                      up = stencilOf(centres_[1], edges_[1], y);
    if (across.cell < 0 || up.cell < 0) return NAN;
    const Stencil stencil = combined(across, up, centres_[0].size());
    const float own = values_[stencil.cells[0]];
    return interpolates && !std::isnan(own) ? stencil.of(values_.data()) : own;
}

}  // namespace fluxscope
