// The RAM tier of streaming: loads what a view wants, most urgent first, and keeps it under a byte budget.
#pragma once

#include <chrono>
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

class StreamCache {
public:
    struct Request {
        std::string key;
        size_t bytes = 0;
        // Runs on a thread of the cache, and may use all cores. The cache keeps it as long as its result, so
        // a key may hold the address of anything that it captures.
        std::function<std::shared_ptr<const void>(const Progress&)> load;
        // Loaded only if it fits without pushing out anything more urgent.
        bool prefetch = false;
        // Local loads run one at a time, and never wait for remote ones. Small remote ones overlap, so that
        // the link is not idle between them; but none starts while one of a lower tier runs, which would
        // share its bandwidth.
        // One that reports all its progress has no more use for the link.
        bool isRemote = false;
        int tier = 0;
    };

    // `onArrival` is called on a thread of the cache after each load, also one that failed.
    StreamCache(size_t budgetBytes, std::function<void()> onArrival);
    ~StreamCache();

    // Replaces what is wanted, most urgent first. A load that is no longer wanted is cancelled, and so is a
    // prefetch that holds up something else.
    void want(std::vector<Request> requests);

    // Null if it is not here yet. If its load failed, throws what that threw. It is tried again once it has
    // been unwanted, and every few seconds if the failure may pass.
    std::shared_ptr<const void> find(const std::string& key);
    bool holds(const std::string& key) const;

    // Tries again all that failed.
    void forgetFailures();

    // Until all that is wanted, prefetches aside, has arrived or failed.
    void waitForWanted(const std::stop_token& stop = {});

    size_t bytes() const;
    size_t budgetBytes() const { return budgetBytes_; }

private:
    using Clock = std::chrono::steady_clock;

    struct Entry {
        Request request;
        std::shared_ptr<const void> value;
        std::exception_ptr failure;
        bool isLinkFailure = false;
        Clock::time_point retryAt = Clock::time_point::max();
        uint64_t lastUse = 0;
    };
    struct Running {
        Request request;
        std::stop_source stop;
        bool hasFetchedAll = false;
    };

    void loadUntilStopped(const std::stop_token& stop, bool isRemote);
    Entry run(Running running);
    std::optional<Request> nextToLoad(bool isRemote);
    bool mayStart(const Request& request) const;
    bool makeRoomFor(std::vector<Request>::const_iterator next);
    size_t rankOf(const std::string& key) const;

    size_t budgetBytes_;
    std::function<void()> onArrival_;
    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    uint64_t changes_ = 0;
    std::vector<Request> wanted_;
    std::map<std::string, Entry> entries_;
    std::map<std::string, Running> running_;
    size_t bytes_ = 0;  // with what is running
    uint64_t clock_ = 0;
    std::vector<std::jthread> loaders_;
};

}  // namespace fluxscope
