#include "data/grid/projected_grid.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "data/core/error.h"
#include "data/core/lazy.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/gdal/projection.h"
#include "data/grid/grid_description.h"
#include "data/grid/shape.h"
#include "data/grid/sphere.h"

namespace fluxscope {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

// Linear between the centres, and continued beyond the ends.
class Axis {
public:
    Axis(std::vector<double> centres, const std::string& name) : centres_(std::move(centres)) {
        if (centres_.size() < 2) throw Error("it has one " + name + ", so its cells have no size");
        sign_ = centres_.back() < centres_.front() ? -1 : 1;
        for (double& centre : centres_) centre *= sign_;
        if (std::ranges::adjacent_find(centres_, std::not_fn(std::less())) != centres_.end()) {
            throw Error("its " + name + " neither rises nor falls steadily");
        }
    }

    int size() const { return static_cast<int>(centres_.size()); }
    double meanStep() const { return (centres_.back() - centres_.front()) / (size() - 1); }
    double middle() const { return sign_ * (centres_.front() + centres_.back()) / 2; }

    double coordinateAt(double index) const {
        const int k = index > 0 ? std::min<double>(index, size() - 2) : 0;
        return sign_ * (centres_[k] + (index - k) * (centres_[k + 1] - centres_[k]));
    }

    double indexOf(double coordinate) const {
        const double x = sign_ * coordinate;
        const int k = std::upper_bound(centres_.begin() + 1, centres_.end() - 1, x) - centres_.begin() - 1;
        return k + (x - centres_[k]) / (centres_[k + 1] - centres_[k]);
    }

private:
    std::vector<double> centres_;  // times the sign, so rising
    double sign_ = 1;
};

// A box of cells so small that the map is flat within it.
struct Block {
    int i = 0;
    int j = 0;
    int nx = 1;
    int ny = 1;
    sphere::Quad quad;

    sphere::Quad cell(int di, int dj) const {
        const auto corner = [&](double x, double y) {
            return normalised(mix(mix(quad[0], quad[1], x / nx), mix(quad[3], quad[2], x / nx), y / ny));
        };
        return {corner(di, dj), corner(di + 1, dj), corner(di + 1, dj + 1), corner(di, dj + 1)};
    }
};

// The narrowest box around the places, which lie no more than a few degrees apart.
GeoBox boxAround(std::vector<LonLat> places, bool allLongitudes) {
    for (LonLat& place : places) {  // PROJ gives 5e-19 for 0
        place = {std::round(place.lon * 1e10) / 1e10, std::round(place.lat * 1e10) / 1e10};
    }
    const auto [south, north] = std::ranges::minmax(places, {}, &LonLat::lat);
    std::ranges::sort(places, {}, &LonLat::lon);
    double west = places.front().lon;
    double gap = west + 360 - places.back().lon;
    for (size_t k = 1; k < places.size(); ++k) {
        if (places[k].lon - places[k - 1].lon <= gap) continue;
        gap = places[k].lon - places[k - 1].lon;
        west = places[k].lon;
    }
    return boxFrom(west, allLongitudes || gap < 5 ? 360 : 360 - gap, south.lat, north.lat);
}

class ProjectedGrid final : public Grid {
public:
    ProjectedGrid(std::unique_ptr<const Projection> projection, ProjectedAxes axes)
        : projection_(std::move(projection)), axes_(std::move(axes)), x_(axes_.x, "x"), y_(axes_.y, "y") {}

    GridDescription description() const override { return {.projected = axes_}; }

    Kind kind() const override { return Kind::Projected; }
    int nx() const override { return x_.size(); }
    int ny() const override { return y_.size(); }
    bool wraps() const override { return std::abs(projection_->period() / x_.meanStep() - nx()) < 0.5; }

    LonLat position(GridPoint point) const override {
        const auto place = projection_->toPlace({x_.coordinateAt(point.i), y_.coordinateAt(point.j)});
        return place.value_or(LonLat{nan, nan});
    }

