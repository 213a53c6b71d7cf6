// Wall-clock timing for benchmarks.
#pragma once

#include <chrono>

namespace fluxscope::test {

template <class Work>
double secondsOf(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace fluxscope::test
