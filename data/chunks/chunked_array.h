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

using ChunkOrigin = std::vector<size_t>;  // the indices of its first sample

// Where each of these chunks lies; nothing for one that was never written. Throws if that cannot be told.
// Called from many threads at once.
using ChunkFinder = std::function<std::vector<std::optional<FoundChunk>>(std::span<const ChunkOrigin>)>;

class Turns;

class ChunkedArray {
public:
    ChunkedArray(ChunkIndex index, BytesPtr source);

    // For chunks that are looked for as they are needed. Remote ones are looked for and fetched many at a
    // time.
    ChunkedArray(ChunkIndex index, ChunkFinder finder, bool isRemote);

    void read(const Slab& slab, std::span<std::byte> samples) const;

private:
    class Reading;

    ChunkIndex index_;
    ChunkFinder finder_;
    std::shared_ptr<Turns> turns_;  // null if it is local
    uint64_t cacheKey_;
};

// Of the chunks that a slab touches: how many there are, and where number `k` starts.
size_t chunksTouched(std::span<const size_t> chunkShape, const Slab& slab);
ChunkOrigin touchedChunk(std::span<const size_t> chunkShape, const Slab& slab, size_t k);

}  // namespace fluxscope
