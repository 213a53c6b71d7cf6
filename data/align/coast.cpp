#include "data/align/coast.h"

#include <boost/geometry/algorithms/comparable_distance.hpp>
#include <boost/geometry/algorithms/distance.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/index/cartesian.hpp>

#include "data/device/parallel.h"
#include "data/grid/sphere.h"

namespace fluxscope {
namespace {

namespace geometry = boost::geometry;
using Point = geometry::model::point<double, 3, geometry::cs::cartesian>;
using Entry = std::pair<Point, uint32_t>;

Point pointOf(const Grid& grid, size_t cell) {
    const sphere::Vector at = sphere::toVector(centreOf(grid, cell));
    return {at.x, at.y, at.z};
}

// The cell with a value that is nearest to one without is never in the midst of others.
std::vector<Entry> shoreOf(const Grid& grid, const std::vector<bool>& hasValue) {
    std::vector<Entry> shore;
    const size_t nx = grid.nx();
    for (size_t cell = 0; cell < hasValue.size(); ++cell) {
        const bool isAtEdge =
            cell % nx == 0 || cell % nx == nx - 1 || cell < nx || cell + nx >= hasValue.size();
        if (hasValue[cell] && (isAtEdge || !hasValue[cell - 1] || !hasValue[cell + 1] ||
                               !hasValue[cell - nx] || !hasValue[cell + nx]))
            shore.emplace_back(pointOf(grid, cell), cell);
    }
    return shore;
}

}  // namespace

CoastExtension::Links CoastExtension::linksFor(std::vector<bool> hasValue,
                                               std::span<const float> values) const {
    constexpr uint32_t none = UINT32_MAX;
    const geometry::index::rtree<Entry, geometry::index::linear<16>> shore(shoreOf(*from_, hasValue));
    const double chord = 2 * std::sin(reachM_ / earthRadiusM / 2);
    std::vector<uint32_t> nearest(values.size(), none);
    parallelFor(values.size(), 4096, [&](int begin, int end) {
        for (int cell = begin; cell < end; ++cell) {
            if (!std::isnan(values[cell])) continue;
            const Point at = pointOf(*to_, cell);
            Entry found;
            if (!std::isnan(at.get<0>()) && shore.query(geometry::index::nearest(at, 1), &found) > 0 &&
                geometry::distance(at, found.first) <= chord)
                nearest[cell] = found.second;
        }
    });
    Links links = {std::move(hasValue)};
    for (uint32_t cell = 0; cell < nearest.size(); ++cell) {
        if (nearest[cell] != none) links.copies.emplace_back(cell, nearest[cell]);
    }
    return links;
}

void CoastExtension::extend(std::span<const float> map, std::span<float> values) {
    std::vector<bool> hasValue(map.size());
    std::transform(map.begin(), map.end(), hasValue.begin(), [](float value) { return !std::isnan(value); });
    std::unique_lock lock(mutex_);
    std::shared_ptr<const Links> links = last_;
    lock.unlock();
    if (!links || links->hasValue != hasValue) {
        links = std::make_shared<const Links>(linksFor(std::move(hasValue), values));
        lock.lock();
        last_ = links;
        lock.unlock();
    }
    for (const auto& [to, from] : links->copies) values[to] = map[from];
}

}  // namespace fluxscope
