#include "data/device/parallel.h"

#ifdef FLUXSCOPE_HAS_TBB
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#endif

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "data/device/errand.h"

namespace fluxscope {

void parallelFor(int count, [[maybe_unused]] int grain, const std::function<void(int, int)>& body) {
    if (count <= 0) return;
#ifdef FLUXSCOPE_HAS_TBB
    if (count > grain) {
        const auto run = [&, errand = currentErrand](int index) {
            const ErrandScope scope(errand);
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

void parallelEach(int count, const std::function<void(int)>& body) {
    constexpr int nestedWidth = 8;
    if (currentErrand.waitsOnNetwork) return overlapEach(count, nestedWidth, body);
    parallelFor(count, 1, [&](int begin, int end) {
        for (int index = begin; index < end; ++index) body(index);
    });
}

void overlapEach(int count, int width, const std::function<void(int)>& body) {
    std::stop_source stop;
    const std::stop_callback forward(currentErrand.stop, [&] { stop.request_stop(); });
    const Errand errand = {stop.get_token(), true, currentErrand.distrustsCache};
    std::atomic<int> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure;
    const auto work = [&] {
        const ErrandScope scope(errand);
        try {
            for (int index = next++; index < count && !failed; index = next++) body(index);
        } catch (...) {
            if (!failed.exchange(true)) failure = std::current_exception();
            stop.request_stop();
        }
    };
    {
        std::vector<std::jthread> threads;
        for (int k = 1; k < std::min(count, width); ++k) threads.emplace_back(work);
        work();
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace fluxscope
