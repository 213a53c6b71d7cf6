#include "data/field/derived.h"

#include <algorithm>
#include <utility>

#include "data/core/lazy.h"
#include "data/core/memory.h"
#include "data/core/progress.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/field/recent_boxes.h"

namespace fluxscope {
namespace {

class DerivedField final : public Field {
public:
    DerivedField(FieldInfo info, ReadFunction read) : Field(std::move(info)), read_(std::move(read)) {}

    void read(const Box& box, std::span<float> values) const override {
        checkBox(info(), box, values.size());
        if (!values.empty()) read_(box, values);
    }

private:
    ReadFunction read_;
};

// With no weight where the centre is outside `from`.
std::vector<Stencil> stencilsOf(const Grid& from, const Grid& to) {
    std::vector<Stencil> stencils(to.cellCount());
    parallelFor(static_cast<int>(stencils.size()), 1024, [&](int begin, int end) {
        for (int cell = begin; cell < end; ++cell) {
            stencils[cell] = from.stencilAt(centreOf(to, cell)).value_or(Stencil());
        }
    });
    return stencils;
}

// Cuts blocks into runs whose middle cells lie in one tile of that length.
std::vector<IndexRange> runsWithin(int tileLength, IndexRange blocks, int cells, int stride) {
    std::vector<IndexRange> runs;
    for (int block = blocks.first, last = -1; block < blocks.first + blocks.count; ++block) {
        const int tile = middleCellOf(block, cells, stride) / tileLength;
        if (std::exchange(last, tile) != tile) runs.push_back({block, 0});
        ++runs.back().count;
    }
    return runs;
}

int nearestStep(const FieldInfo& field, const FieldInfo& like, int step) {
    if (field.stepCount() == 1 || !like.time) return 0;
    const std::vector<TimeStep>& steps = field.time->steps;
    const double instant = like.time->steps[step].instant;
    const auto after =
        std::ranges::lower_bound(steps.begin() + 1, steps.end() - 1, instant, {}, &TimeStep::instant);
    return static_cast<int>(after - steps.begin()) -
           (instant - after[-1].instant < after->instant - instant ? 1 : 0);
}

}  // namespace

FieldPtr cellwiseField(FieldInfo info, ReadFunction read) {
    return std::make_shared<DerivedField>(std::move(info), std::move(read));
}

FieldPtr derivedField(FieldInfo info, ReadFunction read) {
    info.hasQuickStrides = false;
    return cellwiseField(info, [grid = info.grid, block = info.block, read = std::move(read)](
                                   const Box& box, std::span<float> values) {
        readThinned(grid->nx(), grid->ny(), block, box, values, read);
    });
}

std::vector<FieldPtr> jointFields(const std::vector<FieldInfo>& infos, ReadFunction read) {
    if (infos.size() == 1) return {derivedField(infos[0], std::move(read))};
    const auto recent = std::make_shared<RecentBoxes>(std::move(read), infos.size(), 0);
    std::vector<FieldPtr> fields;
    fields.reserve(infos.size());
    for (const FieldInfo& info : infos)
        fields.push_back(derivedField(info, std::bind_front(&RecentBoxes::read, recent, fields.size())));
    return fields;
}

FieldPtr remembering(const FieldPtr& field) {
    const auto recent =
        std::make_shared<RecentBoxes>(std::bind_front(&Field::read, field), 1, memoryBudget() / 8);
    return cellwiseField(field->info(),
                         [recent](const Box& box, std::span<float> values) { recent->read(0, box, values); });
}

FieldPtr fieldInMemory(FieldInfo info, std::vector<float> values) {
    const size_t nx = info.grid->nx();
    const size_t ny = info.grid->ny();
    const size_t levels = info.levelCount();
    info.isRemote = false;
    info.block = {};
    return derivedField(std::move(info), [=, all = std::make_shared<const std::vector<float>>(
                                                 std::move(values))](const Box& box, std::span<float> to) {
        for (size_t row = 0; row * box.i.count < to.size(); ++row) {
            const size_t map = row / box.j.count;
            const size_t first =
                (box.step.first + map / box.level.count) * levels + box.level.first + map % box.level.count;
            std::copy_n(&(*all)[(first * ny + box.j.first + row % box.j.count) * nx + box.i.first],
                        box.i.count, &to[row * box.i.count]);
        }
    });
}

FieldPtr constantField(FieldInfo info, float value) {
    return cellwiseField(std::move(info),
                         [value](const Box&, std::span<float> values) { std::ranges::fill(values, value); });
}

FieldPtr describedAs(const FieldPtr& field, FieldInfo info) {
    return cellwiseField(std::move(info), std::bind_front(&Field::read, field));
}

FieldPtr rescaled(const FieldPtr& field, double factor, double offset, const std::string& units) {
    FieldInfo info = field->info();
    info.units = units;
    if (factor == 1 && offset == 0) return describedAs(field, info);
    return cellwiseField(info, [=](const Box& box, std::span<float> values) {
        field->read(box, values);
        for (float& value : values) value = static_cast<float>(value * factor + offset);
    });
}

FieldInfo infoLike(const FieldInfo& like, std::string name, std::string longName, std::string units) {
    return {.name = std::move(name),
            .longName = std::move(longName),
            .units = std::move(units),
            .grid = like.grid,
            .depth = like.depth,
            .time = like.time,
            .block = like.block,
            .isRemote = like.isRemote};
}

std::vector<float> valuesIn(const Field& field, const Box& box) {
    std::vector<float> values(box.size());
    field.read(box, values);
    return values;
}

Stack::Stack(std::span<const FieldPtr> fields, const Box& box)
    : values(std::make_unique_for_overwrite<float[]>(fields.size() * box.size())) {
    for (const FieldPtr& field : fields) {
        float* const first = &values[each.size() * box.size()];
        field->read(box, {first, box.size()});
        each.push_back(first);
    }
}

void readThinned(int nx, int ny, BlockShape block, const Box& box, std::span<float> values,
                 const ReadFunction& read) {
    if (box.stride == 1) return read(box, values);
    constexpr int tileValues = 1 << 20;
    const auto multipleOf = [](int unit, int about) { return std::max(about / unit, 1) * unit; };
    const int width = block.columns == 1 ? nx : multipleOf(block.columns, tileValues / block.rows);
    const int height = multipleOf(block.rows, tileValues / std::min(width, box.i.count * box.stride));
    const std::vector<IndexRange> rows = runsWithin(height, box.j, ny, box.stride);
    const std::vector<IndexRange> columns = runsWithin(width, box.i, nx, box.stride);
    const size_t tiles = rows.size() * columns.size();
    const auto readTile = [&](size_t k) {
        if (currentErrand.stop.stop_requested()) throw Cancelled();
        const int map = k / tiles;
        const IndexRange j = rows[k % tiles / columns.size()];
        const IndexRange i = columns[k % columns.size()];
        const auto cellsOf = [&](IndexRange blocks, int cells) {
            const int first = middleCellOf(blocks.first, cells, box.stride);
            return IndexRange{first,
                              middleCellOf(blocks.first + blocks.count - 1, cells, box.stride) - first + 1};
        };
        const Box tile = {{box.step.first + map / box.level.count, 1},
                          {box.level.first + map % box.level.count, 1},
                          cellsOf(j, ny),
                          cellsOf(i, nx)};
        const auto cells = std::make_unique_for_overwrite<float[]>(tile.size());
        read(tile, {cells.get(), tile.size()});
        for (int row = j.first; row < j.first + j.count; ++row) {
            const float* from =
                &cells[static_cast<size_t>(middleCellOf(row, ny, box.stride) - tile.j.first) * tile.i.count];
            float* to = &values[(static_cast<size_t>(map) * box.j.count + row - box.j.first) * box.i.count];
            for (int column = i.first; column < i.first + i.count; ++column)
                to[column - box.i.first] = from[middleCellOf(column, nx, box.stride) - tile.i.first];
        }
    };
    // One tile fills a link.
    const int count = tiles * box.step.count * box.level.count;
    currentErrand.waitsOnNetwork ? overlapEach(count, 2, readTile) : parallelEach(count, readTile);
}

FieldPtr onGrid(const FieldPtr& field, const std::shared_ptr<const Grid>& grid) {
    if (field->info().grid == grid) return field;
    FieldInfo info = field->info();
    info.grid = grid;
    info.block.rows = grid->ny();
    info.block.columns = grid->nx();
    return derivedField(info, [field, grid, lazy = std::make_shared<Lazy<std::vector<Stencil>>>()](
                                  const Box& box, std::span<float> values) {
        const FieldInfo& from = field->info();
        const std::vector<Stencil>& stencils = lazy->get([&] { return stencilsOf(*from.grid, *grid); });
        std::vector<float> map(from.grid->cellCount());
        float* out = values.data();
        for (int n = 0; n < box.step.count * box.level.count; ++n) {
            field->read(
                mapBox(from, box.step.first + n / box.level.count, box.level.first + n % box.level.count),
                map);
            for (size_t j = box.j.first; j < box.j.first + box.j.count; ++j) {
                for (int i = box.i.first; i < box.i.first + box.i.count; ++i)
                    *out++ = stencils[j * grid->nx() + i].of(map.data());
            }
        }
    });
}

FieldPtr broadcast(const FieldPtr& field, const FieldInfo& like) {
    return cellwiseField(like, [field, like](const Box& box, std::span<float> values) {
        const bool hasLevels = field->info().levelCount() > 1;
        const size_t perStep = values.size() / box.step.count;
        const size_t perMap = perStep / box.level.count;
        for (int n = 0, last = -1; n < box.step.count; ++n) {
            const int step = nearestStep(field->info(), like, box.step.first + n);
            float* const out = &values[n * perStep];
            if (std::exchange(last, step) == step) {
                std::copy_n(out - perStep, perStep, out);
                continue;
            }
            field->read({{step, 1}, hasLevels ? box.level : IndexRange(), box.j, box.i, box.stride},
                        {out, hasLevels ? perStep : perMap});
            for (int level = 1; level < box.level.count && !hasLevels; ++level)
                std::copy_n(out, perMap, out + level * perMap);
        }
    });
}

FieldPtr maskedBy(const FieldPtr& field, const FieldPtr& mask, std::function<bool(float)> keeps,
                  const std::string& assumption) {
    FieldInfo info = field->info();
    if (!assumption.empty()) info.assumptions.push_back(assumption);
    return cellwiseField(info, [field, fitted = broadcast(onGrid(mask, info.grid), info),
                                keeps = std::move(keeps)](const Box& box, std::span<float> values) {
        std::vector<float> flags(values.size());
        field->read(box, values);
        fitted->read(box, flags);
        for (size_t n = 0; n < values.size(); ++n) values[n] = keeps(flags[n]) ? values[n] : NAN;
    });
}

}  // namespace fluxscope
