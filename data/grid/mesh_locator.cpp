#include "data/grid/mesh_locator.h"

#include <algorithm>
#include <numeric>

#include "data/device/parallel.h"
#include "data/grid/make_grid.h"

namespace fluxscope {
namespace {

using sphere::Vector;

constexpr double slackDegrees = 1e-7;

// The longitudes that the mesh's outline passes through, followed without jumps. Unless the mesh holds a
// pole, they are those of the whole mesh.
std::pair<double, double> outlineLongitudes(const Mesh& mesh) {
    double lon = sphere::toLonLat(mesh.node(0, 0)).lon;
    std::pair range(lon, lon);
    const auto visit = [&](int i, int j) {
        lon = wrapLongitude(sphere::toLonLat(mesh.node(i, j)).lon, lon - 180);
        range = {std::min(range.first, lon), std::max(range.second, lon)};
    };
    for (int i = 0; i < mesh.columns; ++i) visit(i, 0);
    for (int j = 0; j < mesh.rows; ++j) visit(mesh.columns - 1, j);
    for (int i = mesh.columns - 1; i >= 0; --i) visit(i, mesh.rows - 1);
    for (int j = mesh.rows - 1; j >= 0; --j) visit(0, j);
    return range;
}

struct Flat {
    double x;
    double y;
};
double cross(Flat a, Flat b) { return a.x * b.y - a.y * b.x; }

// Solves a + b s + c t + d s t = 0 within the unit square, with the corners seen from above the place.
std::optional<GridPoint> invertBilinear(const std::array<Flat, 4>& p) {
    const auto inSquare = [](double x) { return std::abs(x - 0.5) <= 0.5 + 1e-7; };  // false for NaN
    const Flat a = p[0];
    const Flat b{p[1].x - a.x, p[1].y - a.y};
    const Flat c{p[2].x - a.x, p[2].y - a.y};
    const Flat d{p[3].x - p[2].x - b.x, p[3].y - p[2].y - b.y};
    // a + c t and b + d t must be parallel, which is a quadratic in t.
    const double k2 = cross(c, d);
    const double k1 = cross(a, d) + cross(c, b);
    const double k0 = cross(a, b);
    const double discriminant = k1 * k1 - 4 * k2 * k0;
    if (discriminant < 0) return std::nullopt;
    const double q = -(k1 + std::copysign(std::sqrt(discriminant), k1)) / 2;  // free of cancellation
    for (const double t : {k0 / q, q / k2}) {
        if (!inSquare(t)) continue;
        const Flat along{b.x + d.x * t, b.y + d.y * t};
        const double s = -((a.x + c.x * t) * along.x + (a.y + c.y * t) * along.y) /
                         (along.x * along.x + along.y * along.y);
        if (inSquare(s)) return GridPoint{std::clamp(s, 0., 1.), std::clamp(t, 0., 1.)};
    }
    return std::nullopt;
}

}  // namespace

int MeshLocator::bucketRow(double lat) const {
    return std::clamp<int>((lat - covered_.south) / (covered_.north - covered_.south) * side_, 0, side_ - 1);
}

template <class Visit>
void MeshLocator::forBuckets(const GeoBox& box, const Visit& visit) const {
    const double perDegree = side_ / (covered_.east - covered_.west);
    const double west = wrapLongitude(box.west - slackDegrees, covered_.west) - covered_.west;
    const double east = west + box.east - box.west + 2 * slackDegrees;
    for (int row = bucketRow(box.south - slackDegrees); row <= bucketRow(box.north + slackDegrees); ++row) {
        for (const double turn : {0, 360}) {
            const int first = std::clamp<double>((west - turn) * perDegree, 0, side_);
            const int last = std::clamp<double>(std::floor((east - turn) * perDegree), -1, side_ - 1);
            for (int column = first; column <= last; ++column)
                visit(static_cast<size_t>(row) * side_ + column);
        }
    }
}

MeshLocator::MeshLocator(const Mesh& mesh) : mesh_(mesh) {
    const size_t across = mesh.columns - 1;
    std::vector<GeoBox> boxes(across * (mesh.rows - 1));
    parallelEach(mesh.rows - 1, [&](size_t j) {
        for (size_t i = 0; i < across; ++i) {
            const auto corner = [&](int di, int dj) { return normalised(mesh.node(i + di, j + dj)); };
            boxes[j * across + i] =
                sphere::boxAround({corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)});
        }
    });
    double south = 90;
    double north = -90;
    bool holdsPole = false;
    for (const GeoBox& box : boxes) {
        south = std::min(south, box.south);
        north = std::max(north, box.north);
        holdsPole |= box.east - box.west == 360;
    }
    const auto [west, east] = holdsPole ? std::pair(-180.0, 180.0) : outlineLongitudes(mesh);
    const double width = std::min(east - west + 4 * slackDegrees, 360.0);
    extent_ = boxFrom(west, width < 360 ? east - west : 360, south, north);
    covered_ = {west - 2 * slackDegrees, south - slackDegrees, west - 2 * slackDegrees + width,
                north + slackDegrees};

    side_ = std::ceil(std::sqrt(2.0 * boxes.size()));
    starts_.assign(static_cast<size_t>(side_) * side_ + 1, 0);
    for (const GeoBox& box : boxes) forBuckets(box, [&](size_t bucket) { ++starts_[bucket]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    quads_.resize(starts_.back());
    // Filled from the back, so that where a grid folds over itself the earlier quad is found first.
    for (size_t k = boxes.size(); k-- > 0;) {
        forBuckets(boxes[k], [&](size_t bucket) { quads_[--starts_[bucket]] = k + k / across; });
    }
}

std::optional<GridPoint> MeshLocator::locate(LonLat place) const {
    const double across =
        (wrapLongitude(place.lon, covered_.west) - covered_.west) / (covered_.east - covered_.west);
    const bool covered = across <= 1 && place.lat >= covered_.south && place.lat <= covered_.north;
    if (!covered) return std::nullopt;
    const size_t bucket =
        static_cast<size_t>(bucketRow(place.lat)) * side_ + std::clamp<int>(across * side_, 0, side_ - 1);

    const sphere::Frame frame = sphere::frameAt(place);
    const auto flat = [&](const Vector& v) { return Flat{dot(v, frame.east), dot(v, frame.north)}; };
    for (size_t k = starts_[bucket]; k < starts_[bucket + 1]; ++k) {
        const Vector* low = &mesh_.nodes[quads_[k]];
        const Vector* high = low + mesh_.columns;
        const auto within = invertBilinear({flat(low[0]), flat(low[1]), flat(high[0]), flat(high[1])});
        if (!within) continue;
        const uint32_t row = quads_[k] / mesh_.columns;
        return GridPoint{quads_[k] % mesh_.columns + within->i, row + within->j};
    }
    return std::nullopt;
}

}  // namespace fluxscope
