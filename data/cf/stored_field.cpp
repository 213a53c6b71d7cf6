#include "data/cf/stored_field.h"

#include <algorithm>

#include "data/field/derived.h"

namespace fluxscope {

void StoredField::read(const Box& box, std::span<float> values) const {
    if (confirmGrid) confirmGrid();
    const int nx = info.grid->nx();
    const int ny = info.grid->ny();
    int factor = 1;
    for (const int stored : variable.coarseFactors) factor = stored <= box.stride ? stored : factor;
    Box rest = box;
    rest.stride /= factor;
    readThinned(blocksOf(nx, factor), blocksOf(ny, factor), info.block, rest, values,
                [&](const Box& part, std::span<float> into) { readInOrder(part, factor, into); });
    for (size_t n = 0; holes && n < values.size(); ++n) {
        const size_t j = middleCellOf(box.j.first + n / box.i.count % box.j.count, ny, box.stride);
        if ((*holes)[j * nx + middleCellOf(box.i.first + n % box.i.count, nx, box.stride)]) values[n] = NAN;
    }
}

void StoredField::readInOrder(const Box& box, int factor, std::span<float> values) const {
    std::array ranges{box.step, box.level, box.j, box.i};
    if (bottomFirst) ranges[1].first = info.levelCount() - box.level.first - box.level.count;
    ranges[3].first += firstColumn;

    const size_t rank = variable.dimensions.size();
    Slab slab{std::vector<size_t>(rank, 0), std::vector<size_t>(rank, 1), factor};
    for (const auto& [dimension, index] : chosen) slab.start[dimension] = index;
    for (size_t axis = 0; axis < 4; ++axis) {
        if (dimensionOf[axis] < 0) continue;
        slab.start[dimensionOf[axis]] = ranges[axis].first;
        slab.count[dimensionOf[axis]] = ranges[axis].count;
    }

    // How far apart the neighbours along each of our axes are in what the file gives.
    std::array<ptrdiff_t, 4> strides{};
    bool inOrder = true;
    ptrdiff_t ourStride = 1;
    for (size_t axis = 4; axis-- > 0; ourStride *= ranges[axis].count) {
        if (ranges[axis].count == 1) continue;
        strides[axis] = product(std::span(slab.count).subspan(dimensionOf[axis] + 1));
        if (axis == 1 && bottomFirst) strides[axis] = -strides[axis];
        inOrder &= strides[axis] == ourStride;
    }
    if (inOrder) {
        packing.read(*dataset, variable, slab, values);
        return;
    }

    std::vector<float> stored(values.size());
    packing.read(*dataset, variable, slab, stored);
    const float* top = stored.data() + (bottomFirst ? -strides[1] * (box.level.count - 1) : 0);
    float* out = values.data();
    for (int step = 0; step < box.step.count; ++step) {
        for (int level = 0; level < box.level.count; ++level) {
            for (int j = 0; j < box.j.count; ++j) {
                const float* row = top + step * strides[0] + level * strides[1] + j * strides[2];
                for (int i = 0; i < box.i.count; ++i) *out++ = row[i * strides[3]];
            }
        }
    }
}

}  // namespace fluxscope
