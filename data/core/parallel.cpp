#include "data/core/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace fluxscope {

void isolatedParallelFor(size_t count, const std::function<void(size_t)>& body) {
    if (count == 1) {
        body(0);
        return;
    }
    // A context bound to an outer loop would be cancelled with it, and return as if the work were done.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(size_t{0}, count, body, tbb::simple_partitioner(), context); });
}

}  // namespace fluxscope
