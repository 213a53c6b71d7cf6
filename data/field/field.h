// The one thing that every reader yields: a lazy variable on a grid, with optional depth and time.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/core/error.h"
#include "data/grid/grid.h"
#include "data/time/time_axis.h"

namespace fluxscope {

// Levels run from the top down, whatever their order in the file.
struct DepthAxis {
    std::vector<double> depthsM;  // below mean sea level, strictly increasing
    std::vector<double> edgesM;   // one more than the levels: the file's bounds, else midpoints
    bool operator==(const DepthAxis&) const = default;
};

// Which way a positive flux goes.
enum class Positive { Unknown, Up, Down };

// How much the storage decodes at once. A long pass is fastest if it reads whole blocks.
struct BlockShape {
    int steps = 1;
    int rows = 1;
    int columns = 1;
    float cellsRead = 1;  // of the storage, for each cell of the field
};

// The attributes that operations look at, and that outputs keep. docs/data.md explains our own.
inline constexpr std::array keptAttributes = {"flag_values",     "flag_meanings", "repeats",
                                              "k_error_percent", "error_of",      "domain_of",
                                              "contour_interval"};

struct FieldInfo {
    std::string name;
    std::string longName;
    std::string standardName;
    std::string units;  // as the file or an override spells them; empty if unknown
    Positive positive = Positive::Unknown;
    std::shared_ptr<const Grid> grid;  // fields of one source on the same grid share this pointer
    std::optional<DepthAxis> depth;
    std::optional<TimeAxis> time;
    std::vector<std::string> assumptions;  // what the reader had to assume, as sentences for the user
    std::vector<std::string> unitHints;    // what other attributes say of the units; only ever suggested
    std::map<std::string, std::string> attributes;  // those of keptAttributes that it has
    BlockShape block;
    bool isRemote = false;         // each read waits for a network
    bool hasQuickStrides = false;  // a read at a stride costs far less than one of every cell
    int terrainLevels = 0;  // how many are stored, if they follow the terrain (see Field::nativeLevels)

    // Empty if it has none.
    std::string attribute(const std::string& key) const {
        return attributes.contains(key) ? attributes.at(key) : "";
    }

    // Whether it only says something of another variable.
    bool isCompanion() const {
        return attributes.contains("error_of") || attributes.contains("domain_of") ||
               standardName == "cell_thickness";
    }

    int levelCount() const { return depth ? static_cast<int>(depth->depthsM.size()) : 1; }
    int stepCount() const { return time ? static_cast<int>(time->steps.size()) : 1; }
};

struct IndexRange {
    int first = 0;
    int count = 1;
    bool operator==(const IndexRange&) const = default;

    int end() const { return first + count; }
};

// A box of a field in index space. An absent axis has the one index 0.
struct Box {
    IndexRange step;
    IndexRange level;
    IndexRange j;
    IndexRange i;
    // For pictures only: a power of two. With more than 1, j and i count blocks of that many cells a side.
    // Each gives the file's own coarse value if it keeps one, and else that of its middle cell.
    int stride = 1;
    bool operator==(const Box&) const = default;

    size_t size() const { return static_cast<size_t>(step.count) * level.count * j.count * i.count; }
};

inline int blocksOf(int cells, int stride) { return (cells - 1) / stride + 1; }
inline int middleCellOf(int block, int cells, int stride) {
    return std::min(block * stride + stride / 2, cells - 1);
}

// One whole level of one step.
inline Box mapBox(const FieldInfo& info, int step, int level = 0, int stride = 1) {
    return {{step, 1},
            {level, 1},
            {0, blocksOf(info.grid->ny(), stride)},
            {0, blocksOf(info.grid->nx(), stride)},
            stride};
}

// Throws unless the box lies within the field and holds `valueCount` values.
inline void checkBox(const FieldInfo& info, const Box& box, size_t valueCount) {
    const auto within = [](IndexRange range, int length) {
        return range.first >= 0 && range.count >= 0 && range.count <= length - range.first;
    };
    if (box.stride < 1 || !within(box.step, info.stepCount()) || !within(box.level, info.levelCount()) ||
        !within(box.j, blocksOf(info.grid->ny(), box.stride)) ||
        !within(box.i, blocksOf(info.grid->nx(), box.stride)) || box.size() != valueCount) {
        throw Error("a read of " + info.name + " does not fit the field");
    }
}

class Field;

// All have the same grid and steps. Their levels run from the top down, on an axis that is only nominal.
struct NativeLevels {
    std::shared_ptr<const Field> values;
    std::shared_ptr<const Field> depthsM;  // of each cell's centre, below mean sea level
    std::shared_ptr<const Field>
        edgesM;  // of each cell's top, and with one more level, of the last one's bottom
};

class Field {
public:
    explicit Field(FieldInfo info) : info_(std::move(info)) {}
    virtual ~Field() = default;

    const FieldInfo& info() const { return info_; }

    // Fills `values` in the order step, level, j, i (fastest), unpacked, with NaN where missing. Safe to
    // call from many threads at once. A read that fails throws: it is never taken for missing data.
    virtual void read(const Box& box, std::span<float> values) const = 0;

    // Null unless the levels follow the terrain: the depth axis is then a set of fixed depths that read()
    // interpolates to, and this gives the field as it is stored.
    virtual const NativeLevels* nativeLevels() const { return nullptr; }

private:
    FieldInfo info_;
};

// Cuts a range at the multiples of `length`, where the blocks of the storage begin.
std::vector<IndexRange> alignedRuns(IndexRange range, int length);

// Of the blocks of the storage that a box touches, once decoded, if no coarse values are kept.
double bytesToRead(const FieldInfo& field, const Box& box);

// Calls body(index) for reads of boxes like `each`: on all cores, or for a remote field with enough
// in flight to fill the link.
void forEachRead(const FieldInfo& field, int count, const Box& each,
                 const std::function<void(int index)>& body);

using FieldPtr = std::shared_ptr<const Field>;

}  // namespace fluxscope
