#include "data/write/grid_cut.h"

#include <algorithm>

#include "data/grid/grid_description.h"
#include "data/grid/shape.h"

namespace fluxscope {
namespace {

// The shortest run of at least `least` indices that holds all that are used. On a ring it may pass the end.
IndexRange runAround(const std::vector<bool>& used, bool ring, int least) {
    const int count = used.size();
    std::vector<int> indices;
    for (int k = 0; k < count; ++k) {
        if (used[k]) indices.push_back(k);
    }
    IndexRange run{indices.front(), indices.back() - indices.front() + 1};
    for (size_t k = 1; k < indices.size() && ring; ++k) {
        const int around = indices[k - 1] + count - indices[k] + 1;
        if (around < run.count) run = {indices[k], around};
    }
    if (run.count < least) run = {std::min(run.first, count - least), least};
    return run;
}

std::vector<int> indicesOf(IndexRange run, int count) {
    std::vector<int> indices(run.count);
    for (int k = 0; k < run.count; ++k) indices[k] = (run.first + k) % count;
    return indices;
}

// From an array with the same number of values to each of `count` cells.
std::vector<double> picked(const std::vector<double>& values, size_t count, const auto& cells) {
    const size_t each = values.size() / count;
    std::vector<double> result;
    for (const size_t cell : cells)
        result.insert(result.end(), values.begin() + cell * each, values.begin() + (cell + 1) * each);
    return result;
}

// Past the seam of a ring, coordinates go on rather than start again.
void continuePastSeam(std::vector<double>& values, const std::vector<int>& columns, double turn) {
    const size_t each = values.size() / columns.size();
    for (size_t k = 0; k < values.size(); ++k) values[k] += columns[k / each] < columns[0] ? turn : 0;
}

PlacedGrid cutBox(const Grid& grid, const GridDescription& whole, const GridCut& cut) {
    const std::vector<int> rows = indicesOf(cut.rows, grid.ny());
    if (whole.projected) {
        ProjectedAxes axes = *whole.projected;
        const double turn = (axes.x.back() - axes.x.front()) * grid.nx() / (grid.nx() - 1);
        axes.x = picked(axes.x, grid.nx(), cut.columns);
        axes.y = picked(axes.y, grid.ny(), rows);
        continuePastSeam(axes.x, cut.columns, turn);
        return makeProjectedGrid(axes);
    }
    const GridCoordinates& all = whole.cells;
    std::vector<size_t> cells;
    for (const size_t j :
         grid.kind() == Grid::Kind::Curvilinear || !all.areasM2.empty() ? rows : std::vector<int>()) {
        for (const int i : cut.columns) cells.push_back(j * grid.nx() + i);
    }
    GridCoordinates part{.nx = static_cast<int>(cut.columns.size()),
                         .ny = cut.rows.count,
                         .areasM2 = picked(all.areasM2, grid.cellCount(), cells)};
    if (grid.kind() == Grid::Kind::Curvilinear) {
        for (const auto member : {&GridCoordinates::lon, &GridCoordinates::lat, &GridCoordinates::lonBounds,
                                  &GridCoordinates::latBounds}) {
            part.*member = picked(all.*member, grid.cellCount(), cells);
        }
        return makeCurvilinearGrid(part);
    }
    part.lat = picked(all.lat, grid.ny(), rows);
    part.latBounds = picked(all.latBounds, grid.ny(), rows);
    part.lon = picked(all.lon, grid.nx(), cut.columns);
    part.lonBounds = picked(all.lonBounds, grid.nx(), cut.columns);
    const double turn = all.lon.back() > all.lon.front() ? 360 : -360;
    continuePastSeam(part.lon, cut.columns, turn);
    continuePastSeam(part.lonBounds, cut.columns, turn);
    if (std::ranges::max(part.lon) > 360) {
        for (double& lon : part.lon) lon -= 360;
        for (double& lon : part.lonBounds) lon -= 360;
    }
    return makeRectilinearGrid(part);
}

void cutMesh(const MeshCoordinates& whole, const std::vector<double>& covered, GridCut& cut) {
    MeshCoordinates part{.onTriangles = whole.onTriangles};
    std::vector<int> numbers(whole.lon.size(), -1);
    for (int k = 0; k < whole.triangles.size(); ++k) {
        std::array<int, 3> triangle = whole.triangles[k];
        const auto isCovered = [&](int cell) { return covered[cell] > 0; };
        if (whole.onTriangles ? !isCovered(k) : std::ranges::none_of(triangle, isCovered)) continue;
        if (whole.onTriangles) cut.columns.push_back(k);
        for (int& node : triangle) {
            if (numbers[node] < 0) {
                numbers[node] = part.lon.size();
                part.lon.push_back(whole.lon[node]);
                part.lat.push_back(whole.lat[node]);
                if (!whole.onTriangles) cut.columns.push_back(node);
            }
            node = numbers[node];
        }
        part.triangles.push_back(triangle);
    }
    cut.grid = makeTriangularGrid(std::move(part)).grid;
}

std::shared_ptr<GridCut> cutCovered(const Grid& grid, std::vector<double> covered) {
    std::vector<bool> rows(grid.ny());
    std::vector<bool> columns(grid.nx());
    // Cells repeated along a fold have no area. Cut out of their ring, they would not be known for repeats.
    const auto areas =
        grid.kind() == Grid::Kind::Curvilinear ? grid.cellAreasM2() : std::span<const double>();
    for (size_t cell = 0; cell < covered.size(); ++cell) {
        if (!areas.empty() && areas[cell] == 0) covered[cell] = 0;
        if (covered[cell] > 0) rows[cell / grid.nx()] = columns[cell % grid.nx()] = true;
    }
    if (std::ranges::count(rows, true) == 0)
        throw Error("the region lies outside the grid", "see `fluxscope info` for the grid's extent");

    const auto cut = std::make_shared<GridCut>();
    const GridDescription whole = grid.description();
    if (whole.mesh) {
        cutMesh(*whole.mesh, covered, *cut);
    } else {
        // Only a rectilinear grid can take the size of a lone cell from its bounds.
        const int least = grid.kind() == Grid::Kind::Rectilinear ? 1 : 2;
        cut->rows = runAround(rows, false, least);
        cut->columns = indicesOf(runAround(columns, grid.wraps(), least), grid.nx());
        const PlacedGrid placed = cutBox(grid, whole, *cut);
        cut->grid = placed.grid;
        cut->columns.erase(cut->columns.begin(), cut->columns.begin() + placed.firstColumn);
        cut->columns.resize(placed.grid->nx());
    }
    for (const size_t j : indicesOf(cut->rows, grid.ny())) {
        for (const int i : cut->columns) cut->inside.push_back(covered[j * grid.nx() + i] > 0);
    }
    return cut;
}

}  // namespace

std::shared_ptr<const GridCut> cutAround(const Grid& grid, const Region& region) {
    if (grid.kind() != Grid::Kind::Rectilinear || !region.shape || region.shape->isEverywhere())
        return nullptr;
    const GridDescription whole = grid.description();
    std::vector<bool> rows(grid.ny()), columns(grid.nx());
    for (const Path& ring : region.shape->rings()) {
        const auto [west, east] = std::ranges::minmax(ring, {}, &LonLat::lon);
        const auto [south, north] = std::ranges::minmax(ring, {}, &LonLat::lat);
        for (size_t j = 0; j < rows.size(); ++j) {
            const auto [low, high] =
                std::minmax(whole.cells.latBounds[2 * j], whole.cells.latBounds[2 * j + 1]);
            if (high > south.lat && low < north.lat) rows[j] = true;
        }
        for (size_t i = 0; i < columns.size(); ++i) {
            const auto [low, high] =
                std::minmax(whole.cells.lonBounds[2 * i], whole.cells.lonBounds[2 * i + 1]);
            if (wrapLongitude(low, west.lon - (high - low)) < east.lon) columns[i] = true;
        }
    }
    const auto cut = std::make_shared<GridCut>();
    // Where it lies outside, any cell shows that.
    rows[0] = rows[0] || std::ranges::count(rows, true) == 0;
    columns[0] = columns[0] || std::ranges::count(columns, true) == 0;
    cut->rows = runAround(rows, false, 1);
    cut->columns = indicesOf(runAround(columns, grid.wraps(), 1), grid.nx());
    if (cut->rows.count * 2.0 * cut->columns.size() > grid.cellCount()) return nullptr;
    cut->grid = cutBox(grid, whole, *cut).grid;
    return cut;
}

std::shared_ptr<const GridCut> cutGrid(const Grid& grid, const Region& region) {
    const std::shared_ptr<const GridCut> around = cutAround(grid, region);
    const Grid& near = around ? *around->grid : grid;
    const std::shared_ptr<GridCut> cut = cutCovered(near, region.coveredFractions(near));
    if (!around) return cut;
    cut->rows.first += around->rows.first;
    for (int& column : cut->columns) column = around->columns[column];
    return cut;
}

}  // namespace fluxscope
