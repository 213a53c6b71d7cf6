#include "data/chunks/chunked_array.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "data/chunks/chunk_cache.h"
#include "data/core/error.h"
#include "data/dataset/samples.h"
#include "data/device/parallel.h"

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

std::atomic<uint64_t> arraysMade;

}  // namespace

uint64_t ChunkIndex::numberOf(std::span<const size_t> indices) const {
    uint64_t number = 0;
    for (size_t d = 0; d < shape.size(); ++d) {
        number = number * ((shape[d] + chunkShape[d] - 1) / chunkShape[d]) + indices[d] / chunkShape[d];
    }
    return number;
}

ChunkedArray::ChunkedArray(ChunkIndex index, std::shared_ptr<const ByteSource> source)
    : index_(std::move(index)), source_(std::move(source)), cacheKey_(arraysMade++) {}

ChunkedArray::ChunkedArray(ChunkIndex index, ChunkFinder finder)
    : index_(std::move(index)), finder_(std::move(finder)), cacheKey_(arraysMade++) {}

std::optional<FoundChunk> ChunkedArray::find(std::span<const size_t> origin) const {
    if (finder_) return finder_(origin);
    const auto found = index_.chunks.find(index_.numberOf(origin));
    return found == index_.chunks.end() ? std::nullopt : std::optional(FoundChunk{found->second, source_});
}

void ChunkedArray::read(const Slab& slab, std::span<std::byte> samples) const {
    if (samples.empty()) return;
    const std::vector<size_t>& shape = index_.chunkShape;
    std::vector<size_t> touched(shape.size());
    for (size_t d = 0; d < shape.size(); ++d) {
        touched[d] = (slab.start[d] + slab.count[d] - 1) / shape[d] - slab.start[d] / shape[d] + 1;
    }
    parallelEach(product(touched), [&](size_t k) {
        std::vector<size_t> origin(shape.size());
        for (size_t d = shape.size(); d-- > 0; k /= touched[d]) {
            origin[d] = (slab.start[d] / shape[d] + k % touched[d]) * shape[d];
        }
        readChunk(origin, slab, samples);
    });
}

void ChunkedArray::readChunk(std::span<const size_t> origin, const Slab& slab,
                             std::span<std::byte> samples) const {
    const size_t width = index_.fill.size();
    const Overlap overlap(origin, index_.chunkShape, slab);
    const std::optional<FoundChunk> found = find(origin);
    if (!found) {
        overlap.forRuns([&](size_t, size_t to, size_t count) {
            for (size_t k = to; k < to + count; ++k) std::ranges::copy(index_.fill, &samples[k * width]);
        });
        return;
    }

    const FoundChunk& chunk = *found;
    const bool shuffled = chunk.stored.shuffled && !needsRearranging(index_);
    const size_t chunkSamples = product(index_.chunkShape);
    const auto copyFrom = [&](const std::byte* decoded) {
        overlap.forRuns([&](size_t from, size_t to, size_t count) {
            if (shuffled) {
                unshuffle(decoded + from, chunkSamples, width, samples.subspan(to * width, count * width));
            } else {
                std::memcpy(&samples[to * width], decoded + from * width, count * width);
            }
        });
    };

    // A chunk is worth keeping if it holds other maps than those read now: they are likely to come next.
    bool holdsOtherMaps = false;
    for (size_t d = 0; d + 2 < origin.size(); ++d) {
        const size_t end = std::min(origin[d] + index_.chunkShape[d], index_.shape[d]);
        holdsOtherMaps |= origin[d] < slab.start[d] || end > slab.start[d] + slab.count[d];
    }
    if (holdsOtherMaps) {
        const auto decodeInto = [&](std::span<std::byte> decoded) { decode(chunk, decoded); };
        copyFrom(cachedChunk(cacheKey_, index_.numberOf(origin), chunkSamples * width, decodeInto)->data());
    } else {
        thread_local std::vector<std::byte> buffer;
        const Scratch decoded(buffer, chunkSamples * width);
        decode(chunk, decoded.bytes());
        copyFrom(decoded.bytes().data());
    }
}

void ChunkedArray::decode(const FoundChunk& chunk, std::span<std::byte> decoded) const {
    const auto& [stored, source] = chunk;
    const auto damage = [&] {
        return Error(chunk.source->name() + " is damaged: a chunk of " + index_.name + " cannot be decoded",
                     "copy or download it again");
    };
    if (stored.compression == Compression::None && !stored.endsInCrc32c && stored.bytes == decoded.size()) {
        source->read(stored.offset, decoded);
    } else {
        if (stored.bytes > source->size()) throw damage();
        thread_local std::vector<std::byte> buffer;
        const Scratch scratch(buffer, stored.bytes);
        source->read(stored.offset, scratch.bytes());
        const auto bytes = stored.endsInCrc32c ? withoutCrc32c(scratch.bytes()) : scratch.bytes();
        if (!bytes || !decompress(stored.compression, *bytes, decoded)) throw damage();
    }
    if (needsRearranging(index_)) rearrange(index_, stored.shuffled, decoded);
}

}  // namespace fluxscope
