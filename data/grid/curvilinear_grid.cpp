// A grid that gives the longitude and latitude of every cell.
#include <algorithm>
#include <set>

#include "data/core/error.h"
#include "data/core/lazy.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/grid/grid_description.h"
#include "data/grid/mesh_locator.h"
#include "data/grid/shape.h"

namespace fluxscope {
namespace {

using sphere::Vector;

// Our mesh has a node at each centre, and a ring of nodes on the outline, half a cell further out.
double toMeshIndex(double index, int count) {
    if (index < 0) return 1 + 2 * index;
    return index > count - 1 ? count + 2 * (index - (count - 1)) : index + 1;
}

double fromMeshIndex(double index, int count) {
    if (index < 1) return (index - 1) / 2;
    return index > count ? count - 1 + (index - count) / 2 : index - 1;
}

Mesh centresOf(const GridCoordinates& coordinates) {
    Mesh centres{coordinates.nx, coordinates.ny};
    centres.nodes.reserve(coordinates.lon.size());
    for (size_t k = 0; k < coordinates.lon.size(); ++k) {
        centres.nodes.push_back(sphere::toVector({coordinates.lon[k], coordinates.lat[k]}));
    }
    return centres;
}

bool isKnown(const Vector& node) { return !std::isnan(node.x); }

// Some models write one placeholder position for all the cells of a block of land.
void removePlaceholders(Mesh& centres) {
    for (int j = 0; j + 1 < centres.rows; ++j) {
        for (int i = 0; i + 1 < centres.columns; ++i) {
            const Vector at = centres.node(i, j);
            if (!(length(centres.node(i + 1, j) - at) + length(centres.node(i, j + 1) - at) == 0)) continue;
            std::ranges::replace_if(
                centres.nodes, [&](const Vector& node) { return length(node - at) == 0; },
                Vector{NAN, NAN, NAN});
        }
    }
}

// Continues the rows, and then the columns, one cell into each hole, so that the cells around it have
// corners.
void lineHoles(Mesh& centres) {
    for (const bool alongRows : {true, false}) {
        const Mesh known = centres;
        for (size_t n = 0; n < known.nodes.size(); ++n) {
            if (isKnown(known.nodes[n])) continue;
            const auto away = [&](int steps) {
                const int i = static_cast<int>(n % known.columns) + (alongRows ? steps : 0);
                const int j = static_cast<int>(n / known.columns) + (alongRows ? 0 : steps);
                return i >= 0 && j >= 0 && i < known.columns && j < known.rows ? known.node(i, j)
                                                                               : known.nodes[n];
            };
            for (const Vector guess :
                 {mix(away(-2), away(-1), 2), mix(away(2), away(1), 2), mix(away(-1), away(1), 0.5)}) {
                if (isKnown(guess)) centres.nodes[n] = guess;
            }
        }
    }
}

// Whether, in nearly all rows, column b is within `cells` of column a.
bool columnsMeet(const Mesh& centres, int a, int b, double cells) {
    int meeting = 0;
    int known = 0;
    for (int j = 0; j < centres.rows; ++j) {
        const double spacing = std::max(length(centres.node(a + 1, j) - centres.node(a, j)),
                                        length(centres.node(b, j) - centres.node(b - 1, j)));
        const double apart = length(centres.node(a, j) - centres.node(b, j));
        meeting += apart <= cells * spacing ? 1 : 0;
        known += std::isnan(apart + spacing) ? 0 : 1;
    }
    return meeting > 0 && meeting >= 0.9 * known;
}

// The file's columns that the grid keeps.
struct Columns {
    int first = 0;
    int count = 0;
    bool wrap = false;
};

Columns distinctColumns(const Mesh& centres) {
    const int nx = centres.columns;
    for (int repeats = 1; repeats <= std::min(8, nx - 4); ++repeats) {
        // A halo is split between the two ends, and may hold no data.
        if (columnsMeet(centres, 0, nx - repeats, 0.05)) return {repeats / 2, nx - repeats, true};
    }
    return {0, nx, nx >= 4 && columnsMeet(centres, 0, nx - 1, 1.5)};
}

Mesh withOutline(const Mesh& centres, Columns kept) {
    Mesh mesh{kept.count + 2, centres.rows + 2};
    mesh.nodes.resize(static_cast<size_t>(mesh.columns) * mesh.rows);
    const auto at = [&](int i, int j) -> Vector& {
        return mesh.nodes[static_cast<size_t>(j) * mesh.columns + i];
    };
    const int nx = kept.count;
    const int ny = centres.rows;
    for (int j = 1; j <= ny; ++j) {
        std::copy_n(&centres.node(kept.first, j - 1), nx, &at(1, j));
        at(0, j) = kept.wrap ? mix(at(1, j), at(nx, j), 0.5) : mix(at(1, j), at(2, j), -0.5);
        at(nx + 1, j) = kept.wrap ? at(0, j) : mix(at(nx, j), at(nx - 1, j), -0.5);
    }
    for (int i = 0; i < mesh.columns; ++i) {
        at(i, 0) = mix(at(i, 1), at(i, 2), -0.5);
        at(i, ny + 1) = mix(at(i, ny), at(i, ny - 1), -0.5);
    }
    return mesh;
}

// The cells of the last rows that repeat earlier ones, as along the northern fold of a tripolar grid.
std::vector<size_t> foldedCells(const Mesh& centres, Columns kept) {
    std::vector<size_t> folded;
    std::set<std::array<double, 3>> seen;
    for (int j = std::max(centres.rows - 3, 0); j < centres.rows && kept.wrap; ++j) {
        for (int i = 0; i < kept.count; ++i) {
            const Vector v = centres.node(kept.first + i, j) * 1e6;  // to 6 m
            const bool atPole = std::hypot(v.x, v.y) < 1;
            if (!isKnown(v)) continue;
            if (!seen.insert({std::round(v.x), std::round(v.y), std::round(v.z)}).second && !atPole) {
                folded.push_back(static_cast<size_t>(j) * kept.count + i);
            }
        }
    }
    return folded;
}

class CurvilinearGrid final : public Grid {
public:
    CurvilinearGrid(const GridCoordinates& file, const Mesh& centres, const Mesh& lined, Columns kept,
                    std::vector<size_t> folded)
        : mesh_(withOutline(lined, kept)),
          kept_(kept),
          fileNx_(file.nx),
          folded_(std::move(folded)),
          lonBounds_(file.lonBounds),
          latBounds_(file.latBounds),
          fileAreasM2_(file.areasM2) {
        if (std::ranges::all_of(centres.nodes, isKnown)) return;
        std::vector<bool> holes(cellCount());
        for (int j = 0; j < ny(); ++j) {
            for (int i = 0; i < nx(); ++i)
                holes[j * nx() + i] = !isKnown(centres.node(kept.first + i, j)) ||
                                      std::isnan(sphere::area(midwayCorners(i, j)));
        }
        holes_ = std::make_shared<const std::vector<bool>>(std::move(holes));
    }

