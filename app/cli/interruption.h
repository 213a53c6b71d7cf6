// Progress on the terminal, and a clean stop at Ctrl+C.
#pragma once

#include <atomic>
#include <chrono>
#include <string>

#include "data/core/progress.h"

namespace fluxscope {

// Runs the work so that an interrupt cancels it, and gives the exit status. Call it before any thread starts.
int runInterruptibly(const std::function<void()>& work);

// A percentage on the terminal, once the work has taken long enough to wonder about.
class ProgressLine {
public:
    explicit ProgressLine(std::string label) : label_(std::move(label)) {}
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    Progress progress();

private:
    using Clock = std::chrono::steady_clock;

    std::string label_;
    Clock::time_point from_ = Clock::now() + std::chrono::milliseconds(500);
    std::atomic<int> shown_ = -1;
};

}  // namespace fluxscope
