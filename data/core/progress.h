// How long work reports its progress and learns that it is no longer wanted.
#pragma once

#include <exception>
#include <functional>
#include <stop_token>

namespace fluxscope {

struct Cancelled : std::exception {
    const char* what() const noexcept override { return "cancelled"; }
};

struct Progress {
    std::stop_token stop;
    std::function<void(double fractionDone)> report;  // may be empty; called from any thread

    void throwIfCancelled() const {
        if (stop.stop_requested()) throw Cancelled();
    }
    void advanceTo(double fractionDone) const {
        throwIfCancelled();
        if (report) report(fractionDone);
    }
};

}  // namespace fluxscope