    std::optional<GridPoint> locate(LonLat place) const override {
        auto point = projection_->toMap(place);
        if (!point) return std::nullopt;
        if (const double period = projection_->period(); period > 0) {
            point->x = x_.middle() + std::remainder(point->x - x_.middle(), period);
        }
        const double i = x_.indexOf(point->x);
        const double j = y_.indexOf(point->y);
        const auto within = [](double index, int count) {
            return std::abs(index - (count - 1) / 2.0) <= count / 2.0 + 1e-6;
        };
        if (!(wraps() || within(i, nx())) || !within(j, ny()) || !projection_->shows(place, *point)) {
            return std::nullopt;
        }
        return GridPoint{std::clamp(i, -0.5, nx() - 0.5), std::clamp(j, -0.5, ny() - 0.5)};
    }

    std::optional<size_t> cellAt(LonLat place) const override {
        const auto point = locate(place);
        if (!point) return std::nullopt;
        const auto nearest = [](double index, int count) {
            return std::clamp<long>(std::lround(index), 0, count - 1);
        };
        return nearest(point->j, ny()) * nx() + nearest(point->i, nx());
    }

    GeoBox extent() const override {
        return extent_.get([this] {
            std::vector<LonLat> places = outline();
            if (places.empty()) throw Error("none of its cells lies on the Earth", "check its projection");
            bool aroundPole = false;
            for (const double lat : {-90, 90}) {
                const auto pole = locate({places[0].lon, lat});
                if (!pole) continue;
                places.push_back({places[0].lon, lat});
                aroundPole |=
                    pole->i > -0.49 && pole->i < nx() - 0.51 && pole->j > -0.49 && pole->j < ny() - 0.51;
            }
            return boxAround(std::move(places), aroundPole);
        });
    }

    std::span<const double> cellAreasM2() const override {
        return areasM2_.get([this] {
            std::vector<double> areas(cellCount());
            forBlocks([&](const Block& block) {
                const double lat = sphere::toLonLat(block.quad[0] + block.quad[2]).lat;
                const double areaM2 =
                    sphere::area(block.quad) * earthRadiusM * earthRadiusM * projection_->areaFactor(lat);
                const auto share = [](const Axis& axis, int first, int count, int k) {
                    return (axis.coordinateAt(first + k + 0.5) - axis.coordinateAt(first + k - 0.5)) /
                           (axis.coordinateAt(first + count - 0.5) - axis.coordinateAt(first - 0.5));
                };
                std::array<double, widestBlock> columns;
                for (int di = 0; di < block.nx; ++di) columns[di] = share(x_, block.i, block.nx, di);
                for (int dj = 0; dj < block.ny; ++dj) {
                    const double row = areaM2 * share(y_, block.j, block.ny, dj);
                    for (int di = 0; di < block.nx; ++di) areas[cellOf(block, di, dj)] = row * columns[di];
                }
            });
            return areas;
        });
    }

    std::vector<double> coveredFractions(const Shape& shape) const override {
        std::vector<double> fractions(cellCount(), shape.isEverywhere() ? 1 : 0);
        if (shape.isEverywhere()) return fractions;
        forBlocks([&](const Block& block) {
            const double whole = shape.shareOf(block.quad);
            const bool cut = whole < 1 && block.nx * block.ny > 1;
            for (int dj = 0; dj < block.ny && whole > 0; ++dj) {
                for (int di = 0; di < block.nx; ++di) {
                    fractions[cellOf(block, di, dj)] = cut ? shape.shareOf(block.cell(di, dj)) : whole;
                }
            }
        });
        return fractions;
    }

private:
    static constexpr int widestBlock = 256;

    size_t cellOf(const Block& block, int di, int dj) const {
        return static_cast<size_t>(block.j + dj) * nx() + block.i + di;
    }