    const std::shared_ptr<const std::vector<bool>>& holes() const { return holes_; }

    Kind kind() const override { return Kind::Curvilinear; }
    int nx() const override { return mesh_.columns - 2; }
    int ny() const override { return mesh_.rows - 2; }
    bool wraps() const override { return kept_.wrap; }
    GeoBox extent() const override { return locator().extent(); }

    LonLat position(GridPoint point) const override { return sphere::toLonLat(vectorAt(point)); }

    std::optional<GridPoint> locate(LonLat place) const override {
        const auto inGrid = [this](GridPoint at) {
            return GridPoint{fromMeshIndex(at.i, nx()), fromMeshIndex(at.j, ny())};
        };
        const auto found =
            locator().locate(place, [&](GridPoint at) { return !isHole(nearestCell(inGrid(at))); });
        return found ? std::optional(inGrid(*found)) : std::nullopt;
    }

    std::optional<size_t> cellAt(LonLat place) const override {
        const auto point = locate(place);
        return point ? std::optional(nearestCell(*point)) : std::nullopt;
    }

    std::span<const double> cellAreasM2() const override {
        return areasM2_.get([this] {
            std::vector<double> areas = forCells([this](int i, int j) {
                const double own = fileAreasM2_.empty() ? 0 : fileAreasM2_[fileCell(i, j)];
                return own > 0 ? own : earthRadiusM * earthRadiusM * sphere::area(corners(i, j));
            });
            for (const size_t cell : folded_) areas[cell] = 0;
            return areas;
        });
    }

    std::vector<double> coveredFractions(const Shape& shape) const override {
        return forCells([&](int i, int j) { return shape.shareOf(corners(i, j)); });
    }

    GridDescription description() const override {
        GridCoordinates cells = {nx(), ny()};
        for (int j = 0; j < ny(); ++j) {
            for (int i = 0; i < nx(); ++i) {
                const LonLat centre = isHole(j * nx() + i) ? LonLat{NAN, NAN} : position({1.0 * i, 1.0 * j});
                cells.lon.push_back(centre.lon);
                cells.lat.push_back(centre.lat);
                for (const Vector& corner : corners(i, j)) {
                    cells.lonBounds.push_back(sphere::toLonLat(corner).lon);
                    cells.latBounds.push_back(sphere::toLonLat(corner).lat);
                }
            }
        }
        if (!fileAreasM2_.empty()) cells.areasM2.assign(cellAreasM2().begin(), cellAreasM2().end());
        return {cells};
    }

private:
    bool isHole(size_t cell) const { return holes_ && (*holes_)[cell]; }

