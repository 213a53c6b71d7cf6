// Keeps decoded chunks that span several reads, so that reading map by map or band by band decodes each once;
// and the blocks of remote files that hold their headers.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "data/chunks/byte_source.h"

namespace fluxscope {

// For all sources together: an eighth of the memory budget, up to this. The chunk last used is kept even if
// it alone is larger.
inline constexpr size_t chunkCacheBytes = size_t{128} << 20;

// Stands for one array.
uint64_t newChunkCacheKey();

// The chunk, from the cache or else from `decode`. Threads that want the same chunk wait for one decoding.
std::shared_ptr<const Bytes> cachedChunk(uint64_t array, uint64_t chunk, size_t bytes,
                                         const std::function<void(std::span<std::byte>)>& decode);

// Null unless it is ready.
std::shared_ptr<const Bytes> findCachedChunk(uint64_t array, uint64_t chunk);

}  // namespace fluxscope
