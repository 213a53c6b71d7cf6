#include "data/align/remap.h"

#include <map>

#include "data/device/parallel.h"
#include "data/grid/grid_description.h"

namespace fluxscope {

void Remap::Lists::add(std::span<const Weight> list) {
    std::ranges::copy_if(list, std::back_inserter(weights), [](Weight each) { return each.weight > 1e-7; });
    starts.push_back(weights.size());
}

// Both have two bounds to each cell.
Remap::Lists Remap::overlaps(const std::vector<double>& from, const std::vector<double>& to,
                             bool isLongitude) {
    const auto spans = [&](const std::vector<double>& bounds) {
        std::vector<std::pair<double, double>> all;
        const auto even = [&](double degrees) {
            return isLongitude ? degrees : std::sin(degrees * radiansPerDegree);
        };
        for (size_t k = 0; k < bounds.size(); k += 2)
            all.emplace_back(std::minmax({even(bounds[k]), even(bounds[k + 1])}));
        return all;
    };
    std::multimap<double, std::pair<double, uint32_t>> byEnd;
    for (uint32_t index = 0; const auto& [low, high] : spans(from)) {
        for (int turn = isLongitude ? -2 : 0; turn <= (isLongitude ? 2 : 0); ++turn)
            byEnd.emplace(high + 360 * turn, std::pair(low + 360 * turn, index));
        ++index;
    }
    Lists lists;
    for (const auto& [low, high] : spans(to)) {
        std::vector<Weight> list;
        for (auto each = byEnd.upper_bound(low); each != byEnd.end() && each->second.first < high; ++each) {
            const double share =
                (std::min(high, each->first) - std::max(low, each->second.first)) / (high - low);
            // Bounds in single precision leave slivers, which would carry values onto land.
            if (share * (high - low) > 1e-4 * std::min(high - low, each->first - each->second.first))
                list.push_back({each->second.second, static_cast<float>(share)});
        }
        lists.add(list);
    }
    return lists;
}

// With no points, it interpolates to the centre.
std::vector<Remap::Weight> Remap::weightsAt(const Grid& from, const Grid& to, size_t cell, int pointsASide) {
    std::vector<Weight> list;
    if (pointsASide == 0) {
        const Stencil stencil = from.stencilAt(centreOf(to, cell)).value_or(Stencil());
        for (size_t k = 0; k < stencil.cells.size(); ++k)
            list.push_back({stencil.cells[k], stencil.weights[k]});
        return list;
    }
    const size_t row = cell / to.nx();
    for (int down = 0; down < pointsASide; ++down) {
        for (int across = 0; across < pointsASide; ++across) {
            const auto holder = from.cellAt(to.position({cell % to.nx() - 0.5 + (across + 0.5) / pointsASide,
                                                         row - 0.5 + (down + 0.5) / pointsASide}));
            if (!holder) continue;
            auto known = std::ranges::find(list, *holder, &Weight::index);
            if (known == list.end()) known = list.insert(known, {static_cast<uint32_t>(*holder), 0});
            known->weight += 1.F / (pointsASide * pointsASide);
        }
    }
    return list;
}

void Remap::interpolateAlongAxes(const Grid& from, const Grid& to) {
    const LonLat inside = from.position({0, 0});
    const auto add = [](Lists& lists, const std::optional<double>& index, int count, bool wraps) {
        if (!index) return lists.add({});
        const AxisStencil stencil = stencilAlong(*index, count, wraps);
        lists.add(std::array{Weight{static_cast<uint32_t>(stencil.cell), 1 - stencil.weight},
                             Weight{static_cast<uint32_t>(stencil.neighbour), stencil.weight}});
    };
    for (size_t i = 0; i < nx_; ++i) {
        const auto at = from.locate({to.position({1.0 * i, 0}).lon, inside.lat});
        add(columns_, at ? std::optional(at->i) : std::nullopt, from.nx(), from.wraps());
    }
    for (size_t j = 0; j < ny_; ++j) {
        const auto at = from.locate({inside.lon, to.position({0, 1.0 * j}).lat});
        add(rows_, at ? std::optional(at->j) : std::nullopt, from.ny(), false);
    }
}

Remap::Remap(const Grid& from, const Grid& to, Method method)
    : fromNx_(from.nx()), nx_(to.nx()), ny_(to.ny()) {
    if (from.kind() == Grid::Kind::Rectilinear && to.kind() == Grid::Kind::Rectilinear) {
        if (method == Method::Bilinear) {
            interpolateAlongAxes(from, to);
            return;
        }
        const GridCoordinates source = from.description().cells;
        const GridCoordinates target = to.description().cells;
        columns_ = overlaps(source.lonBounds, target.lonBounds, true);
        rows_ = overlaps(source.latBounds, target.latBounds, false);
        return;
    }
    int points = std::clamp(std::ceil(4 * typicalCellSideM(to) / typicalCellSideM(from)), 2.0, 24.0);
    if (to.kind() == Grid::Kind::Triangular || areAlike(from, to)) points = 1;
    if (method == Method::Bilinear) points = 0;
    for (const IndexRange batch : alignedRuns({0, static_cast<int>(to.cellCount())}, 1 << 16)) {
        std::vector<std::vector<Weight>> lists(batch.count);
        parallelFor(batch.count, 256, [&](int begin, int end) {
            for (int k = begin; k < end; ++k) lists[k] = weightsAt(from, to, batch.first + k, points);
        });
        for (const std::vector<Weight>& list : lists) cells_.add(list);
    }
}

template <class Visit>
void Remap::forWeights(size_t j, size_t i, const Visit& visit) const {
    if (cells_.starts.size() > 1) {
        for (const Weight cell : cells_[j * nx_ + i]) visit(cell.index, cell.weight);
        return;
    }
    for (const Weight row : rows_[j]) {
        for (const Weight column : columns_[i])
            visit(row.index * fromNx_ + column.index, 1.0 * row.weight * column.weight);
    }
}

void Remap::apply(std::span<const float> map, IndexRange rows, IndexRange columns,
                  std::span<float> values) const {
    float* out = values.data();
    for (int j = rows.first; j < rows.end(); ++j) {
        for (int i = columns.first; i < columns.end(); ++i) {
            double sum = 0;
            double total = 0;
            forWeights(j, i, [&](size_t cell, double weight) {
                if (std::isnan(map[cell])) return;
                sum += weight * map[cell];
                total += weight;
            });
            *out++ = total > 0 ? static_cast<float>(sum / total) : NAN;
        }
    }
}

std::vector<double> Remap::sharesOf(std::span<const float> map, float least, float most) const {
    std::vector<double> shares(nx_ * ny_);
    parallelEach(ny_, [&](size_t j) {
        for (size_t i = 0; i < nx_; ++i) {
            double share = 0;
            forWeights(j, i, [&](size_t cell, double weight) {
                share += map[cell] >= least && map[cell] <= most ? weight : 0;
            });
            shares[j * nx_ + i] = share > 1 - 1e-6 ? 1 : share;
        }
    });
    return shares;
}

}  // namespace fluxscope
