// Loops on all cores. They rethrow the first exception, and may be nested, as every read of a field may be:
// while one waits, its thread takes no work from an outer loop, so the caller's buffers and locks are safe.
#pragma once

#include <functional>

namespace fluxscope {

// Calls body(begin, end) on runs that cover 0..count. Runs start at multiples of `grain`.
void parallelFor(int count, int grain, const std::function<void(int begin, int end)>& body);

// Calls body(index) for each of 0..count, as tasks of their own.
void parallelEach(int count, const std::function<void(int index)>& body);

// The same for work that waits on a network: on up to `width` threads of its own, which leaves the cores free
// for drawing. A parallelEach() within it does likewise. If one call fails, the others are cancelled.
void overlapEach(int count, int width, const std::function<void(int index)>& body);

}  // namespace fluxscope
