// Reads of the same remote thing often start at once. They take turns, so that the first fetches it and the
// others find it cached.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>

#include "data/core/at_exit.h"
#include "data/core/progress.h"
#include "data/device/errand.h"

namespace fluxscope {

class Turns {
public:
    // Throws Cancelled if the errand is while it waits.
    void take(uint64_t thing, const std::function<void()>& read) {
        std::unique_lock lock(mutex_);
        if (!ended_.wait(lock, currentErrand.stop, [&] { return taken_.insert(thing).second; }))
            throw Cancelled();
        lock.unlock();
        const AtExit ending([&] {
            const std::scoped_lock relock(mutex_);
            taken_.erase(thing);
            ended_.notify_all();
        });
        read();
    }

private:
    std::mutex mutex_;
    std::condition_variable_any ended_;
    std::set<uint64_t> taken_;
};

}  // namespace fluxscope
