#include "data/write/pack_chunks.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "data/chunks/codecs.h"
#include "data/device/parallel.h"
#include "data/write/coarsening.h"

namespace fluxscope {
namespace {

template <class Sample>
void putChunk(const PackFolder& folder, const std::string& path, const std::vector<size_t>& position,
              const std::vector<Sample>& samples) {
    std::string key = position.empty() ? path + "/0" : path;
    for (const size_t index : position) key += "/" + std::to_string(index);
    folder.put(key, shuffleAndCompress(Compression::Zstd, std::as_bytes(std::span(samples)), sizeof(Sample)));
}

// How the maps of an array are cut.
struct Tiling {
    size_t nx;
    size_t ny;
    size_t levels = 1;  // of one chunk
    size_t rows = 1;
    size_t columns;

    Tiling(const FieldInfo& info, const PackedArray& array)
        : nx((info.grid->nx() + array.factor - 1) / array.factor),
          ny((info.grid->ny() + array.factor - 1) / array.factor),
          columns(array.chunkShape.back()) {
        if (info.depth) levels = array.chunkShape[info.time ? 1 : 0];
        if (info.grid->kind() != Grid::Kind::Triangular) rows = array.chunkShape.end()[-2];
    }

    size_t across() const { return (nx + columns - 1) / columns; }
    size_t count() const { return across() * ((ny + rows - 1) / rows); }
    size_t cells() const { return rows * columns; }
    size_t firstRow(size_t tile) const { return tile / across() * rows; }
    size_t firstColumn(size_t tile) const { return tile % across() * columns; }
    size_t rowsIn(size_t tile) const { return std::min(rows, ny - firstRow(tile)); }
    size_t columnsIn(size_t tile) const { return std::min(columns, nx - firstColumn(tile)); }

    // From a tile's first cell in rows of `stride` values. What lies past the map's edge is left as it is.
    void copyRows(size_t tile, const float* from, size_t stride, float* to) const {
        for (size_t row = 0; row < rowsIn(tile); ++row)
            std::copy_n(from + row * stride, columnsIn(tile), to + row * columns);
    }
    void cut(size_t tile, const float* map, float* to) const {
        copyRows(tile, map + firstRow(tile) * nx + firstColumn(tile), nx, to);
    }
};

// Takes the levels of one step from the top, and writes each chunk when it has all of its own.
class LevelStack {
public:
    LevelStack(const PackFolder& folder, const OutputVariable& output, const PackedArray& array, size_t step)
        : folder_(folder),
          output_(output),
          array_(array),
          tiling_(output.field->info(), array),
          step_(step) {}

    void add(size_t level, std::span<const float> map) {
        if ((level + 1) % tiling_.levels != 0 && level + 1 < output_.field->info().levelCount()) {
            above_.insert(above_.end(), map.begin(), map.end());
            return;
        }
        parallelEach(tiling_.count(), [&](size_t tile) {
            std::vector<float> chunk(tiling_.levels * tiling_.cells(), NAN);
            const size_t last = level % tiling_.levels;
            for (size_t k = 0; k <= last; ++k)
                tiling_.cut(tile, k < last ? &above_[k * map.size()] : map.data(),
                            &chunk[k * tiling_.cells()]);
            putChunk(folder_, array_.path,
                     output_.along(
                         {step_, level / tiling_.levels, tile / tiling_.across(), tile % tiling_.across()}),
                     chunk);
        });
        above_.clear();
    }

private:
    const PackFolder& folder_;
    const OutputVariable& output_;
    const PackedArray& array_;
    Tiling tiling_;
    size_t step_;
    std::vector<float> above_;
};

// Maps in, the series of a tile out. A long series of a large grid does not fit in memory, and reading the
// source once for each band of rows would decode all of it each time.
class Transposer {
public:
    Transposer(const std::string& scratch, const Tiling& tiling)
        : file_(scratch, O_RDWR | O_CREAT | O_EXCL),
          tiling_(tiling),
          tiles_(tiling.count() * tiling.cells(), NAN) {
        unlink(scratch.c_str());  // so that even a kill frees its space
    }

    void add(const float* map) {
        for (size_t tile = 0; tile < tiling_.count(); ++tile)
            tiling_.cut(tile, map, &tiles_[tile * tiling_.cells()]);
        file_.append(std::as_bytes(std::span(tiles_)));
        ++steps_;
    }

