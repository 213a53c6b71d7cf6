#include "data/grid/mesh_locator.h"

#include <algorithm>

#include "data/device/parallel.h"

namespace fluxscope {
namespace {

using sphere::Vector;

std::vector<GeoBox> boxesOf(const Mesh& mesh) {
    const size_t across = mesh.columns - 1;
    std::vector<GeoBox> boxes(across * (mesh.rows - 1));
    parallelEach(mesh.rows - 1, [&](size_t j) {
        for (size_t i = 0; i < across; ++i) {
            const auto corner = [&](int di, int dj) { return normalised(mesh.node(i + di, j + dj)); };
            boxes[j * across + i] =
                sphere::boxAround({corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)});
        }
    });
    return boxes;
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

MeshLocator::MeshLocator(const Mesh& mesh) : mesh_(mesh), index_(boxesOf(mesh)) {}

std::optional<GridPoint> MeshLocator::locate(LonLat place,
                                             const std::function<bool(GridPoint)>& accept) const {
    const sphere::Frame frame = sphere::frameAt(place);
    const auto flat = [&](const Vector& v) { return Flat{dot(v, frame.east), dot(v, frame.north)}; };
    for (const uint32_t quad : index_.near(place)) {
        const int i = quad % (mesh_.columns - 1);
        const int j = quad / (mesh_.columns - 1);
        const auto corner = [&](int di, int dj) { return flat(mesh_.node(i + di, j + dj)); };
        const auto within = invertBilinear({corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)});
        if (within && accept({i + within->i, j + within->j})) return GridPoint{i + within->i, j + within->j};
    }
    return std::nullopt;
}

}  // namespace fluxscope
