#include "data/align/regridded.h"

#include <mutex>

#include "data/align/remap.h"
#include "data/core/memory.h"
#include "data/core/progress.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/field/halves.h"
#include "data/grid/grid_description.h"
#include "data/grid/node_grid.h"

namespace fluxscope {
namespace {

// The old cells that lie under a new one.
double cellsUnder(const Grid& from, const Grid& to) {
    if (!areBothRectilinear(from, to)) return std::pow(typicalCellSideM(to) / typicalCellSideM(from), 2);
    const LonLat old = stepOf(from), step = stepOf(to);
    return step.lon * step.lat / (old.lon * old.lat);
}

// Puts the runs end to end, map by map.
std::unique_ptr<float[]> valuesIn(const Field& field, Box box, const CellRuns& cells) {
    const size_t maps = static_cast<size_t>(box.step.count) * box.level.count,
                 perMap = cells.width * cells.height;
    auto values = std::make_unique_for_overwrite<float[]>(maps * perMap);
    std::vector<std::pair<Box, size_t>> reads;
    for (size_t top = 0; const IndexRange rows : cells.rows) {
        for (size_t left = 0; const IndexRange columns : cells.columns) {
            reads.emplace_back(Box{box.step, box.level, rows, columns}, top * cells.width + left);
            left += columns.count;
        }
        top += rows.count;
    }
    if (reads.empty()) return values;
    forEachRead(field.info(), reads.size(), reads[0].first, [&](int n) {
        const auto& [part, first] = reads[n];
        if (reads.size() == 1 || (maps == 1 && cells.columns.size() == 1))
            return field.read(part, {&values[first], part.size()});
        const std::vector<float> own = valuesIn(field, part);
        for (size_t row = 0; row < maps * part.j.count; ++row)
            std::copy_n(&own[row * part.i.count], part.i.count,
                        &values[first + row / part.j.count * perMap + row % part.j.count * cells.width]);
    });
    return values;
}

class Tiles {
public:
    Tiles(FieldPtr field, std::shared_ptr<const Grid> grid, const Regridding& how)
        : field_(std::move(field)), grid_(std::move(grid)), how_(how) {
        const Grid& from = *field_->info().grid;
        Regridding plain = how;
        if (how.method == Resampling::Lagrange) {
            polynomial_ = weigherOf(from, *grid_, how);
            plain.method = Resampling::Bilinear;
        }
        plain_ = weigherOf(from, *grid_, plain);
        // Where each cell has its own weights, they take more memory than its value.
        if (areBothRectilinear(from, *grid_)) return;
        const double weights = how.method == Resampling::Conservative ? 16 + cellsUnder(from, *grid_)
                               : how.method == Resampling::Lagrange   ? 4 + std::pow(how.order + 1, 2)
                                                                      : 4;
        mostCells_ = std::max<size_t>(0x1p20 / weights, 1);
    }

    void read(const Box& box, std::span<float> values) const { fill(box, box.j, box.i, values.data()); }

private:
    using Key = std::array<int, 4>;

    std::shared_ptr<const Remap> remapOf(IndexRange rows, IndexRange columns) const {
        const Key key = {rows.first, rows.count, columns.first, columns.count};
        if (const std::scoped_lock lock(mutex_); kept_.contains(key)) return kept_.at(key);
        const FieldInfo& info = field_->info();
        const auto remap =
            std::make_shared<Remap>(*info.grid, how_, columns.count, plain_(rows, columns),
                                    polynomial_ ? std::optional(polynomial_(rows, columns)) : std::nullopt);
        remap->narrow(info.block);
        const std::scoped_lock lock(mutex_);
        if (info.stepCount() * info.levelCount() > 1 && keptBytes_ < memoryBudget() / 8 &&
            kept_.emplace(key, remap).second)
            keptBytes_ += remap->bytes();
        return remap;
    }

