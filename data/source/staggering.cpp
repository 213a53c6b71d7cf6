#include "data/source/staggering.h"

#include <algorithm>
#include <cmath>

#include "data/field/derived.h"
#include "data/grid/make_grid.h"

namespace fluxscope {
namespace {

using GridPtr = std::shared_ptr<const Grid>;

using Offset = HalfCells;

// Nothing unless several places agree on it.
std::optional<Offset> offsetOf(const Grid& grid, const Grid& in) {
    if (std::abs(grid.nx() - in.nx()) > 2 || std::abs(grid.ny() - in.ny()) > 2 ||
        grid.kind() == Grid::Kind::Triangular)
        return {};
    std::optional<Offset> offset;
    for (const double across : {0.3, 0.5, 0.7}) {
        for (const double up : {0.3, 0.5, 0.7}) {
            const GridPoint own = {std::floor(across * grid.nx()), std::floor(up * grid.ny())};
            const std::optional<GridPoint> other = in.locate(grid.position(own));
            if (!other) continue;
            const double di = 2 * (in.wraps() ? std::remainder(other->i - own.i, in.nx()) : other->i - own.i);
            const double dj = 2 * (other->j - own.j);
            const Offset found = {static_cast<int>(std::lround(di)), static_cast<int>(std::lround(dj))};
            if (std::hypot(di - found.di, dj - found.dj) > 0.4 || found != offset.value_or(found)) return {};
            offset = found;
        }
    }
    return offset;
}

// The rows of u and the columns of v.
GridPtr centresBetween(const Grid& u, const Grid& v, Offset vInU) {
    GridCoordinates centres = {v.nx(), u.ny()};
    const bool isRectilinear = u.kind() == Grid::Kind::Rectilinear;
    for (int j = 0; j < centres.ny; ++j) {
        for (int i = 0; i < centres.nx; ++i) {
            const LonLat place = u.position({i + vInU.di / 2.0, 1.0 * j});
            if (!isRectilinear || j == 0) centres.lon.push_back(place.lon);
            if (!isRectilinear || i == 0) centres.lat.push_back(place.lat);
        }
    }
    return (isRectilinear ? makeRectilinearGrid : makeCurvilinearGrid)(centres).grid;
}

// The one or two indices around a half index, kept within the axis.
std::array<int, 2> facesAt(int index, int halves, int count, bool wraps) {
    const auto within = [&](double face) {
        return wraps ? (static_cast<int>(face) + count) % count
                     : std::clamp(static_cast<int>(face), 0, count - 1);
    };
    return {within(std::floor(index + halves / 2.0)), within(std::ceil(index + halves / 2.0))};
}

FieldPtr atCentres(const FieldPtr& faces, const GridPtr& centres, Offset offset) {
    FieldInfo info = faces->info();
    info.grid = centres;
    return derivedField(info, [faces, offset](const Box& box, std::span<float> values) {
        const Grid& grid = *faces->info().grid;
        const int firstRow = facesAt(box.j.first, offset.dj, grid.ny(), false)[0];
        const int rows =
            facesAt(box.j.first + box.j.count - 1, offset.dj, grid.ny(), false)[1] - firstRow + 1;
        const Box around = {box.step, box.level, {firstRow, rows}, {0, grid.nx()}};
        std::vector<float> stored(around.size());
        faces->read(around, stored);
        float* out = values.data();
        for (size_t row = 0; row * box.i.count < values.size(); ++row) {
            const auto [low, high] =
                facesAt(box.j.first + static_cast<int>(row % box.j.count), offset.dj, grid.ny(), false);
            const auto rowOf = [&](int j) {
                return &stored[(row / box.j.count * rows + j - firstRow) * grid.nx()];
            };
            for (int i = box.i.first; i < box.i.first + box.i.count; ++i) {
                const auto [left, right] = facesAt(i, offset.di, grid.nx(), grid.wraps());
                const float a = rowOf(low)[left];
                const float b = rowOf(high)[right];
                *out++ = (std::isnan(a) ? b : std::isnan(b) ? a : a + b) / 2;
            }
        }
    });
}

}  // namespace

std::optional<Staggering> staggeringOf(const Grid& u, const Grid& v, std::span<const GridPtr> others) {
    const std::optional<Offset> vInU = offsetOf(v, u);
    if (!vInU || vInU->di % 2 == 0 || vInU->dj % 2 == 0) return {};
    const auto around = [&](const GridPtr& centres) -> std::optional<Staggering> {
        const std::optional<Offset> inU = offsetOf(*centres, u);
        const std::optional<Offset> inV = offsetOf(*centres, v);
        if (!inU || !inV || !inU->isAlongI() || !inV->isAlongJ()) return {};
        return Staggering{centres, {*inU, *inV}};
    };
    for (const GridPtr& centres : others) {
        if (auto staggering = around(centres)) return staggering;
    }
    return around(centresBetween(u, v, *vInU));
}

std::array<FieldPtr, 2> destaggered(const FieldPtr& u, const FieldPtr& v, std::span<const GridPtr> others) {
    if (offsetOf(*v->info().grid, *u->info().grid) == Offset()) return {u, atCentres(v, u->info().grid, {})};
    if (const auto found = staggeringOf(*u->info().grid, *v->info().grid, others))
        return {atCentres(u, found->centres, found->offsets[0]),
                atCentres(v, found->centres, found->offsets[1])};
    throw Error(u->info().name + " and " + v->info().name +
                    " lie neither on the same points nor on the faces of one grid",
                "bring them onto one grid first");
}

}  // namespace fluxscope
