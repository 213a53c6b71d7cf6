#include "data/grid/patches.h"

#include "data/field/halves.h"

namespace fluxscope {
namespace {

using sphere::Vector;

// Over a degree, a great circle leaves a parallel by a thousandth of one at most.
int piecesOf(const std::vector<double>& bounds) {
    double widest = 0;
    for (size_t k = 0; k < bounds.size(); k += 2)
        widest = std::max(widest, std::abs(bounds[k + 1] - bounds[k]));
    return std::max(static_cast<int>(std::ceil(widest - 0.01)), 1);
}

}  // namespace

Patches::Patches(const Grid& grid, bool isScaled)
    : grid_(grid), description_(grid.description()), isScaled_(isScaled) {
    if (grid.kind() == Grid::Kind::Rectilinear)
        pieces_ = {piecesOf(description_.cells.lonBounds), piecesOf(description_.cells.latBounds)};
    if (grid.kind() == Grid::Kind::Projected)
        pieces_.fill(piecesOf({0, typicalCellSideM(grid) / (earthRadiusM * radiansPerDegree)}));
    for (size_t n = 0; description_.mesh && n < description_.mesh->lon.size(); ++n)
        nodes_.push_back(sphere::toVector({description_.mesh->lon[n], description_.mesh->lat[n]}));
}

void Patches::quadsOf(int i, int j, std::vector<Patch>& patches) const {
    const GridCoordinates& cells = description_.cells;
    const size_t cell = static_cast<size_t>(j) * grid_.nx() + i;
    patches.clear();
    if (grid_.kind() == Grid::Kind::Curvilinear) {
        if (std::isnan(cells.lon[cell])) return;
        Patch& patch = patches.emplace_back(cell);
        for (size_t k = 0; k < 4; ++k)
            patch.corners[k] =
                sphere::toVector({cells.lonBounds[4 * cell + k], cells.latBounds[4 * cell + k]});
        return;
    }
    const auto corner = [&](int across, int down) {
        const double x = 1.0 * across / pieces_[0], y = 1.0 * down / pieces_[1];
        return sphere::toVector(
            description_.projected
                ? grid_.position({i - 0.5 + x, j - 0.5 + y})
                : LonLat{std::lerp(cells.lonBounds[2 * i], cells.lonBounds[2 * i + 1], x),
                         std::lerp(cells.latBounds[2 * j], cells.latBounds[2 * j + 1], y)});
    };
    for (int y = 0; y < pieces_[1]; ++y) {
        for (int x = 0; x < pieces_[0]; ++x)
            patches.push_back(
                {cell, {corner(x, y), corner(x + 1, y), corner(x + 1, y + 1), corner(x, y + 1)}});
    }
}

// A longitude-latitude grid may be too large to hold the areas of.
double Patches::areaOf(int i, int j) const {
    const GridCoordinates& cells = description_.cells;
    if (grid_.kind() != Grid::Kind::Rectilinear || !cells.areasM2.empty())
        return grid_.cellAreasM2()[static_cast<size_t>(j) * grid_.nx() + i] / (earthRadiusM * earthRadiusM);
    const auto sine = [&](int k) { return std::sin(cells.latBounds[k] * radiansPerDegree); };
    return std::abs((cells.lonBounds[2 * i + 1] - cells.lonBounds[2 * i]) * radiansPerDegree *
                    (sine(2 * j + 1) - sine(2 * j)));
}

void Patches::forThirds(const std::function<bool(const Patch&)>& isWanted, const Visit& visit) const {
    const MeshCoordinates& mesh = *description_.mesh;
    for (size_t n = 0; const std::array<int, 3>& triangle : mesh.triangles) {
        for (int k = 0; k < 3; ++k) {
            Patch patch = {mesh.onTriangles ? n : triangle[k],
                           sphere::thirdOf(nodes_[triangle[k]], nodes_[triangle[(k + 1) % 3]],
                                           nodes_[triangle[(k + 2) % 3]])};
            patch.area = isWanted(patch) ? sphere::area(patch.corners) : 0;
            if (patch.area > 0) visit(patch);
        }
        ++n;
    }
}

void Patches::forCells(IndexRange rows, IndexRange columns, const Visit& visit) const {
    if (description_.mesh)
        return forThirds(
            [&](const Patch& patch) { return patch.cell >= columns.first && patch.cell < columns.end(); },
            visit);
    std::vector<Patch> patches;
    for (int j = rows.first; j < rows.end(); ++j) {
        for (int i = columns.first; i < columns.end(); ++i) {
            quadsOf(i, j, patches);
            double whole = 0;
            for (Patch& patch : patches) whole += patch.area = sphere::area(patch.corners);
            if (!(whole > 0)) continue;
            const double scale = isScaled_ ? areaOf(i, j) / whole : 1;
            for (Patch& patch : patches) {
                patch.scale = scale;
                if (patch.area > 0) visit(patch);
            }
        }
    }
}

void Patches::descend(IndexRange rows, IndexRange columns, const sphere::Cap& cap, const Visit& visit) const {
    constexpr int side = 5, leafSide = 16;
    std::array<Vector, size_t{side} * side> samples;
    double gap = 0;
    for (int y = 0, k = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x, ++k) {
            samples[k] =
                sphere::toVector(grid_.position({columns.first - 0.5 + columns.count * x / (side - 1.0),
                                                 rows.first - 0.5 + rows.count * y / (side - 1.0)}));
            gap = std::max({gap, length(samples[k] - samples[x > 0 ? k - 1 : k]),
                            length(samples[k] - samples[y > 0 ? k - side : k])});
        }
    }
    sphere::Cap own = sphere::capAround(samples);
    own.chord += gap;
    if (sphere::areApart(own, cap)) return;
    if (std::max(rows.count, columns.count) <= leafSide) return forCells(rows, columns, visit);
    const bool isWide = columns.count > rows.count;
    for (const IndexRange half : halvesOf(isWide ? columns : rows))
        descend(isWide ? rows : half, isWide ? half : columns, cap, visit);
}

void Patches::forNear(const sphere::Cap& cap, const Visit& visit) const {
    if (!description_.mesh) return descend({0, grid_.ny()}, {0, grid_.nx()}, cap, visit);
    forThirds([&](const Patch& patch) { return !sphere::areApart(sphere::capAround(patch.corners), cap); },
              visit);
}

}  // namespace fluxscope
