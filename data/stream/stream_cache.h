// The RAM tier of streaming: loads what a view wants, most urgent first, and keeps it under a byte budget.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "data/core/progress.h"

namespace fluxscope {

// A quarter of this machine's RAM.
size_t defaultMemoryBudget();

class StreamCache {
public:
    struct Request {
        std::string key;
        size_t bytes = 0;
        // Runs on the cache's thread, and may use all cores. The cache keeps it as long as its result, so a
        // key may hold the address of anything that it captures.
        std::function<std::shared_ptr<const void>(const Progress&)> load;
        // Loaded only if it fits without pushing out anything more urgent.
        bool prefetch = false;
    };

    // `onArrival` is called on the cache's thread after each load, also one that failed.
    StreamCache(size_t budgetBytes, std::function<void()> onArrival);
    ~StreamCache();

    // Replaces what is wanted, most urgent first. A load that is no longer wanted is cancelled, and so is a
    // prefetch that holds up something else.
    void want(std::vector<Request> requests);

    // Null if it is not here yet. If its load failed, throws what that threw; it is tried again once it has
    // been unwanted.
    std::shared_ptr<const void> find(const std::string& key);
    bool holds(const std::string& key) const;

    // Until all that is wanted, prefetches aside, has arrived or failed.
    void waitForWanted();

    size_t bytes() const;
    size_t budgetBytes() const { return budgetBytes_; }

private:
    struct Entry {
        Request request;
        std::shared_ptr<const void> value;
        std::exception_ptr failure;
        uint64_t lastUse = 0;
    };

    void loadUntilStopped(const std::stop_token& stop);
    std::optional<Request> makeRoomForNext();
    size_t rankOf(const std::string& key) const;
    bool lacksUrgent() const;

    size_t budgetBytes_;
    std::function<void()> onArrival_;
    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::vector<Request> wanted_;
    std::map<std::string, Entry> entries_;
    size_t bytes_ = 0;
    uint64_t clock_ = 0;
    std::string loadingKey_;
    std::stop_source loadingStop_;
    std::jthread loader_;
};

}  // namespace fluxscope
