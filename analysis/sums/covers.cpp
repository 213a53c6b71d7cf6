#include "analysis/sums/covers.h"

#include "data/core/memory.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/grid/shape.h"
#include "data/write/grid_cut.h"

namespace fluxscope {
namespace {

size_t offsetIn(const Box& box, int row, int column) {
    return static_cast<size_t>(row - box.j.first) * box.i.count + column - box.i.first;
}

}  // namespace

Covers::Covers(const FieldInfo& field, std::vector<Region> regions, std::span<const float> scale)
    : isWholeGrid_(regions.empty()) {
    if (regions.empty()) regions = {everywhere()};
    const Grid& grid = *field.grid;
    int west = grid.nx(), east = 0, south = grid.ny(), north = 0;
    for (const Region& region : regions) {
        if (currentErrand.stop.stop_requested()) throw Cancelled();
        const std::shared_ptr<const GridCut> cut = cutAround(grid, region);
        const Grid& near = cut ? *cut->grid : grid;
        // The budget is a quarter of the machine's memory, and a cell takes 16 bytes.
        if (4 * near.cellCount() > std::max(memoryBudget(), size_t{1} << 30))
            throw Error(field.name + " has " + numberText(near.cellCount(), 3) +
                            " cells here, whose areas do not fit in memory",
                        "give a smaller --region");
        const std::span<const double> areas = near.cellAreasM2();
        // The shares become areas, and move down over the cells that are left out.
        Cover cover = {region.name, region.shape, {}, region.coveredFractions(near)};
        std::vector<double>& values = cover.areasM2;
        size_t kept = 0;
        for (size_t cell = 0, row = 0, nx = near.nx(), ny = near.ny(); row < ny; ++row) {
            for (size_t column = 0; column < nx; ++column, ++cell) {
                if (!(values[cell] > 0)) continue;
                const int j = row + (cut ? cut->rows.first : 0), i = cut ? cut->columns[column] : column;
                if (cover.runs.empty() || cover.runs.back().row != j || cover.runs.back().columns.end() != i)
                    cover.runs.push_back({j, {i, 0}, kept});
                ++cover.runs.back().columns.count;
                const float factor = scale.empty() ? 1 : scale[static_cast<size_t>(j) * grid.nx() + i];
                values[kept++] = values[cell] * areas[cell] * (factor > 0 ? factor : 0);
            }
        }
        values.resize(kept);
        values.shrink_to_fit();
        for (const Run& run : cover.runs) {
            west = std::min(west, run.columns.first);
            east = std::max(east, run.columns.end());
            south = std::min(south, run.row);
            north = std::max(north, run.row + 1);
        }
        covers_.push_back(std::move(cover));
    }
    if (east == 0) {
        const GeoBox box = grid.extent();
        throw Error("the region lies outside the grid of " + field.name,
                    "choose one within " + join(std::array{numberText(box.west, 6), numberText(box.south, 6),
                                                           numberText(box.east, 6), numberText(box.north, 6)},
                                                ","));
    }
    bounds_ = {{}, {}, {south, north - south}, {west, east - west}};
}

CoversPtr Covers::of(const FieldInfo& field, const Arguments& arguments) {
    return std::make_shared<const Covers>(field, arguments.regions());
}

void Covers::add(const float* map, const Box& box, MapSums* sums, int8_t* seen) const {
    thread_local std::vector<int8_t> unused;
    unused.resize(std::max<size_t>(unused.size(), box.i.count));
    forRuns(box, [&](size_t region, int row, IndexRange columns, const double* areasM2) {
        const size_t first = offsetIn(box, row, columns.first);
        fluxscope::addRow({map + first, static_cast<size_t>(columns.count)}, areasM2,
                          seen ? seen + first : unused.data(), sums[region]);
    });
}

void Covers::add(const float* map, const Box& box, FineSums* sums) const {
    thread_local std::vector<int8_t> unused;
    unused.resize(std::max<size_t>(unused.size(), box.i.count));
    forRuns(box, [&](size_t region, int row, IndexRange columns, const double* areasM2) {
        MapSums own;
        fluxscope::addRow({map + offsetIn(box, row, columns.first), static_cast<size_t>(columns.count)},
                          areasM2, unused.data(), own);
        sums[region].add(own);
    });
}

Table Covers::table(std::vector<std::string> columns) const {
    if (!name(0).empty()) columns.insert(columns.begin(), "region");
    return {std::move(columns)};
}

void Covers::addRow(Table& table, size_t region, std::vector<Cell> cells) const {
    if (!name(0).empty()) cells.insert(cells.begin(), name(region));
    table.rows.push_back(std::move(cells));
}

std::vector<Path> Covers::outlines() const {
    std::vector<Path> paths;
    for (const Cover& cover : covers_) {
        if (!cover.shape || cover.name.empty() || cover.runs.empty()) continue;
        paths.insert(paths.end(), cover.shape->rings().begin(), cover.shape->rings().end());
    }
    return paths;
}

}  // namespace fluxscope
