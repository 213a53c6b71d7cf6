#include "data/chunks/chunk_cache.h"

#include <list>
#include <map>
#include <mutex>

#include "data/core/lazy.h"
#include "data/core/memory.h"

namespace fluxscope {
namespace {

using Key = std::pair<uint64_t, uint64_t>;
using Slot = Lazy<std::vector<std::byte>>;

class Cache {
public:
    // Without a size, null if there is none.
    std::shared_ptr<Slot> slot(Key key, std::optional<size_t> size) {
        const std::scoped_lock lock(mutex_);
        if (const auto found = places_.find(key); found != places_.end()) {
            entries_.splice(entries_.begin(), entries_, found->second);
            return entries_.front().slot;
        }
        if (!size) return nullptr;
        const size_t bytes = *size + overheadBytes;
        const size_t mostBytes = std::min(chunkCacheBytes, memoryBudget() / 8);
        while (!entries_.empty() && heldBytes_ + bytes > mostBytes) {
            heldBytes_ -= entries_.back().bytes;
            places_.erase(entries_.back().key);
            entries_.pop_back();
        }
        entries_.push_front({key, bytes, std::make_shared<Slot>()});
        places_[key] = entries_.begin();
        heldBytes_ += bytes;
        return entries_.front().slot;
    }

private:
    struct Entry {
        Key key;
        size_t bytes;
        std::shared_ptr<Slot> slot;
    };
    static constexpr size_t overheadBytes = 256;  // matters where chunks are tiny

    std::mutex mutex_;
    std::list<Entry> entries_;  // the last used first
    std::map<Key, std::list<Entry>::iterator> places_;
    size_t heldBytes_ = 0;
};

Cache cache;

}  // namespace

uint64_t newChunkCacheKey() {
    static std::atomic<uint64_t> count;
    return count++;
}

std::shared_ptr<const Bytes> findCachedChunk(uint64_t array, uint64_t chunk) {
    const std::shared_ptr<Slot> slot = cache.slot({array, chunk}, std::nullopt);
    return slot && slot->find() ? std::shared_ptr<const Bytes>(slot, slot->find()) : nullptr;
}

std::shared_ptr<const std::vector<std::byte>> cachedChunk(
    uint64_t array, uint64_t chunk, size_t bytes, const std::function<void(std::span<std::byte>)>& decode) {
    const std::shared_ptr<Slot> slot = cache.slot({array, chunk}, bytes);
    return {slot, &slot->get([&] {
                std::vector<std::byte> decoded(bytes);
                decode(decoded);
                return decoded;
            })};
}

}  // namespace fluxscope
