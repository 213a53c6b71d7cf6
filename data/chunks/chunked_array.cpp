#include "data/chunks/chunked_array.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "data/chunks/chunk_cache.h"
#include "data/core/error.h"
#include "data/dataset/samples.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/remote/link.h"
#include "data/remote/turns.h"

namespace fluxscope {
namespace {

// Borrows a thread's own buffer: fresh memory for each chunk would cost as much in page faults as the
// unshuffling does. A huge buffer is not kept.
class Scratch {
public:
    Scratch(std::vector<std::byte>& buffer, size_t size) : buffer_(buffer), size_(size) {
        if (buffer.size() < size) buffer.resize(size);
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        if (buffer_.size() > size_t{32} << 20) buffer_ = std::vector<std::byte>();
    }

    std::span<std::byte> bytes() const { return {buffer_.data(), size_}; }

private:
    std::vector<std::byte>& buffer_;
    size_t size_;
};

// Brings a decoded chunk to the array's order of dimensions and this machine's order of bytes.
void rearrange(const ChunkIndex& index, bool shuffled, std::span<std::byte> chunk) {
    const size_t width = index.fill.size();
    const size_t count = chunk.size() / width;
    std::vector<std::byte> stored(chunk.begin(), chunk.end());
    if (shuffled) unshuffle(chunk.data(), count, width, stored);

    const std::vector<size_t>& shape = index.chunkShape;
    std::vector<size_t> strides(shape.size());
    for (size_t k = shape.size(), stride = width; k-- > 0;) {
        const size_t d = index.storedOrder.empty() ? k : index.storedOrder[k];
        strides[d] = std::exchange(stride, stride * shape[d]);
    }
    std::vector<size_t> at(shape.size());
    const size_t flip = index.byteSwapped ? width - 1 : 0;
    for (size_t k = 0, from = 0; k < count; ++k) {
        for (size_t byte = 0; byte < width; ++byte) chunk[k * width + byte] = stored[from + (byte ^ flip)];
        for (size_t d = shape.size(); d-- > 0;) {
            from += strides[d];
            if (++at[d] < shape[d]) break;
            from -= strides[d] * std::exchange(at[d], 0);
        }
    }
}

bool needsRearranging(const ChunkIndex& index) {
    return index.byteSwapped || !std::ranges::is_sorted(index.storedOrder);
}

// What a chunk and a slab have in common, as runs of samples that are consecutive in both.
class Overlap {
public:
    Overlap(std::span<const size_t> origin, std::span<const size_t> chunkShape, const Slab& slab) {
        size_t chunkStride = 1;
        size_t slabStride = 1;
        for (size_t d = origin.size(); d-- > 0;) {
            const size_t begin = std::max(origin[d], slab.start[d]);
            const size_t count = std::min(origin[d] + chunkShape[d], slab.start[d] + slab.count[d]) - begin;
            inChunk_ += (begin - origin[d]) * chunkStride;
            inSlab_ += (begin - slab.start[d]) * slabStride;
            if (run_ == chunkStride && run_ == slabStride) {
                run_ *= count;
            } else {
                loops_.push_back({count, chunkStride, slabStride});
            }
            chunkStride *= chunkShape[d];
            slabStride *= slab.count[d];
        }
    }

    // Calls copy(first sample in the chunk, first sample in the slab, count).
    template <class Copy>
    void forRuns(const Copy& copy) const {
        visit(loops_.size(), inChunk_, inSlab_, copy);
    }

private:
    struct Loop {
        size_t count;
        size_t chunkStride;
        size_t slabStride;
    };

    template <class Copy>
    void visit(size_t depth, size_t inChunk, size_t inSlab, const Copy& copy) const {
        if (depth == 0) return copy(inChunk, inSlab, run_);
        const Loop& loop = loops_[depth - 1];
        for (size_t k = 0; k < loop.count; ++k) {
            visit(depth - 1, inChunk + k * loop.chunkStride, inSlab + k * loop.slabStride, copy);
        }
    }

