#include "data/field/field.h"

#include "data/core/memory.h"
#include "data/device/parallel.h"
#include "data/remote/link.h"

namespace fluxscope {

double bytesToRead(const FieldInfo& field, const Box& box) {
    const auto touched = [](IndexRange range, int stride, int block, int length) -> double {
        return std::min(blocksOf((range.first + range.count) * stride, block) * block -
                            range.first * stride / block * block,
                        length);
    };
    return sizeof(float) * field.block.cellsRead *
           touched(box.step, 1, field.block.steps, field.stepCount()) * box.level.count *
           touched(box.j, box.stride, field.block.rows, field.grid->ny()) *
           touched(box.i, box.stride, field.block.columns, field.grid->nx());
}

std::vector<IndexRange> alignedRuns(IndexRange range, int length) {
    std::vector<IndexRange> runs;
    for (int at = range.first, end = range.first + range.count; at < end; at += runs.back().count) {
        runs.push_back({at, std::min(length - at % length, end - at)});
    }
    return runs;
}

void forEachRead(const FieldInfo& field, int count, const Box& each, const std::function<void(int)>& body) {
    if (!field.isRemote) return parallelEach(count, body);
    // Twice what a gigabit link holds at 50 ms. With more, what is urgent would queue behind it.
    const size_t bytesInFlight = std::min(size_t{12} << 20, memoryBudget() / 32);
    const double bytesEach = field.hasQuickStrides ? sizeof(float) * each.size() : bytesToRead(field, each);
    const size_t least = std::clamp<size_t>(memoryBudget() / 32.0 / (bytesEach + 1), 1, 3);
    overlapEach(count, std::clamp<size_t>(bytesInFlight / (bytesEach + 1), least, mostRequestsInFlight),
                body);
}

}  // namespace fluxscope
