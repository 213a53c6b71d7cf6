// A parallel loop for code that may itself be called from one, as every read may.
#pragma once

#include <cstddef>
#include <functional>

namespace fluxscope {

// Calls `body` for 0..count - 1 on all cores, and rethrows the first exception. It may be nested: while it
// waits, the calling thread takes no work from an outer loop, so the caller's buffers and locks are safe.
void isolatedParallelFor(size_t count, const std::function<void(size_t)>& body);

}  // namespace fluxscope
