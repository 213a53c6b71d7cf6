#include "data/field/field.h"

#include "data/core/memory.h"
#include "data/device/parallel.h"
#include "data/remote/link.h"

namespace fluxscope {

void forEachRead(const FieldInfo& field, int count, size_t valuesEach, const std::function<void(int)>& body) {
    if (!field.isRemote) return parallelEach(count, body);
    // Twice what a gigabit link holds at 50 ms. With more, what is urgent would queue behind it.
    const size_t bytesInFlight = std::min(size_t{12} << 20, memoryBudget() / 32);
    overlapEach(count,
                std::clamp<size_t>(bytesInFlight / (sizeof(float) * valuesEach + 1), 3, mostRequestsInFlight),
                body);
}

}  // namespace fluxscope