    // Visits the cells that lie wholly on the Earth, on all cores. A satellite tile has 100 million, which
    // are too many to project one by one. Over 2 km even Mercator's scale changes by well under a thousandth.
    template <class Visit>
    void forBlocks(const Visit& visit) const {
        const double cellM = std::max(x_.meanStep(), y_.meanStep()) * projection_->metresPerUnit();
        const int side = std::clamp<double>(2000 / cellM, 1, widestBlock);
        const int rows = std::max(side, 32 / side * side);
        parallelFor(ny(), rows,
                    [&](int begin, int end) { visitBlocks({0, begin, nx(), end - begin}, side, visit); });
    }

    template <class Visit>
    void visitBlocks(const Block& range, int side, const Visit& visit) const {
        const auto cornersAbove = [&](int j) {
            std::vector<sphere::Vector> corners;
            for (int di = 0; di < range.nx + side; di += side) {
                corners.push_back(
                    sphere::toVector(position({range.i + std::min(di, range.nx) - 0.5, j - 0.5})));
            }
            return corners;
        };
        std::vector<sphere::Vector> below = cornersAbove(range.j);
        for (int dj = 0; dj < range.ny; dj += side) {
            const int rows = std::min(side, range.ny - dj);
            const auto above = std::exchange(below, cornersAbove(range.j + dj + rows));
            for (int k = 0; k + 1 < above.size(); ++k) {
                const Block block{range.i + k * side,
                                  range.j + dj,
                                  std::min(side, range.nx - k * side),
                                  rows,
                                  {above[k], above[k + 1], below[k + 1], below[k]}};
                const int off = std::ranges::count_if(block.quad, [](auto v) { return std::isnan(v.x); });
                if (off == 0) visit(block);
                if (off > 0 && off < 4 && side > 1) visitBlocks(block, 1, visit);
            }
        }
    }

    // Places on a lattice over the grid, and where its rows leave the Earth.
    std::vector<LonLat> outline() const {
        constexpr int steps = 96;
        std::vector<LonLat> places;
        for (int row = 0; row <= steps; ++row) {
            const double j = static_cast<double>(ny()) * row / steps - 0.5;
            const auto onEarth = [&](double i) {
                const LonLat place = position({i, j});
                if (!std::isnan(place.lon)) places.push_back(place);
                return !std::isnan(place.lon);
            };
            const double step = static_cast<double>(nx()) / steps;
            bool wasOn = onEarth(-0.5);
            for (int column = 1; column <= steps; ++column) {
                double right = column * step - 0.5;
                double left = right - step;
                const bool on = onEarth(right);
                for (int halving = 0; halving < 16 && on != wasOn; ++halving) {
                    const double middle = (left + right) / 2;
                    (onEarth(middle) == on ? right : left) = middle;
                }
                wasOn = on;
            }
        }
        return places;
    }

    std::unique_ptr<const Projection> projection_;
    ProjectedAxes axes_;
    Axis x_;
    Axis y_;
    Lazy<GeoBox> extent_;
    Lazy<std::vector<double>> areasM2_;
};

}  // namespace

PlacedGrid makeProjectedGrid(const ProjectedAxes& axes) {
    PlacedGrid placed;
    auto projection = std::make_unique<const Projection>(axes.mapping, axes.units, placed.assumptions);
    ProjectedAxes own = axes;
    std::vector<double>& x = own.x;
    if (const double period = projection->period(); period > 0 && x.size() > 2) {
        // A rotated longitude may jump by a turn, and a global grid may repeat its first column.
        for (size_t k = 1; k < x.size(); ++k) {
            if (std::abs(x[k] - x[k - 1]) > period / 2)
                x[k] = x[k - 1] + std::remainder(x[k] - x[k - 1], period);
        }
        while (x.size() > 2 && std::abs(x.back() - x[0]) > period - 0.25 * std::abs(x[1] - x[0]))
            x.pop_back();
        if (const size_t repeats = axes.x.size() - x.size(); repeats > 0) {
            placed.assumptions.push_back("Left out " + counted(repeats, "column") + " repeated at the seam.");
        }
    }
    placed.grid = std::make_shared<ProjectedGrid>(std::move(projection), std::move(own));
    placed.grid->extent();  // throws now, rather than in the middle of a picture
    return placed;
}

}  // namespace fluxscope
