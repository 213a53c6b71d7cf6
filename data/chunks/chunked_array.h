// Reads boxes of an array stored in compressed chunks, with no lock and on all cores.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "data/chunks/byte_source.h"
#include "data/chunks/codecs.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

// Filters are given by the chunk, since a writer may skip one that does not help.
struct StoredChunk {
    uint64_t offset = 0;
    uint64_t bytes = 0;
    Compression compression = Compression::None;
    bool shuffled = false;
    bool endsInCrc32c = false;
};

struct ChunkIndex {
    std::string name;
    std::vector<size_t> shape;
    std::vector<size_t> chunkShape;  // chunks at the edges are stored whole
    std::vector<std::byte> fill;     // one sample; stands for the chunks that were never written
    std::unordered_map<uint64_t, StoredChunk> chunks;  // by numberOf()
    std::vector<size_t> storedOrder;  // a chunk's dimensions, the slowest first; empty for the array's own
    bool byteSwapped = false;

    // Of the chunk that holds the sample at these indices.
    uint64_t numberOf(std::span<const size_t> indices) const;
};

struct FoundChunk {
    StoredChunk stored;
    std::shared_ptr<const ByteSource> source;
};

// Where the chunk that starts at these indices lies; nothing if it was never written. Throws if that cannot
// be told. Called from many threads at once.
using ChunkFinder = std::function<std::optional<FoundChunk>(std::span<const size_t> origin)>;

class ChunkedArray {
public:
    ChunkedArray(ChunkIndex index, std::shared_ptr<const ByteSource> source);

    // For chunks that are objects of their own, and so are looked for as they are needed.
    ChunkedArray(ChunkIndex index, ChunkFinder finder);

    void read(const Slab& slab, std::span<std::byte> samples) const;

private:
    void readChunk(std::span<const size_t> origin, const Slab& slab, std::span<std::byte> samples) const;
    std::optional<FoundChunk> find(std::span<const size_t> origin) const;
    void decode(const FoundChunk& chunk, std::span<std::byte> decoded) const;

    ChunkIndex index_;
    std::shared_ptr<const ByteSource> source_;
    ChunkFinder finder_;
    uint64_t cacheKey_;
};

}  // namespace fluxscope
