#include "data/stream/stream_cache.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

namespace fluxscope {

size_t defaultMemoryBudget() {
    return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 4;
}

StreamCache::StreamCache(size_t budgetBytes, std::function<void()> onArrival)
    : budgetBytes_(budgetBytes),
      onArrival_(std::move(onArrival)),
      loader_([this](const std::stop_token& stop) { loadUntilStopped(stop); }) {}

StreamCache::~StreamCache() { want({}); }

void StreamCache::want(std::vector<Request> requests) {
    const std::scoped_lock lock(mutex_);
    wanted_ = std::move(requests);
    std::erase_if(entries_, [&](const auto& entry) {
        return entry.second.failure && rankOf(entry.first) == wanted_.size();
    });
    const size_t rank = rankOf(loadingKey_);
    if (rank == wanted_.size() || (wanted_[rank].prefetch && lacksUrgent())) loadingStop_.request_stop();
    changed_.notify_all();
}

std::shared_ptr<const void> StreamCache::find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    Entry& entry = found->second;
    if (entry.failure) std::rethrow_exception(entry.failure);
    entry.lastUse = ++clock_;
    return entry.value;
}

bool StreamCache::holds(const std::string& key) const {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(key);
    return found != entries_.end() && !found->second.failure;
}

void StreamCache::waitForWanted() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !lacksUrgent(); });
}

size_t StreamCache::bytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_;
}

size_t StreamCache::rankOf(const std::string& key) const {
    return std::ranges::find(wanted_, key, &Request::key) - wanted_.begin();
}

bool StreamCache::lacksUrgent() const {
    return std::ranges::any_of(wanted_, [&](const Request& request) {
        return !request.prefetch && !entries_.contains(request.key);
    });
}

std::optional<StreamCache::Request> StreamCache::makeRoomForNext() {
    const auto next = std::ranges::find_if(
        wanted_, [&](const Request& request) { return !entries_.contains(request.key); });
    if (next == wanted_.end()) return {};

    // What may go: all that is unwanted, longest unused first; then later prefetches, latest first.
    struct Spare {
        size_t rank;
        uint64_t lastUse;
        std::string key;
    };
    std::vector<Spare> spares;
    size_t spareBytes = 0;
    for (const auto& [key, entry] : entries_) {
        const size_t rank = rankOf(key);
        const bool spare =
            rank == wanted_.size() || (wanted_[rank].prefetch && wanted_.begin() + rank > next);
        if (!spare || entry.failure) continue;
        spares.push_back({rank, entry.lastUse, key});
        spareBytes += entry.request.bytes;
    }
    if (next->prefetch && bytes_ - spareBytes + next->bytes > budgetBytes_) return {};
    std::ranges::sort(spares, [](const Spare& a, const Spare& b) {
        return a.rank != b.rank ? a.rank > b.rank : a.lastUse < b.lastUse;
    });
    for (const Spare& spare : spares) {
        if (bytes_ + next->bytes <= budgetBytes_) break;
        bytes_ -= entries_.extract(spare.key).mapped().request.bytes;
    }
    return *next;
}

void StreamCache::loadUntilStopped(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    std::optional<Request> next;
    while (changed_.wait(lock, stop, [&] { return (next = makeRoomForNext()).has_value(); })) {
        loadingKey_ = next->key;
        loadingStop_ = {};
        const Progress progress = {loadingStop_.get_token()};
        lock.unlock();
        Entry entry = {std::move(*next)};
        try {
            entry.value = entry.request.load(progress);
        } catch (...) {
            entry.failure = std::current_exception();
        }
        lock.lock();
        const std::string key = std::exchange(loadingKey_, {});
        if (entry.failure && progress.stop.stop_requested()) continue;
        if (!entry.failure) bytes_ += entry.request.bytes;
        entry.lastUse = ++clock_;
        entries_.emplace(key, std::move(entry));
        changed_.notify_all();
        lock.unlock();
        if (onArrival_) onArrival_();
        lock.lock();
    }
}

}  // namespace fluxscope
