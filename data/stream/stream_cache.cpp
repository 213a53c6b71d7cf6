#include "data/stream/stream_cache.h"

#include <algorithm>
#include <utility>

#include "data/device/errand.h"
#include "data/remote/link.h"

namespace fluxscope {

StreamCache::StreamCache(size_t budgetBytes, std::function<void()> onArrival)
    : budgetBytes_(budgetBytes), onArrival_(std::move(onArrival)) {
    constexpr int remoteLoaders = 6;
    for (int n = 0; n <= remoteLoaders; ++n)
        loaders_.emplace_back(
            [this, isRemote = n > 0](const std::stop_token& stop) { loadUntilStopped(stop, isRemote); });
}

StreamCache::~StreamCache() { want({}); }

void StreamCache::want(std::vector<Request> requests) {
    const std::scoped_lock lock(mutex_);
    wanted_ = std::move(requests);
    std::erase_if(entries_, [&](const auto& entry) {
        return entry.second.failure && rankOf(entry.first) == wanted_.size();
    });
    for (auto& [key, running] : running_) {
        const size_t rank = rankOf(key);
        if (rank == wanted_.size()) {
            running.stop.request_stop();
            continue;
        }
        running.request.tier = wanted_[rank].tier;
        const auto isHeldUp = [&](const Request& other) {
            return !other.prefetch && other.isRemote == running.request.isRemote &&
                   !entries_.contains(other.key);
        };
        if (wanted_[rank].prefetch && std::any_of(wanted_.begin(), wanted_.begin() + rank, isHeldUp))
            running.stop.request_stop();
    }
    ++changes_;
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

void StreamCache::forgetFailures() {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [](const auto& entry) { return entry.second.failure != nullptr; });
    ++changes_;
    changed_.notify_all();
}

void StreamCache::waitForWanted(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [this] {
        const auto hasEnded = [this](const Request& request) {
            return request.prefetch || entries_.contains(request.key);
        };
        const auto hasFailed = [this](const Request& request) {
            return !request.prefetch && entries_.contains(request.key) &&
                   entries_.at(request.key).isLinkFailure;
        };
        return std::ranges::all_of(wanted_, hasEnded) || std::ranges::any_of(wanted_, hasFailed);
    });
    if (stop.stop_requested()) throw Cancelled();
}

size_t StreamCache::bytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_;
}

size_t StreamCache::rankOf(const std::string& key) const {
    return std::ranges::find(wanted_, key, &Request::key) - wanted_.begin();
}

std::optional<StreamCache::Request> StreamCache::nextToLoad(bool isRemote) {
    bool hasLinkFailed = false;
    for (auto next = wanted_.begin(); next != wanted_.end(); ++next) {
        if (next->isRemote != isRemote) continue;
        const auto entry = entries_.find(next->key);
        const bool isDue = entry == entries_.end() || entry->second.retryAt <= Clock::now();
        // A host that fails is not asked for more than the picture needs.
        if (next->prefetch && hasLinkFailed) break;
        hasLinkFailed |= entry != entries_.end() && entry->second.isLinkFailure;
        if (!isDue || running_.contains(next->key)) continue;
        return mayStart(*next) && makeRoomFor(next) ? std::optional(*next) : std::nullopt;
    }
    return {};
}

bool StreamCache::mayStart(const Request& request) const {
    // A larger load fills the link by itself, and takes several times its bytes while it is made.
    const size_t mostOverlapping = std::min(size_t{48} << 20, budgetBytes_ / 8);
    size_t bytes = request.bytes;
    for (const auto& [key, running] : running_) {
        const Request& other = running.request;
        if (!request.isRemote || !other.isRemote || other.tier > request.tier ||
            running.stop.stop_requested())
            continue;
        if (running.hasFetchedAll && other.bytes <= budgetBytes_ / 8) continue;
        bytes += other.bytes;
        if (other.tier < request.tier || bytes > mostOverlapping) return false;
    }
    return true;
}

bool StreamCache::makeRoomFor(std::vector<Request>::const_iterator next) {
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
    if (next->prefetch && bytes_ - spareBytes + next->bytes > budgetBytes_) return false;
    std::ranges::sort(spares, [](const Spare& a, const Spare& b) {
        return a.rank != b.rank ? a.rank > b.rank : a.lastUse < b.lastUse;
    });
    for (const Spare& spare : spares) {
        if (bytes_ + next->bytes <= budgetBytes_) break;
        bytes_ -= entries_.extract(spare.key).mapped().request.bytes;
    }
    return true;
}

StreamCache::Entry StreamCache::run(Running running) {
    Entry entry = {std::move(running.request)};
    const auto report = [&](double fractionDone) {
        const std::scoped_lock lock(mutex_);
        running_.at(entry.request.key).hasFetchedAll = fractionDone >= 1;
        ++changes_;
        changed_.notify_all();
    };
    try {
        const ErrandScope errand(running.stop.get_token());
        entry.value = entry.request.load({running.stop.get_token(), report});
    } catch (const LinkFailure& failure) {
        entry.failure = std::current_exception();
        entry.isLinkFailure = true;
        if (failure.error.recovery == Recovery::Retry)
            entry.retryAt = Clock::now() + std::chrono::duration_cast<Clock::duration>(patience().rest);
    } catch (...) {
        entry.failure = std::current_exception();
    }
    return entry;
}

void StreamCache::loadUntilStopped(const std::stop_token& stop, bool isRemote) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        const Clock::time_point now = Clock::now();
        const std::optional<Request> next = nextToLoad(isRemote);
        if (!next) {
            Clock::time_point wakeAt = now + std::chrono::hours(24);
            for (const auto& [key, entry] : entries_)
                wakeAt = entry.retryAt > now ? std::min(wakeAt, entry.retryAt) : wakeAt;
            changed_.wait_until(lock, stop, wakeAt, [this, seen = changes_] { return changes_ != seen; });
            continue;
        }
        const Running running = running_[next->key] = {*next};
        bytes_ += next->bytes;
        lock.unlock();
        Entry entry = run(running);
        lock.lock();
        running_.erase(next->key);
        const bool wasCancelled = entry.failure && running.stop.stop_requested();
        if (entry.failure) bytes_ -= next->bytes;
        entry.lastUse = ++clock_;
        if (!wasCancelled) entries_[next->key] = std::move(entry);
        ++changes_;
        changed_.notify_all();
        lock.unlock();
        if (onArrival_ && !wasCancelled) onArrival_();
        lock.lock();
    }
}

}  // namespace fluxscope