    std::vector<Loop> loops_;  // the innermost first
    size_t run_ = 1;
    size_t inChunk_ = 0;
    size_t inSlab_ = 0;
};

size_t touchedAlong(size_t d, std::span<const size_t> chunkShape, const Slab& slab) {
    return (slab.start[d] + slab.count[d] - 1) / chunkShape[d] - slab.start[d] / chunkShape[d] + 1;
}

Error damageIn(const ByteSource& source, const std::string& array) {
    return Error(source.name() + " is damaged: a chunk of " + array + " cannot be decoded",
                 "copy or download it again");
}

// Brings the stored bytes of remote chunks into memory, with one call to each source.
void fetchAll(std::span<std::optional<FoundChunk>> chunks, const std::string& array) {
    std::vector<Bytes> stored(chunks.size());
    std::map<const ByteSource*, std::vector<RangeRead>> reads;
    for (size_t k = 0; k < chunks.size(); ++k) {
        if (!chunks[k] || !chunks[k]->source->isRemote()) continue;
        const auto& [place, source] = *chunks[k];
        if (currentErrand.distrustsCache) source->forget();
        if (place.bytes > source->size()) throw damageIn(*source, array);
        stored[k].resize(place.bytes);
        reads[source.get()].push_back({place.offset, stored[k]});
    }
    overlapEach(reads.size(), mostRequestsInFlight, [&](int k) {
        auto& [source, ranges] = *std::next(reads.begin(), k);
        source->readMany(ranges);
    });
    for (size_t k = 0; k < chunks.size(); ++k) {
        if (!chunks[k] || !chunks[k]->source->isRemote()) continue;
        chunks[k]->source = std::make_shared<MemoryBytes>(chunks[k]->source->name(), std::move(stored[k]));
        chunks[k]->stored.offset = 0;
    }
}

}  // namespace

uint64_t ChunkIndex::numberOf(std::span<const size_t> indices) const {
    uint64_t number = 0;
    for (size_t d = 0; d < shape.size(); ++d) {
        number = number * ((shape[d] + chunkShape[d] - 1) / chunkShape[d]) + indices[d] / chunkShape[d];
    }
    return number;
}

size_t chunksTouched(std::span<const size_t> chunkShape, const Slab& slab) {
    size_t count = 1;
    for (size_t d = 0; d < chunkShape.size(); ++d) count *= touchedAlong(d, chunkShape, slab);
    return count;
}

ChunkOrigin touchedChunk(std::span<const size_t> chunkShape, const Slab& slab, size_t k) {
    ChunkOrigin origin(chunkShape.size());
    for (size_t d = origin.size(); d-- > 0;) {
        const size_t touched = touchedAlong(d, chunkShape, slab);
        origin[d] = (slab.start[d] / chunkShape[d] + k % touched) * chunkShape[d];
        k /= touched;
    }
    return origin;
}

class ChunkedArray::Reading {
public:
    Reading(const ChunkedArray& array, const Slab& slab, std::span<std::byte> samples)
        : array_(array),
          index_(array.index_),
          slab_(slab),
          samples_(samples),
          chunkBytes_(product(index_.chunkShape) * index_.fill.size()) {}

    void readLocal() const {
        parallelEach(chunksTouched(index_.chunkShape, slab_), [&](size_t k) {
            const ChunkOrigin origin = touchedChunk(index_.chunkShape, slab_, k);
            place(origin, array_.finder_({&origin, 1})[0]);
        });
    }

    // In batches that bound the stored bytes in memory. Two overlap, so that the link is not idle between
    // them.
    void readRemote() const {
        const size_t count = chunksTouched(index_.chunkShape, slab_);
        const size_t perBatch = std::clamp<size_t>((size_t{16} << 20) / chunkBytes_, 2, 4096);
        overlapEach((count - 1) / perBatch + 1, 2, [&](size_t batch) {
            std::vector<ChunkOrigin> origins;
            for (size_t k = batch * perBatch; k < std::min(count, (batch + 1) * perBatch); ++k)
                origins.push_back(touchedChunk(index_.chunkShape, slab_, k));
            // Most are served by the turn of another, and need not wait for each other afterwards.
            if (!takeCached(origins)) return;
            array_.turns_->take(index_.numberOf(origins[0]), [&] {
                if (takeCached(origins)) withSecondLook([&] { fetchAndPlace(origins); });
            });
        });
    }

private:
    // Places those that are cached, and returns whether any are left.
    bool takeCached(std::vector<ChunkOrigin>& origins) const {
        std::erase_if(origins, [&](const ChunkOrigin& origin) {
            const auto cached = findCachedChunk(array_.cacheKey_, index_.numberOf(origin));
            if (cached) copy(origin, *cached);
            return cached != nullptr;
        });
        return !origins.empty();
    }

    void fetchAndPlace(std::span<const ChunkOrigin> origins) const {
        std::vector<std::optional<FoundChunk>> chunks = array_.finder_(origins);
        fetchAll(chunks, index_.name);
        parallelFor(origins.size(), 1, [&](int k, int) { place(origins[k], chunks[k]); });
    }

