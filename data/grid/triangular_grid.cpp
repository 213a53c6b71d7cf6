// A mesh of triangles. A node's cell is the third of each triangle around it that is nearest to it (the
// median dual, as in FVCOM), so both kinds of cell tile the mesh.
#include <algorithm>

#include "data/core/error.h"
#include "data/core/lazy.h"
#include "data/grid/box_index.h"
#include "data/grid/clipping.h"
#include "data/grid/grid_description.h"
#include "data/grid/shape.h"

namespace fluxscope {
namespace {

using sphere::Vector;

class TriangularGrid final : public Grid {
public:
    explicit TriangularGrid(MeshCoordinates mesh) : mesh_(std::move(mesh)) {
        nodes_.reserve(mesh_.lon.size());
        for (size_t n = 0; n < mesh_.lon.size(); ++n)
            nodes_.push_back(sphere::toVector({mesh_.lon[n], mesh_.lat[n]}));
    }

    Kind kind() const override { return Kind::Triangular; }
    int nx() const override {
        return static_cast<int>(mesh_.onTriangles ? mesh_.triangles.size() : nodes_.size());
    }
    int ny() const override { return 1; }
    bool wraps() const override { return false; }
    GeoBox extent() const override { return index().extent(); }
    GridDescription description() const override { return {.mesh = mesh_}; }

    LonLat position(GridPoint point) const override {
        const int cell = stencilAlong(point.i, nx(), false).cell;
        if (!mesh_.onTriangles) return sphere::toLonLat(nodes_[cell]);
        return sphere::toLonLat(corner(cell, 0) + corner(cell, 1) + corner(cell, 2));
    }

    std::optional<GridPoint> locate(LonLat place) const override {
        const std::optional<size_t> cell = cellAt(place);
        return cell ? std::optional(GridPoint{static_cast<double>(*cell), 0}) : std::nullopt;
    }

    std::optional<size_t> cellAt(LonLat place) const override {
        const std::optional<Stencil> stencil = stencilAt(place);
        return stencil ? std::optional<size_t>(stencil->cells[0]) : std::nullopt;
    }

    std::optional<Stencil> stencilAt(LonLat place) const override {
        const Vector at = sphere::toVector(place);
        for (const uint32_t triangle : index().near(place)) {
            // Each corner weighs as much as the triangle between the place and the side opposite.
            std::array<double, 3> weights{};
            for (int k = 0; k < 3; ++k)
                weights[k] = dot(at, cross(corner(triangle, k + 1) - at, corner(triangle, k + 2) - at));
            const double total = weights[0] + weights[1] + weights[2];
            if (!std::ranges::all_of(weights, [&](double weight) { return weight / total > -1e-6; }))
                continue;
            if (mesh_.onTriangles) return Stencil{{triangle, triangle, triangle, triangle}, {1}};
            const int nearest = static_cast<int>(
                std::ranges::max_element(weights, {}, [&](double weight) { return weight / total; }) -
                weights.begin());
            Stencil stencil;
            for (int k = 0; k < 3; ++k) {
                stencil.cells[k] = mesh_.triangles[triangle][(nearest + k) % 3];
                stencil.weights[k] = static_cast<float>(weights[(nearest + k) % 3] / total);
            }
            return stencil;
        }
        return {};
    }

    std::span<const double> cellAreasM2() const override {
        return areasM2_.get([this] { return summedOverThirds([](const sphere::Quad&) { return 1; }); });
    }

    std::vector<double> coveredFractions(const Shape& shape) const override {
        std::vector<double> inside =
            summedOverThirds([&](const sphere::Quad& third) { return shape.shareOf(third); });
        std::ranges::transform(inside, cellAreasM2(), inside.begin(),
                               [](double part, double whole) { return whole > 0 ? part / whole : 0; });
        return inside;
    }

private:
    const Vector& corner(size_t triangle, int k) const { return nodes_[mesh_.triangles[triangle][k % 3]]; }

    const BoxIndex& index() const {
        return index_.get([this] {
            std::vector<GeoBox> boxes(mesh_.triangles.size());
            for (size_t n = 0; n < boxes.size(); ++n)
                boxes[n] = sphere::boxAround({corner(n, 0), corner(n, 1), corner(n, 2), corner(n, 2)});
            return BoxIndex(boxes);
        });
    }

    // For each cell, the area of its thirds of triangles, each times its share.
    template <class Share>
    std::vector<double> summedOverThirds(const Share& share) const {
        std::vector<double> sums(nx());
        for (size_t n = 0; n < mesh_.triangles.size(); ++n) {
            for (int k = 0; k < 3; ++k) {
                const sphere::Quad third = sphere::thirdOf(corner(n, k), corner(n, k + 1), corner(n, k + 2));
                sums[mesh_.onTriangles ? n : mesh_.triangles[n][k]] +=
                    earthRadiusM * earthRadiusM * sphere::area(third) * share(third);
            }
        }
        return sums;
    }

    MeshCoordinates mesh_;
    std::vector<Vector> nodes_;
    Lazy<BoxIndex> index_;
    Lazy<std::vector<double>> areasM2_;
};

}  // namespace

PlacedGrid makeTriangularGrid(MeshCoordinates mesh) {
    const auto isNode = [&](int node) {
        return node >= 0 && node < std::ssize(mesh.lon) && std::isfinite(mesh.lon[node] + mesh.lat[node]);
    };
    const auto isWhole = [&](const std::array<int, 3>& triangle) {
        return std::ranges::all_of(triangle, isNode);
    };
    if (mesh.triangles.empty() || !std::ranges::all_of(mesh.triangles, isWhole))
        throw Error("its triangles name nodes that the mesh does not have");
    return {std::make_shared<TriangularGrid>(std::move(mesh))};
}

}  // namespace fluxscope
