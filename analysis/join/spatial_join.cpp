#include "analysis/join/spatial_join.h"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>
#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <numeric>

#include "data/core/at_exit.h"
#include "data/core/error.h"
#include "data/device/parallel.h"

namespace fluxscope {
namespace {

using Indices = std::vector<uint32_t>;

struct Extent {
    double west = INFINITY;
    double south = INFINITY;
    double east = -INFINITY;
    double north = -INFINITY;

    bool meets(const Extent& other) const {
        return west <= other.east && other.west <= east && south <= other.north && other.south <= north;
    }
    bool holds(LonLat place) const {
        return place.lon >= west && place.lon < east && place.lat >= south && place.lat < north;
    }
};

// One thread's. What GEOS prepares it builds as it is used, so that cannot be shared.
class Geos {
public:
    Geos() = default;
    Geos(const Geos&) = delete;
    Geos& operator=(const Geos&) = delete;
    ~Geos() {
        for (const GEOSPreparedGeometry* each : prepared_) GEOSPreparedGeom_destroy_r(handle, each);
        for (GEOSGeometry* each : geometries_) GEOSGeom_destroy_r(handle, each);
        GEOS_finish_r(handle);
    }

    // They last as long as this.
    std::vector<const GEOSGeometry*> read(std::span<const Outline> outlines, std::vector<Extent>& extents) {
        std::vector<const GEOSGeometry*> all;
        for (const Outline& outline : outlines) {
            GEOSGeometry* geometry =
                outline.wkb.empty() ? nullptr
                                    : GEOSGeomFromWKB_buf_r(handle, outline.wkb.data(), outline.wkb.size());
            if (!geometry && !outline.wkb.empty())
                throw Error("the shape of " + outline.name + " is not valid", "mend it in a GIS");
            Extent& extent = extents.emplace_back();
            if (geometry && GEOSisEmpty_r(handle, geometry) == 0)
                GEOSGeom_getExtent_r(handle, geometry, &extent.west, &extent.south, &extent.east,
                                     &extent.north);
            all.push_back(geometries_.emplace_back(geometry));
        }
        return all;
    }

    const GEOSPreparedGeometry* prepared(std::span<const GEOSGeometry* const> polygons, uint32_t index) {
        prepared_.resize(polygons.size());
        if (!prepared_[index]) prepared_[index] = GEOSPrepare_r(handle, polygons[index]);
        return prepared_[index];
    }

    GEOSContextHandle_t handle = GEOS_init_r();

private:
    std::vector<GEOSGeometry*> geometries_;
    std::vector<const GEOSPreparedGeometry*> prepared_;
};

struct Partition {
    Extent extent;
    Indices left;
    Indices right;
};

}  // namespace

struct SpatialJoin::State {
    Geos owner;
    std::vector<LonLat> points;
    std::vector<Extent> leftExtents;
    std::vector<Extent> rightExtents;
    std::vector<const GEOSGeometry*> left;
    std::vector<const GEOSGeometry*> right;
    double turnsFrom = -180;  // the polygons' longitudes do, and so must those of points
    std::vector<Partition> partitions;
    tbb::enumerable_thread_specific<Geos> threads;

    LonLat placeOf(uint32_t index) const {
        const LonLat place = points[index];
        return {place.lon < turnsFrom         ? place.lon + 360
                : place.lon > turnsFrom + 360 ? place.lon - 360
                                              : place.lon,
                place.lat};
    }

    // Into side × side. Those with nothing to join are left out.
    std::vector<Partition> cut(const Partition& whole, int side) const {
        const auto [west, south, east, north] = whole.extent;
        std::vector<double> xs(side + 1), ys(side + 1);
        for (int k = 0; k <= side; ++k)
            xs[k] = std::lerp(west, east, 1.0 * k / side), ys[k] = std::lerp(south, north, 1.0 * k / side);
        const auto indexIn = [side](const std::vector<double>& edges, double at) {
            int index = 0;
            for (int k = 1; k < side; ++k) index += at >= edges[k] ? 1 : 0;
            return index;
        };
        std::vector<Partition> parts(static_cast<size_t>(side) * side);
        for (int n = 0; n < side * side; ++n)
            parts[n].extent = {xs[n % side], ys[n / side], xs[n % side + 1], ys[n / side + 1]};
        const auto deal = [&](const Indices& indices, const std::vector<Extent>& extents,
                              Indices Partition::* into) {
            for (const uint32_t index : indices) {
                const Extent& own = extents[index];
                for (int j = indexIn(ys, own.south); own.meets(whole.extent) && j <= indexIn(ys, own.north);
                     ++j) {
                    for (int i = indexIn(xs, own.west); i <= indexIn(xs, own.east); ++i)
                        (parts[j * side + i].*into).push_back(index);
                }
            }
        };
        deal(whole.right, rightExtents, &Partition::right);
        if (points.empty()) deal(whole.left, leftExtents, &Partition::left);
        for (size_t n = 0; n < whole.left.size() && !points.empty(); ++n) {
            if (const LonLat place = placeOf(whole.left[n]); whole.extent.holds(place))
                parts[indexIn(ys, place.lat) * side + indexIn(xs, place.lon)].left.push_back(whole.left[n]);
        }
        std::erase_if(parts, [](const Partition& part) { return part.left.empty() || part.right.empty(); });
        return parts;
    }