    void read(size_t tile, float* series) const {
        const size_t bytes = tiling_.cells() * sizeof(float);
        for (size_t step = 0; step < steps_; ++step) {
            file_.check(pread(file_.number(), series + step * tiling_.cells(), bytes,
                              (step * tiling_.count() + tile) * bytes) == bytes);
        }
    }

private:
    Descriptor file_;
    Tiling tiling_;
    std::vector<float> tiles_;
    size_t steps_ = 0;
};

std::vector<float> readMaps(const OutputVariable& output, IndexRange steps, int level) {
    Box box = mapBox(output.field->info(), steps.first - firstStepOf(output), level);
    box.step.count = steps.count;
    std::vector<float> maps(box.size());
    output.field->read(box, maps);
    return maps;
}

}  // namespace

int firstStepOf(const OutputVariable& output) {
    return output.followsTime ? output.variable.dimensions[0].length - output.field->info().stepCount() : 0;
}

int stepsAtOnce(const FieldInfo& info) {
    constexpr size_t mostValues = size_t{1} << 24;
    constexpr size_t stackedValues = size_t{1} << 20;  // what the level stacks of one step may hold
    const size_t cells = info.grid->cellCount();
    const size_t held = std::min(cells * info.levelCount(), cells + stackedValues);
    // Four give a reader several chunks to decode at once, and keep the marks of finished work few.
    return std::clamp<size_t>(mostValues / held, 1, std::max(info.block.steps, 4));
}

void writeDescriptor(const PackFolder& folder, const OutputVariable& output, const PackedArray& array) {
    const size_t each = product(array.chunkShape);
    std::vector<size_t> position(array.chunkShape.size());
    for (size_t first = 0; first < output.values.size(); first += each) {
        if (!position.empty()) position[0] = first / each;
        const auto values =
            std::span(output.values).subspan(first, std::min(each, output.values.size() - first));
        withSampleType(output.variable.type, [&](auto zero) {
            std::vector<decltype(zero)> chunk(values.begin(), values.end());
            chunk.resize(each, std::numeric_limits<decltype(zero)>::quiet_NaN());
            putChunk(folder, array.path, position, chunk);
        });
    }
}

void writeMaps(const PackFolder& folder, const OutputVariable& output, std::span<const PackedArray> arrays,
               IndexRange steps, const Progress& progress) {
    const FieldInfo& info = output.field->info();
    const size_t cells = info.grid->cellCount();
    std::vector<LevelStack> stacks;
    for (int step = 0; step < steps.count; ++step) {
        for (const PackedArray& array : arrays)
            stacks.emplace_back(folder, output, array, steps.first + step);
    }
    for (int level = 0; level < info.levelCount(); ++level) {
        progress.advanceTo(1.0 * level / info.levelCount());
        const std::vector<float> maps = readMaps(output, steps, level);
        parallelEach(steps.count, [&](size_t step) {
            const auto map = std::span(maps).subspan(step * cells, cells);
            Coarsening coarsening(map, *info.grid);
            for (size_t k = 0; k < arrays.size(); ++k) {
                LevelStack& stack = stacks[step * arrays.size() + k];
                if (arrays[k].factor == 1) {
                    stack.add(level, map);
                } else {
                    stack.add(level, coarsening.meansOver(arrays[k].factor));
                }
            }
        });
    }
}

void writeSeries(const PackFolder& folder, const OutputVariable& output, const PackedArray& array,
                 IndexRange steps, int level, const Dataset* store, const Progress& progress) {
    const FieldInfo& info = output.field->info();
    const Tiling tiling(info, array);
    Transposer transposer(folder.scratchName(), tiling);
    const int batch = stepsAtOnce(info);
    for (int done = 0; done < steps.count; done += batch) {
        progress.advanceTo(0.5 * done / steps.count);
        const std::vector<float> maps =
            readMaps(output, {steps.first + done, std::min(batch, steps.count - done)}, level);
        for (size_t at = 0; at < maps.size(); at += info.grid->cellCount()) transposer.add(&maps[at]);
    }

    const size_t length = array.chunkShape[0];
    const size_t kept = steps.first % length;
    std::atomic<size_t> written = 0;
    parallelEach(tiling.count(), [&](size_t tile) {
        std::vector<float> chunk(length * tiling.cells(), NAN);
        if (kept > 0) {
            const size_t rows = tiling.rowsIn(tile);
            const size_t columns = tiling.columnsIn(tile);
            std::vector<float> old(kept * rows * columns);
            const Slab slab{output.along({steps.first - kept, size_t(level), tiling.firstRow(tile),
                                          tiling.firstColumn(tile)}),
                            output.along({kept, 1, rows, columns})};
            store->read(*store->header().variable(array.path), slab, std::as_writable_bytes(std::span(old)));
            for (size_t k = 0; k < kept; ++k)
                tiling.copyRows(tile, &old[k * rows * columns], columns, &chunk[k * tiling.cells()]);
        }
        transposer.read(tile, &chunk[kept * tiling.cells()]);
        putChunk(folder, array.path,
                 output.along(
                     {steps.first / length, size_t(level), tile / tiling.across(), tile % tiling.across()}),
                 chunk);
        progress.advanceTo(0.5 + 0.5 * ++written / tiling.count());
    });
}

}  // namespace fluxscope