    void place(const ChunkOrigin& origin, const std::optional<FoundChunk>& chunk) const {
        if (!chunk) {
            Overlap(origin, index_.chunkShape, slab_).forRuns([&](size_t, size_t to, size_t count) {
                for (size_t k = to; k < to + count; ++k)
                    std::ranges::copy(index_.fill, &samples_[k * index_.fill.size()]);
            });
        } else if (isWorthKeeping(origin)) {
            copy(origin, *cachedChunk(array_.cacheKey_, index_.numberOf(origin), chunkBytes_ + 1,
                                      [&](std::span<std::byte> decoded) { decode(*chunk, decoded); }));
        } else {
            thread_local Bytes buffer;
            const Scratch decoded(buffer, chunkBytes_ + 1);
            decode(*chunk, decoded.bytes());
            copy(origin, decoded.bytes());
        }
    }

    // If it holds other maps than those read now, which are likely to come next; or of a lone map, other
    // rows. Of a remote chunk, so is the value under a moving cursor.
    bool isWorthKeeping(const ChunkOrigin& origin) const {
        bool holdsMore = array_.turns_ && samples_.size() == index_.fill.size();
        const size_t rank = origin.size();
        const bool isLoneMap =
            rank >= 2 && product(index_.shape) == index_.shape[rank - 2] * index_.shape[rank - 1];
        for (size_t d = 0; d + (isLoneMap ? 1 : 2) < rank; ++d) {
            const size_t end = std::min(origin[d] + index_.chunkShape[d], index_.shape[d]);
            holdsMore |= origin[d] < slab_.start[d] || end > slab_.start[d] + slab_.count[d];
        }
        return holdsMore;
    }

    // One byte more than the chunk's: the last says whether it is still shuffled.
    void decode(const FoundChunk& chunk, std::span<std::byte> marked) const {
        const auto& [stored, source] = chunk;
        const std::span<std::byte> decoded = marked.first(chunkBytes_);
        if (stored.compression == Compression::None && !stored.endsInCrc32c &&
            stored.bytes == decoded.size()) {
            source->read(stored.offset, decoded);
        } else {
            if (stored.bytes > source->size()) throw damageIn(*source, index_.name);
            thread_local Bytes buffer;
            const Scratch scratch(buffer, stored.bytes);
            source->read(stored.offset, scratch.bytes());
            const auto bytes = stored.endsInCrc32c ? withoutCrc32c(scratch.bytes()) : scratch.bytes();
            if (!bytes || !decompress(stored.compression, *bytes, decoded))
                throw damageIn(*source, index_.name);
        }
        if (needsRearranging(index_)) rearrange(index_, stored.shuffled, decoded);
        marked.back() = std::byte(stored.shuffled && !needsRearranging(index_));
    }

    void copy(const ChunkOrigin& origin, std::span<const std::byte> marked) const {
        const size_t width = index_.fill.size();
        Overlap(origin, index_.chunkShape, slab_).forRuns([&](size_t from, size_t to, size_t count) {
            if (marked.back() != std::byte()) {
                unshuffle(&marked[from], chunkBytes_ / width, width,
                          samples_.subspan(to * width, count * width));
            } else {
                std::memcpy(&samples_[to * width], &marked[from * width], count * width);
            }
        });
    }

    const ChunkedArray& array_;
    const ChunkIndex& index_;
    const Slab& slab_;
    std::span<std::byte> samples_;
    size_t chunkBytes_;
};

ChunkedArray::ChunkedArray(ChunkIndex index, BytesPtr source) : cacheKey_(newChunkCacheKey()) {
    auto places = std::exchange(index.chunks, {});
    index_ = index;
    finder_ = [index = std::move(index), places = std::move(places),
               source = std::move(source)](std::span<const ChunkOrigin> origins) {
        std::vector<std::optional<FoundChunk>> chunks(origins.size());
        for (size_t k = 0; k < origins.size(); ++k) {
            if (const auto found = places.find(index.numberOf(origins[k])); found != places.end())
                chunks[k] = {found->second, source};
        }
        return chunks;
    };
}

ChunkedArray::ChunkedArray(ChunkIndex index, ChunkFinder finder, bool isRemote)
    : index_(std::move(index)),
      finder_(std::move(finder)),
      turns_(isRemote ? std::make_shared<Turns>() : nullptr),
      cacheKey_(newChunkCacheKey()) {}

void ChunkedArray::read(const Slab& slab, std::span<std::byte> samples) const {
    if (samples.empty()) return;
    const Reading reading(*this, slab, samples);
    turns_ ? reading.readRemote() : reading.readLocal();
}

}  // namespace fluxscope