    // Cutting stops where it only repeats large shapes.
    std::vector<Partition> refined(Partition whole, size_t most, int depth) const {
        std::vector<Partition> parts =
            whole.left.size() > most && depth < 8 ? cut(whole, 4) : std::vector<Partition>();
        size_t dealt = 0;
        for (const Partition& part : parts) dealt += part.left.size();
        if (whole.left.size() <= most || depth == 8 || dealt > 2 * whole.left.size())
            return {std::move(whole)};
        whole = {};
        return refined(std::move(parts), most, depth + 1);
    }

    std::vector<Partition> refined(std::vector<Partition> parts, size_t most, int depth) const {
        std::vector<std::vector<Partition>> each(parts.size());
        parallelEach(parts.size(), [&](int n) { each[n] = refined(std::move(parts[n]), most, depth); });
        std::vector<Partition> all;
        for (std::vector<Partition>& some : each) std::ranges::move(some, std::back_inserter(all));
        return all;
    }
};

SpatialJoin::SpatialJoin(std::vector<LonLat> points, std::span<const Outline> shapes,
                         std::span<const Outline> polygons)
    : state_(std::make_unique<State>()) {
    State& own = *state_;
    own.points = std::move(points);
    own.left = own.owner.read(shapes, own.leftExtents);
    own.right = own.owner.read(polygons, own.rightExtents);
    const auto around = [](const std::vector<Extent>& extents) {
        Extent all;
        for (const Extent& each : extents)
            all = {std::min(all.west, each.west), std::min(all.south, each.south),
                   std::max(all.east, each.east), std::max(all.north, each.north)};
        return all;
    };
    Partition whole = {around(own.rightExtents), Indices(own.points.size() + shapes.size()),
                       Indices(polygons.size())};
    const Extent left = around(own.leftExtents), right = whole.extent;
    if (right.west > right.east) return;
    if ((left.east > 181 && right.west < 0 && right.east <= 181) ||
        (right.east > 181 && left.west < 0 && right.west >= 0))
        throw Error("one side has longitudes from 0 to 360, and the other from -180 to 180",
                    "give both in one way");
    own.turnsFrom = right.east > 180 ? std::min(right.west, 0.0) : -180;
    whole.extent.east = std::nextafter(right.east, INFINITY),
    whole.extent.north = std::nextafter(right.north, INFINITY);
    std::iota(whole.left.begin(), whole.left.end(), 0U);
    std::iota(whole.right.begin(), whole.right.end(), 0U);
    own.partitions = own.refined(own.cut(whole, 8),
                                 std::max<size_t>(whole.left.size() / 64, shapes.empty() ? 5000 : 200), 0);
}

SpatialJoin::~SpatialJoin() = default;

int SpatialJoin::partitionCount() const { return static_cast<int>(state_->partitions.size()); }

LonLat SpatialJoin::point(size_t index) const { return state_->points[index]; }

std::vector<SpatialJoin::Pair> SpatialJoin::pairsIn(int partition) const {
    const Partition& own = state_->partitions.at(partition);
    Geos& geos = state_->threads.local();
    GEOSContextHandle_t handle = geos.handle;
    GEOSSTRtree* tree = GEOSSTRtree_create_r(handle, 8);
    const AtExit felling([&] { GEOSSTRtree_destroy_r(handle, tree); });
    Indices items = own.right, near;
    for (uint32_t& index : items) GEOSSTRtree_insert_r(handle, tree, state_->right[index], &index);
    const auto keep = [](void* item, void* found) {
        static_cast<Indices*>(found)->push_back(*static_cast<uint32_t*>(item));
    };
    std::vector<Pair> pairs;
    for (const uint32_t index : own.left) {
        const bool isPoint = !state_->points.empty();
        const LonLat place = isPoint ? state_->placeOf(index) : LonLat();
        GEOSGeometry* point = isPoint ? GEOSGeom_createPointFromXY_r(handle, place.lon, place.lat) : nullptr;
        near.clear();
        GEOSSTRtree_query_r(handle, tree, isPoint ? point : state_->left[index], keep, &near);
        GEOSGeom_destroy_r(handle, point);
        for (const uint32_t other : near) {
            if (const Extent& right = state_->rightExtents[other];
                !isPoint && !own.extent.holds({std::max(state_->leftExtents[index].west, right.west),
                                               std::max(state_->leftExtents[index].south, right.south)}))
                continue;
            const GEOSPreparedGeometry* polygon = geos.prepared(state_->right, other);
            const char meets = isPoint ? GEOSPreparedIntersectsXY_r(handle, polygon, place.lon, place.lat)
                                       : GEOSPreparedIntersects_r(handle, polygon, state_->left[index]);
            if (meets > 1)
                throw Error("polygon " + std::to_string(other + 1) + " is too tangled to be used",
                            "mend it in a GIS");
            if (meets == 1) pairs.push_back({index, other});
        }
    }
    return pairs;
}

}  // namespace fluxscope
