#include "data/zarr/zarr_chunks.h"

#include <mutex>

#include "data/core/error.h"
#include "data/core/lazy.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/remote/link.h"

namespace fluxscope {
namespace {

struct Shard {
    std::shared_ptr<const ByteSource> source;  // null if it was never written
    std::vector<uint64_t> places;              // an offset and a length for each chunk
};

class Finder {
public:
    Finder(std::shared_ptr<const ObjectStore> store, std::string prefix, ZarrLayout layout, bool complete)
        : store_(std::move(store)),
          prefix_(std::move(prefix)),
          layout_(std::move(layout)),
          complete_(complete) {}

    std::vector<std::optional<FoundChunk>> findAll(std::span<const ChunkOrigin> origins) {
        if (origins.size() == 1 && !store_->isRemote()) return {find(origins[0])};
        if (currentErrand.distrustsCache) {
            const std::scoped_lock lock(mutex_);
            shards_.clear();
        }
        std::vector<std::optional<FoundChunk>> chunks(origins.size());
        overlapEach(origins.size(), mostRequestsInFlight, [&](int k) { chunks[k] = find(origins[k]); });
        return chunks;
    }

private:
    std::optional<FoundChunk> find(std::span<const size_t> origin) {
        const std::vector<size_t>& inner = layout_.index.chunkShape;
        const std::vector<size_t>& outer = layout_.sharding ? layout_.sharding->shape : inner;
        std::vector<size_t> position(origin.size());
        size_t inShard = 0;
        for (size_t d = 0; d < origin.size(); ++d) {
            position[d] = origin[d] / outer[d];
            inShard = inShard * (outer[d] / inner[d]) + origin[d] % outer[d] / inner[d];
        }
        const std::string key = prefix_ + layout_.key(position);
        FoundChunk chunk{layout_.filters};
        if (!layout_.sharding) {
            chunk.source = open(key);
            if (!chunk.source) return std::nullopt;
            chunk.stored.bytes = chunk.source->size();
            return chunk;
        }
        const size_t count = product(outer) / product(inner);
        const auto slot = slotOf(key, count);
        const Shard& shard = slot->get([&] { return readShard(key, count); });
        if (!shard.source) return std::nullopt;
        chunk.source = shard.source;
        chunk.stored.offset = shard.places[2 * inShard];
        chunk.stored.bytes = shard.places[2 * inShard + 1];
        if (chunk.stored.offset == UINT64_MAX && chunk.stored.bytes == UINT64_MAX) return std::nullopt;
        return chunk;
    }

    // An array that was deleted while open has not become an empty one. A sparse remote array would double
    // its requests by asking each time.
    bool stillExists() const {
        const auto now = std::chrono::steady_clock::now();
        if (store_->isRemote() && now < lastSeen_.load() + std::chrono::seconds(1)) return true;
        const std::array<const char*, 2> names = {".zarray", "zarr.json"};
        const bool likely = layout_.keysStartWithC;
        if (!store_->open(prefix_ + names[likely]) && !store_->open(prefix_ + names[!likely])) return false;
        lastSeen_ = now;
        return true;
    }

    std::shared_ptr<const ByteSource> open(const std::string& key) const {
        auto source = layout_.sharding ? store_->openForParts(key) : store_->open(key);
        if (source) return source;
        if (complete_ || !stillExists()) {
            throw Error(store_->name() + " is damaged: it lacks " + key, "copy or download it again");
        }
        return nullptr;
    }

    std::shared_ptr<Lazy<Shard>> slotOf(const std::string& key, size_t chunksInShard) {
        constexpr size_t mostEntries = size_t{1} << 20;  // 16 MiB of indices
        const std::scoped_lock lock(mutex_);
        if (!shards_.contains(key) && shards_.size() * (chunksInShard + 16) > mostEntries) shards_.clear();
        auto& slot = shards_[key];
        if (!slot) slot = std::make_shared<Lazy<Shard>>();
        return slot;
    }

    Shard readShard(const std::string& key, size_t count) const {
        Shard shard{open(key)};
        if (!shard.source) return shard;
        const Sharding& sharding = *layout_.sharding;
        shard.places.resize(2 * count + 1);  // with room for the checksum
        const auto index = std::as_writable_bytes(std::span(shard.places))
                               .first(16 * count + (sharding.indexEndsInCrc32c ? 4 : 0));
        const uint64_t size = shard.source->size();
        if (size >= index.size()) {
            shard.source->read(sharding.indexAtEnd ? size - index.size() : 0, index);
            if (!sharding.indexEndsInCrc32c || withoutCrc32c(index)) return shard;
        }
        throw Error(shard.source->name() + " is damaged: its index cannot be read",
                    "copy or download it again");
    }

    std::shared_ptr<const ObjectStore> store_;
    std::string prefix_;
    ZarrLayout layout_;
    bool complete_;
    mutable std::atomic<std::chrono::steady_clock::time_point> lastSeen_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<Lazy<Shard>>> shards_;
};

}  // namespace

ChunkFinder zarrChunkFinder(std::shared_ptr<const ObjectStore> store, std::string prefix, ZarrLayout layout,
                            bool complete) {
    return std::bind_front(&Finder::findAll, std::make_shared<Finder>(std::move(store), std::move(prefix),
                                                                      std::move(layout), complete));
}

}  // namespace fluxscope
