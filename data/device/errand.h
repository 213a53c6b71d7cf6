// What the work on this thread is part of. Parallel loops hand it on, so that a read deep inside a field can
// be cancelled without every signature carrying a token.
#pragma once

#include <stop_token>
#include <utility>

namespace fluxscope {

struct Errand {
    std::stop_token stop;
    bool waitsOnNetwork = false;  // see overlapEach()
    bool distrustsCache = false;  // what was fetched did not decode, so it is fetched anew
};

inline thread_local Errand currentErrand;

class ErrandScope {
public:
    explicit ErrandScope(Errand errand) : outer_(std::exchange(currentErrand, std::move(errand))) {}
    // The same errand, under another token.
    explicit ErrandScope(std::stop_token stop) : outer_(currentErrand) {
        currentErrand.stop = std::move(stop);
    }
    ErrandScope(const ErrandScope&) = delete;
    ErrandScope& operator=(const ErrandScope&) = delete;
    ~ErrandScope() { currentErrand = std::move(outer_); }

private:
    Errand outer_;
};

}  // namespace fluxscope
