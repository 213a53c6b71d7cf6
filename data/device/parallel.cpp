#include "data/device/parallel.h"

#ifdef FLUXSCOPE_HAS_TBB
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#endif

namespace fluxscope {

void parallelFor(int count, [[maybe_unused]] int grain, const std::function<void(int, int)>& body) {
    if (count <= 0) return;
#ifdef FLUXSCOPE_HAS_TBB
    tbb::parallel_for(tbb::blocked_range(0, (count - 1) / grain + 1), [&](const auto& runs) {
        body(runs.begin() * grain, static_cast<int>(std::min<long>(count, long{runs.end()} * grain)));
    });
#else
    body(0, count);
#endif
}

}  // namespace fluxscope
