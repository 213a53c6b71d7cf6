// Keeps decoded chunks that span several steps or levels, so that reading map by map decodes each once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace fluxscope {

// For all sources together. The chunk last used is kept even if it alone is larger.
inline constexpr size_t chunkCacheBytes = size_t{128} << 20;

// The chunk, from the cache or else from `decode`. Threads that want the same chunk wait for one decoding.
std::shared_ptr<const std::vector<std::byte>> cachedChunk(
    uint64_t array, uint64_t chunk, size_t bytes, const std::function<void(std::span<std::byte>)>& decode);

}  // namespace fluxscope
