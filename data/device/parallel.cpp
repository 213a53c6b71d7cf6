#include "data/device/parallel.h"

#ifdef FLUXSCOPE_HAS_TBB
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#endif

namespace fluxscope {

void parallelFor(int count, [[maybe_unused]] int grain, const std::function<void(int, int)>& body) {
    if (count <= 0) return;
#ifdef FLUXSCOPE_HAS_TBB
    if (count > grain) {
        const auto run = [&](int index) {
            body(index * grain, index * grain + std::min(grain, count - index * grain));
        };
        // A context bound to an outer loop would be cancelled with it, and return as if the work were done.
        tbb::task_group_context context(tbb::task_group_context::isolated);
        tbb::this_task_arena::isolate(
            [&] { tbb::parallel_for(0, (count - 1) / grain + 1, run, tbb::simple_partitioner(), context); });
        return;
    }
#endif
    body(0, count);
}

}  // namespace fluxscope
