// Reads boxes of an array stored in compressed chunks, with no lock and on all cores.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "data/chunks/byte_source.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

enum class Compression : uint8_t { None, Deflate, Zstd };

// Filters are given by the chunk, since a writer may skip one that does not help.
struct StoredChunk {
    uint64_t offset = 0;
    uint64_t bytes = 0;
    Compression compression = Compression::None;
    bool shuffled = false;
};

struct ChunkIndex {
    std::string name;
    std::vector<size_t> shape;
    std::vector<size_t> chunkShape;  // chunks at the edges are stored whole
    std::vector<std::byte> fill;     // one sample; stands for the chunks that were never written
    std::unordered_map<uint64_t, StoredChunk> chunks;  // by numberOf()

    // Of the chunk that holds the sample at these indices.
    uint64_t numberOf(std::span<const size_t> indices) const;
};

class ChunkedArray {
public:
    ChunkedArray(ChunkIndex index, std::shared_ptr<const ByteSource> source);

    void read(const Slab& slab, std::span<std::byte> samples) const;

private:
    void readChunk(std::span<const size_t> origin, const Slab& slab, std::span<std::byte> samples) const;
    void decode(const StoredChunk& chunk, std::span<std::byte> decoded) const;

    ChunkIndex index_;
    std::shared_ptr<const ByteSource> source_;
    uint64_t cacheKey_;
};

}  // namespace fluxscope
