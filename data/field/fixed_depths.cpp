#include "data/field/fixed_depths.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "data/cf/levels.h"
#include "data/core/lazy.h"
#include "data/core/memory.h"
#include "data/core/text.h"
#include "data/device/parallel.h"

namespace fluxscope {
namespace {

// The box's cells on one level.
struct Sheet {
    std::vector<float> values;
    std::vector<float> depthsM;
};

Sheet readSheet(const NativeLevels& native, Box box, int level) {
    box.level = {level, 1};
    Sheet sheet = {std::vector<float>(box.size()), std::vector<float>(box.size())};
    native.values->read(box, sheet.values);
    native.depthsM->read(box, sheet.depthsM);
    return sheet;
}

// Fills in the cells whose depth lies between two sheets, or beyond them if they are the first or the last.
// Returns whether any cell has it deeper.
bool fillBetween(const Sheet& upper, const Sheet& lower, bool isFirst, bool isLast, float depthM,
                 std::span<float> values) {
    // With the sea below its mean level, the top layer is still what a depth of 0 means.
    constexpr float tidalRangeM = 10;
    bool anyDeeper = false;
    for (size_t n = 0; n < values.size(); ++n) {
        const float top = upper.depthsM[n];
        const float bottom = lower.depthsM[n];
        const float spacing = bottom - top;
        if (depthM >= top && depthM <= bottom) {
            values[n] = depthM == top ? upper.values[n]
                                      : std::lerp(upper.values[n], lower.values[n], (depthM - top) / spacing);
        } else if (isFirst && depthM < top &&
                   top - depthM <= (depthM >= 0 ? std::max(spacing, tidalRangeM) : spacing / 2)) {
            values[n] = upper.values[n];
        } else if (isLast && depthM > bottom && depthM - bottom <= spacing / 2) {
            values[n] = lower.values[n];
        }
        anyDeeper |= depthM > bottom;
    }
    return anyDeeper;
}

// `sheetOf` gives a pointer to a level's sheet.
template <class SheetOf>
void interpolate(int levelCount, const SheetOf& sheetOf, double depthM, std::span<float> values) {
    std::ranges::fill(values, NAN);
    auto upper = sheetOf(0);
    for (int level = std::min(1, levelCount - 1); level < levelCount; ++level) {
        auto lower = sheetOf(level);
        if (!fillBetween(*upper, *lower, level <= 1, level + 1 == levelCount, static_cast<float>(depthM),
                         values))
            return;
        upper = std::move(lower);
    }
}

// The columns that were read last. Each fixed depth needs all of a step's levels, and they are asked for one
// after another.
class RecentColumns {
public:
    using Columns = Lazy<std::vector<Sheet>>;

    std::shared_ptr<Columns> slot(const FieldPtr& values, const Box& box) {
        const size_t mostBytes = std::min(size_t{384} << 20, memoryBudget() / 4);
        constexpr size_t leastEntries = 3;  // the components of a current
        const std::array<int, 6> key = {box.step.first, box.j.first, box.j.count,
                                        box.i.first,    box.i.count, box.stride};
        const std::scoped_lock lock(mutex_);
        std::erase_if(entries_, [](const Entry& entry) { return entry.field.expired(); });
        const auto found = std::ranges::find_if(
            entries_, [&](const Entry& entry) { return entry.key == key && entry.field.lock() == values; });
        if (found != entries_.end()) return found->columns;
        entries_.push_front({values, key,
                             2 * sizeof(float) * box.j.count * box.i.count * values->info().levelCount(),
                             std::make_shared<Columns>()});
        size_t bytes = 0;
        size_t kept = 0;
        while (kept < std::min<size_t>(entries_.size(), 16) &&
               ((bytes += entries_[kept].bytes) <= mostBytes || kept < leastEntries))
            ++kept;
        entries_.resize(kept);
        return entries_.front().columns;
    }

private:
    struct Entry {
        std::weak_ptr<const Field> field;
        std::array<int, 6> key;
        size_t bytes;
        std::shared_ptr<Columns> columns;
    };
    std::mutex mutex_;
    std::deque<Entry> entries_;
};

class FixedDepthField final : public Field {
public:
    FixedDepthField(FieldInfo info, NativeLevels native)
        : Field(std::move(info)), native_(std::move(native)) {}

    const NativeLevels* nativeLevels() const override { return &native_; }

    void read(const Box& box, std::span<float> values) const override {
        checkBox(info(), box, values.size());
        static RecentColumns recent;
        const int levelCount = native_.values->info().levelCount();
        const size_t perMap = static_cast<size_t>(box.j.count) * box.i.count;
        for (int step = 0; step < box.step.count; ++step) {
            const Box one = {{box.step.first + step, 1}, {}, box.j, box.i, box.stride};
            const auto slot = recent.slot(native_.values, one);
            const std::vector<Sheet>& sheets = slot->get([&] {
                std::vector<Sheet> all(levelCount);
                parallelEach(levelCount, [&](int level) { all[level] = readSheet(native_, one, level); });
                return all;
            });
            for (int level = 0; level < box.level.count; ++level) {
                interpolate(
                    levelCount, [&](int k) { return &sheets[k]; },
                    info().depth->depthsM[box.level.first + level],
                    values.subspan((static_cast<size_t>(step) * box.level.count + level) * perMap, perMap));
            }
        }
    }

private:
    NativeLevels native_;
};

}  // namespace

void interpolateToDepth(const NativeLevels& native, Box box, double depthM, std::span<float> values) {
    interpolate(
        native.values->info().levelCount(),
        [&](int level) { return std::make_unique<Sheet>(readSheet(native, box, level)); }, depthM, values);
}

DepthAxis fixedDepthsFor(const NativeLevels& native) {
    const FieldInfo& info = native.depthsM->info();
    std::vector<float> bottom(info.grid->cellCount());
    native.depthsM->read(mapBox(info, 0, info.levelCount() - 1), bottom);
    float deepest = 1;
    for (const float depth : bottom) deepest = depth > deepest ? depth : deepest;
    std::vector<double> depths(std::clamp(2 * info.levelCount(), 24, 64));
    for (size_t k = 1; k < depths.size(); ++k)
        depths[k] = *parseNumber(numberText(deepest * std::pow(k / (depths.size() - 1.0), 2), 3));
    DepthAxis axis = axisThrough(depths);
    axis.edgesM.back() = 1.25 * deepest;  // the floor is below the deepest centre
    return axis;
}

FieldPtr onFixedDepths(NativeLevels native, const DepthAxis& axis) {
    FieldInfo info = native.values->info();
    info.terrainLevels = info.levelCount();
    info.depth = axis;
    return std::make_shared<FixedDepthField>(std::move(info), std::move(native));
}

}  // namespace fluxscope