    void fill(const Box& box, IndexRange rows, IndexRange columns, float* values) const {
        Progress{currentErrand.stop}.throwIfCancelled();
        const auto split = [&](bool byRows) {
            byRows = columns.count == 1 || (byRows && rows.count > 1);
            const std::array halves = halvesOf(byRows ? rows : columns);
            parallelEach(2, [&](int n) {
                fill(box, byRows ? halves[n] : rows, byRows ? columns : halves[n], values);
            });
        };
        const size_t count = static_cast<size_t>(rows.count) * columns.count,
                     maps = static_cast<size_t>(box.step.count) * box.level.count;
        if (count > mostCells_) return split(rows.count > columns.count);
        std::shared_ptr<const Remap> remap = remapOf(rows, columns);
        const size_t height = remap->cells().height, width = remap->cells().width;
        if (const BlockShape block = field_->info().block; count > 1 && maps * height * width > mostValues_) {
            remap.reset();
            // So that few blocks of the storage are cut.
            return split(block.columns == 1 || height * block.columns > width * block.rows);
        }
        const std::unique_ptr<float[]> old = valuesIn(*field_, box, remap->cells());
        float* const first = values + static_cast<size_t>(rows.first - box.j.first) * box.i.count +
                             columns.first - box.i.first;
        for (size_t map = 0; map < maps; ++map)
            remap->apply(old.get() + map * height * width, first + map * box.j.count * box.i.count,
                         box.i.count);
    }

    FieldPtr field_;
    std::shared_ptr<const Grid> grid_;
    Regridding how_;
    Weigher plain_;
    Weigher polynomial_;
    size_t mostCells_ = SIZE_MAX;
    size_t mostValues_ = std::clamp<size_t>(memoryBudget() / 64, 1 << 20, 12 << 20);
    mutable std::mutex mutex_;
    mutable std::map<Key, std::shared_ptr<const Remap>> kept_;
    mutable size_t keptBytes_ = 0;
};

// Between longitude-latitude grids the weights know only the areas within the bounds. So a field whose file
// states other areas is multiplied by their ratio, or for a `power` of -1 divided.
FieldPtr byStatedAreas(const FieldPtr& field, int power) {
    GridCoordinates cells = field->info().grid->description().cells;
    if (cells.areasM2.empty()) return field;
    const auto ratios = std::make_shared<std::vector<double>>(std::exchange(cells.areasM2, {}));
    const std::shared_ptr<const Grid> plain = makeRectilinearGrid(cells).grid;
    std::ranges::transform(*ratios, plain->cellAreasM2(), ratios->begin(),
                           [=](double stated, double own) { return std::pow(stated / own, power); });
    return derivedField(field->info(), [field, ratios, nx = static_cast<size_t>(cells.nx)](
                                           const Box& box, std::span<float> values) {
        field->read(box, values);
        for (size_t n = 0; n < values.size(); ++n)
            values[n] =
                static_cast<float>(values[n] * (*ratios)[(box.j.first + n / box.i.count % box.j.count) * nx +
                                                         box.i.first + n % box.i.count]);
    });
}

BlockShape blockOf(const FieldInfo& from, const Grid& to) {
    const double under = cellsUnder(*from.grid, to), side = std::sqrt(under);
    // Several of the storage's blocks each way, since those at the edge of a read are decoded for the next
    // one too. Those of a lone map are kept for it.
    const double blocks =
        from.stepCount() * from.levelCount() == 1 && from.block.rows < from.grid->ny() ? 1 : 4;
    const auto across = [&](int block, int most) {
        return static_cast<int>(std::clamp(std::ceil(blocks * block / side), 1.0, 1.0 * most));
    };
    const int mostRows = side < 0.5 ? std::max((4 << 20) / to.nx(), 1) : to.ny();
    const bool isMesh = from.grid->kind() == Grid::Kind::Triangular;
    return {from.block.steps,
            across(isMesh ? from.grid->nx()
                          : std::max(from.block.rows, areBothRectilinear(*from.grid, to) ? 1 : 64),
                   std::min(mostRows, to.ny())),
            across(from.block.columns, to.nx()),
            static_cast<float>(std::max(under, 1.0) * from.block.cellsRead)};
}

}  // namespace

FieldPtr regridded(const FieldPtr& field, const std::shared_ptr<const Grid>& grid, const Regridding& how) {
    FieldInfo info = field->info();
    const std::shared_ptr<const Grid> from = std::exchange(info.grid, grid);
    if (!overlap(from->extent(), grid->extent()))
        throw Error("the new grid lies outside that of " + info.name, "see `fluxscope info` for its extent");
    info.block = blockOf(field->info(), *grid);
    info.terrainLevels = 0;
    const bool scales = how.keepsTotals && areBothRectilinear(*from, *grid);
    const FieldPtr made = derivedField(
        info, std::bind_front(&Tiles::read, std::make_shared<const Tiles>(
                                                scales ? byStatedAreas(field, 1) : field, grid, how)));
    return scales ? byStatedAreas(made, -1) : made;
}

}  // namespace fluxscope
