// The one thing that every reader yields: a lazy variable on a grid, with optional depth and time.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/grid/grid.h"
#include "data/time/time_axis.h"

namespace fluxscope {

// Levels run from the top down, whatever their order in the file.
struct DepthAxis {
    std::vector<double> depthsM;  // below mean sea level, strictly increasing
    std::vector<double> edgesM;   // one more than the levels: the file's bounds, else midpoints
};

// Which way a positive flux goes.
enum class Positive { Unknown, Up, Down };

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

    int levelCount() const { return depth ? static_cast<int>(depth->depthsM.size()) : 1; }
    int stepCount() const { return time ? static_cast<int>(time->steps.size()) : 1; }
};

struct IndexRange {
    int first = 0;
    int count = 1;
};

// A box of a field in index space. An absent axis has the one index 0.
struct Box {
    IndexRange step;
    IndexRange level;
    IndexRange j;
    IndexRange i;

    size_t size() const { return static_cast<size_t>(step.count) * level.count * j.count * i.count; }
};

// One whole level of one step.
inline Box mapBox(const FieldInfo& info, int step, int level = 0) {
    return {{step, 1}, {level, 1}, {0, info.grid->ny()}, {0, info.grid->nx()}};
}

class Field {
public:
    explicit Field(FieldInfo info) : info_(std::move(info)) {}
    virtual ~Field() = default;

    const FieldInfo& info() const { return info_; }

    // Fills `values` in the order step, level, j, i (fastest), unpacked, with NaN where missing. Safe to
    // call from many threads at once. A read that fails throws: it is never taken for missing data.
    virtual void read(const Box& box, std::span<float> values) const = 0;

private:
    FieldInfo info_;
};

using FieldPtr = std::shared_ptr<const Field>;

}  // namespace fluxscope