    size_t nearestCell(GridPoint point) const {
        return static_cast<size_t>(stencilAlong(point.j, ny(), false).cell) * nx() +
               stencilAlong(point.i, nx(), false).cell;
    }

    const MeshLocator& locator() const {
        return locator_.get([this] { return MeshLocator(mesh_); });
    }

    size_t fileCell(int i, int j) const { return static_cast<size_t>(j) * fileNx_ + kept_.first + i; }

    Vector vectorAt(GridPoint point) const {
        if (wraps()) point.i -= nx() * std::floor((point.i + 0.5) / nx());
        const double x = toMeshIndex(point.i, nx());
        const double y = toMeshIndex(point.j, ny());
        const int i = x > 0 ? std::min<double>(x, nx()) : 0;
        const int j = y > 0 ? std::min<double>(y, ny()) : 0;
        return mix(mix(mesh_.node(i, j), mesh_.node(i + 1, j), x - i),
                   mix(mesh_.node(i, j + 1), mesh_.node(i + 1, j + 1), x - i), y - j);
    }

    sphere::Quad midwayCorners(int i, int j) const {
        const auto corner = [&](double di, double dj) { return normalised(vectorAt({i + di, j + dj})); };
        return {corner(-0.5, -0.5), corner(0.5, -0.5), corner(0.5, 0.5), corner(-0.5, 0.5)};
    }

    sphere::Quad corners(int i, int j) const {
        if (lonBounds_.empty()) return midwayCorners(i, j);
        sphere::Quad quad;
        const size_t first = 4 * fileCell(i, j);
        for (size_t k = 0; k < 4; ++k)
            quad[k] = sphere::toVector({lonBounds_[first + k], latBounds_[first + k]});
        if (!(sphere::area(quad) > 0)) return midwayCorners(i, j);
        // Some files list the corners row by row, not around the cell, and the sides then cross.
        const sphere::Quad untwisted{quad[0], quad[1], quad[3], quad[2]};
        return sphere::area(untwisted) > 2 * sphere::area(quad) ? untwisted : quad;
    }

    template <class OfCell>
    std::vector<double> forCells(const OfCell& ofCell) const {
        std::vector<double> values(cellCount());
        parallelEach(ny(), [&](size_t j) {
            for (int i = 0; i < nx(); ++i) values[j * nx() + i] = isHole(j * nx() + i) ? 0 : ofCell(i, j);
        });
        return values;
    }

    Mesh mesh_;
    Columns kept_;
    int fileNx_;
    std::vector<size_t> folded_;
    std::vector<double> lonBounds_;
    std::vector<double> latBounds_;
    std::vector<double> fileAreasM2_;
    std::shared_ptr<const std::vector<bool>> holes_;
    Lazy<MeshLocator> locator_;
    Lazy<std::vector<double>> areasM2_;
};

}  // namespace

PlacedGrid makeCurvilinearGrid(const GridCoordinates& coordinates) {
    if (coordinates.nx < 2 || coordinates.ny < 2) throw Error("its cells lie along a line, not on a grid");
    Mesh centres = centresOf(coordinates);
    removePlaceholders(centres);
    Mesh lined = centres;
    if (!std::ranges::all_of(centres.nodes, isKnown)) lineHoles(lined);
    const Columns kept = distinctColumns(centres);
    const std::vector<size_t> folded = foldedCells(centres, kept);

    const auto grid = std::make_shared<CurvilinearGrid>(coordinates, centres, lined, kept, folded);
    PlacedGrid placed{grid, kept.first, {}, grid->holes()};
    if (placed.holes) {
        const size_t holes = std::ranges::count(*placed.holes, true);
        if (holes == grid->cellCount())
            throw Error("its cells have no positions, or one and the same position");
        placed.assumptions.push_back("Left out " + counted(holes, "cell") + " with no position.");
    }
    if (kept.count < coordinates.nx) {
        placed.assumptions.push_back("Left out " + counted(coordinates.nx - kept.count, "column") +
                                     " repeated at the seam.");
    }
    if (!folded.empty()) {
        placed.assumptions.push_back("Gave no area to " + counted(folded.size(), "cell") +
                                     " repeated along the fold.");
    }
    if (coordinates.lonBounds.empty() && coordinates.areasM2.empty()) {
        placed.assumptions.emplace_back("Cells have no bounds: their corners lie midway between centres.");
    }
    return placed;
}

}  // namespace fluxscope
