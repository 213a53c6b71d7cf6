#include "data/align/weights.h"

#include <map>

#include "data/align/overlaps.h"
#include "data/align/places.h"
#include "data/grid/grid_description.h"

namespace fluxscope {
namespace {

using List = std::vector<Weight>;

// An axis of the old grid, to interpolate along.
struct Along {
    int count = 0;
    bool wraps = false;
    std::vector<double> degrees;  // empty to take the cells as evenly spaced

    double coordinateOf(int k) const {
        if (degrees.empty()) return k;
        const int turns = static_cast<int>(std::floor(1.0 * k / count));
        return degrees[k - turns * count] + turns * (degrees.back() < degrees[0] ? -360 : 360);
    }

    // The same as weigh() gives for evenly spaced cells, only quicker.
    AxisStencil linearAt(double index) const {
        const int cell = std::min((static_cast<int>(2 * index) + 1) / 2, count - 1),
                  other = index > cell ? cell + 1 : cell - 1;
        const double weight = std::abs(index - cell);
        return {cell,
                other < 0        ? (wraps ? count - 1 : 0)
                : other == count ? (wraps ? 0 : cell)
                                 : other,
                weight < 1e-3 ? 0 : static_cast<float>(weight)};
    }

    // Over the outer half cells, the value is that of the last centre.
    void weigh(double index, const Regridding& how, List& list) const {
        if (!wraps) index = std::clamp(index, 0.0, count - 1.0);
        const auto cellOf = [&](int k) { return static_cast<uint32_t>(wraps ? (k + count) % count : k); };
        const int nearest = static_cast<int>(std::floor(index + 0.5)),
                  below = static_cast<int>(std::floor(index));
        const double x = index == below
                             ? coordinateOf(below)
                             : std::lerp(coordinateOf(below), coordinateOf(below + 1), index - below);
        // Coordinates in single precision put a centre this far from itself.
        const bool isOnCentre = std::abs(index - nearest) < 0.01 &&
                                std::abs(x - coordinateOf(nearest)) < (degrees.empty() ? 1e-3 : 3e-5);
        list.clear();
        if (how.method == Resampling::Nearest || isOnCentre) return list.push_back({cellOf(nearest), 1});
        const int nodes = std::min(how.method == Resampling::Lagrange ? how.order + 1 : 2, count);
        int first = static_cast<int>(std::floor(index + 1 - nodes / 2.0));
        if (!wraps) first = std::clamp(first, 0, count - nodes);
        for (int k = first; k < first + nodes; ++k) {
            double weight = 1;
            for (int other = first; other < first + nodes; ++other) {
                if (other != k) weight *= (x - coordinateOf(other)) / (coordinateOf(k) - coordinateOf(other));
            }
            list.push_back({cellOf(k), static_cast<float>(weight)});
            if (k == nearest) std::swap(list.front(), list.back());
        }
    }
};

// Both have two bounds to each cell.
WeightLists overlapsAlong(const std::vector<double>& from, const std::vector<double>& to, bool isLongitude) {
    const auto spans = [&](const std::vector<double>& bounds) {
        std::vector<std::pair<double, double>> all;
        const auto even = [&](double degrees) {
            return isLongitude ? degrees : std::sin(degrees * radiansPerDegree);
        };
        for (size_t k = 0; k < bounds.size(); k += 2)
            all.emplace_back(std::minmax({even(bounds[k]), even(bounds[k + 1])}));
        return all;
    };
    const auto targets = spans(to);
    std::map<double, size_t> byEnd;
    for (size_t k = 0; k < targets.size(); ++k) byEnd[targets[k].second] = k;
    std::vector<List> lists(targets.size());
    std::vector<std::pair<size_t, double>> parts;
    for (uint32_t index = 0; const auto& [low, high] : spans(from)) {
        double whole = 0, kept = 0;
        parts.clear();
        for (int turn = isLongitude ? -720 : 0; turn <= (isLongitude ? 720 : 0); turn += 360) {
            for (auto each = byEnd.upper_bound(low + turn); each != byEnd.end(); ++each) {
                const auto [begin, end] = targets[each->second];
                const double length = std::min(end, high + turn) - std::max(begin, low + turn);
                if (length <= 0) break;
                whole += length;
                // Bounds in single precision leave slivers, which would carry values onto land. They go to
                // the rest.
                if (length > 1e-4 * std::min(end - begin, high - low))
                    kept += parts.emplace_back(each->second, length).second;
            }
        }
        for (const auto& [target, length] : parts)
            lists[target].push_back(
                {index, static_cast<float>(length * whole / kept /
                                           (targets[target].second - targets[target].first))});
        ++index;
    }
    WeightLists all;
    for (const List& list : lists) all.add(list);
    return all;
}

Weights alongAxes(const Grid& from, const Grid& to, const Regridding& how) {
    const GridCoordinates source = from.description().cells, target = to.description().cells;
    if (how.method == Resampling::Conservative)
        return {overlapsAlong(source.latBounds, target.latBounds, false),
                overlapsAlong(source.lonBounds, target.lonBounds, true)};
    Weights weights;
    List list;
    const Along x = {from.nx(), from.wraps(), source.lon}, y = {from.ny(), false, source.lat};
    for (const double lon : target.lon) {
        const auto at = from.locate({lon, source.lat[0]});
        at ? x.weigh(at->i, how, list) : list.clear();
        weights.columns.add(list);
    }
    for (const double lat : target.lat) {
        const auto at = from.locate({source.lon[0], lat});
        at ? y.weigh(at->j, how, list) : list.clear();
        weights.rows.add(list);
    }
    return weights;
}

WeightLists partOf(const WeightLists& lists, IndexRange range) {
    WeightLists part;
    for (int k = range.first; k < range.end(); ++k) part.add(lists[k]);
    return part;
}

void add(const Stencil& stencil, Resampling method, WeightLists& lists) {
    std::array<Weight, 4> list{};
    for (size_t k = 0; k < list.size(); ++k)
        list[k] = {static_cast<uint32_t>(stencil.cells[k]), method != Resampling::Nearest ? stencil.weights[k]
                                                            : k == 0                      ? 1.F
                                                                                          : 0.F};
    lists.add(list);
}

WeightLists atPlaces(const Grid& from, std::span<const GridPoint> places, const Regridding& how) {
    const Along x = {from.nx(), from.wraps()}, y = {from.ny(), false};
    WeightLists lists;
    lists.reserve(places.size(), how.method == Resampling::Nearest ? 1 : 4);
    List across, down, list;
    for (const GridPoint place : places) {
        if (std::isnan(place.i)) {
            lists.add({});
        } else if (how.method != Resampling::Lagrange) {
            add(combined(x.linearAt(place.i), y.linearAt(place.j), x.count), how.method, lists);
        } else {
            x.weigh(place.i, how, across);
            y.weigh(place.j, how, down);
            list.clear();
            for (const Weight row : down) {
                for (const Weight column : across)
                    list.push_back({row.index * x.count + column.index, row.weight * column.weight});
            }
            lists.add(list);
        }
    }
    return lists;
}

// Linear within each triangle, also for Lagrange.
WeightLists onMesh(const Grid& from, const Grid& to, IndexRange rows, IndexRange columns, Resampling method) {
    WeightLists lists;
    for (int j = rows.first; j < rows.end(); ++j) {
        for (int i = columns.first; i < columns.end(); ++i) {
            const std::optional<Stencil> stencil = from.stencilAt(to.position({1.0 * i, 1.0 * j}));
            stencil ? add(*stencil, method, lists) : lists.add({});
        }
    }
    return lists;
}

WeightLists sameCells(const Grid& grid, IndexRange rows, IndexRange columns) {
    WeightLists lists;
    for (uint32_t j = rows.first; j < rows.end(); ++j) {
        for (uint32_t i = columns.first; i < columns.end(); ++i)
            lists.add(std::array{Weight{j * grid.nx() + i, 1}});
    }
    return lists;
}

}  // namespace

void WeightLists::add(std::span<const Weight> list) {
    for (const Weight each : list) {
        if (each.weight != 0) weights_.push_back(each);
    }
    starts_.push_back(weights_.size());
}

bool overlap(const GeoBox& a, const GeoBox& b) {
    return a.south < b.north && b.south < a.north &&
           (wrapLongitude(a.west - b.west, 0) < b.widthDegrees() ||
            wrapLongitude(b.west - a.west, 0) < a.widthDegrees());
}

Weigher weigherOf(const Grid& from, const Grid& to, const Regridding& how) {
    if (areBothRectilinear(from, to))
        return [all = std::make_shared<const Weights>(alongAxes(from, to, how))](IndexRange rows,
                                                                                 IndexRange columns) {
            return Weights{partOf(all->rows, rows), partOf(all->columns, columns)};
        };
    if (from.cellCount() > UINT32_MAX)
        throw Error("a grid of over 4.29 billion cells can be brought only onto longitudes and latitudes",
                    "extract a region first");
    if (areAlike(from, to))
        return [&](IndexRange rows, IndexRange columns) {
            return Weights{.cells = sameCells(to, rows, columns)};
        };
    if (how.method == Resampling::Conservative) return overlapWeigher(from, to, how.keepsTotals);
    return [&from, &to, how](IndexRange rows, IndexRange columns) {
        return Weights{.cells = from.kind() == Grid::Kind::Triangular
                                    ? onMesh(from, to, rows, columns, how.method)
                                    : atPlaces(from, placesIn(from, to, rows, columns), how)};
    };
}

}  // namespace fluxscope
