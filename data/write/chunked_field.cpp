#include "data/write/chunked_field.h"

#include <cmath>

#include "data/chunks/codecs.h"
#include "data/core/error.h"
#include "data/dataset/samples.h"
#include "data/write/cf_layout.h"

namespace fluxscope {
namespace {

size_t valuesInChunk(const FieldInfo& info) {
    return static_cast<size_t>(readingBlock(info).rows) * info.grid->nx();
}

}  // namespace

Bytes chunkOf(const FieldInfo& info, std::span<const float> values) {
    std::vector<float> padded(values.size() < valuesInChunk(info) ? valuesInChunk(info) : 0, NAN);
    if (!padded.empty()) std::ranges::copy(std::exchange(values, padded), padded.begin());
    return shuffleAndCompress(Compression::Deflate, std::as_bytes(values), sizeof(float));
}

void ChunkedField::read(const Box& box, std::span<float> values) const {
    checkBox(info(), box, values.size());
    const int rows = readingBlock(info()).rows, nx = info().grid->nx();
    std::vector<float> decoded(valuesInChunk(info()));
    Bytes shuffled(decoded.size() * sizeof(float));
    float* out = values.data();
    for (int map = 0; map < box.step.count * box.level.count; ++map) {
        for (int j = box.j.first, held = -1; j < box.j.end(); ++j) {
            const int row = middleCellOf(j, info().grid->ny(), box.stride), first = row / rows * rows;
            if (std::exchange(held, first) != first) {
                if (!decompress(Compression::Deflate,
                                chunk(box.step.first + map / box.level.count,
                                      box.level.first + map % box.level.count, first),
                                shuffled))
                    throw Error("a chunk of " + info().name + " is damaged");
                unshuffle(shuffled.data(), decoded.size(), sizeof(float),
                          std::as_writable_bytes(std::span(decoded)));
            }
            for (int i = box.i.first; i < box.i.end(); ++i)
                *out++ = decoded[static_cast<size_t>(row - first) * nx + middleCellOf(i, nx, box.stride)];
        }
    }
}

}  // namespace fluxscope
