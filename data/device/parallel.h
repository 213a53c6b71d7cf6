// Loops on all cores. They rethrow the first exception, and may be nested, as every read of a field may be:
// while one waits, its thread takes no work from an outer loop, so the caller's buffers and locks are safe.
#pragma once

#include <functional>

namespace fluxscope {

// Calls body(begin, end) on runs that cover 0..count. Runs start at multiples of `grain`.
void parallelFor(int count, int grain, const std::function<void(int begin, int end)>& body);

// Calls body(index) for each of 0..count, as tasks of their own.
inline void parallelEach(int count, const std::function<void(int index)>& body) {
    parallelFor(count, 1, [&](int begin, int end) {
        for (int index = begin; index < end; ++index) body(index);
    });
}

}  // namespace fluxscope
