#include "render/kernels/voxel_step.h"

#include <algorithm>
#include <cmath>

#include "data/device/parallel.h"

namespace fluxscope {
namespace {

void encodeRow(std::span<const float> values, float low, float codesPerValue, uint16_t* codes) {
    for (size_t i = 0; i < values.size(); ++i) {
        const float code = std::min(std::max((values[i] - low) * codesPerValue + 1.5F, 1.F), 65535.F);
        codes[i] = static_cast<uint16_t>(static_cast<int>(std::isnan(values[i]) ? 0.F : code));
    }
}

// One row of bricks. Taking one from every code turns "missing" into the greatest, out of the minimum's way.
void measureBricks(const VoxelStep& step, int brickJ, int brickK, VoxelStep::CodeRange* bricks) {
    const VoxelShape& shape = step.shape;
    std::vector<uint16_t> leastLessOne(shape.row(), UINT16_MAX);
    std::vector<uint16_t> greatest(shape.row(), 0);
    for (int k = brickK * brickSide; k <= std::min((brickK + 1) * brickSide, shape.nz + 1); ++k) {
        for (int j = brickJ * brickSide; j <= std::min((brickJ + 1) * brickSide, shape.ny + 1); ++j) {
            const uint16_t* row = step.codes.data() + shape.indexOf(-1, j - 1, k - 1);
            for (size_t i = 0; i < greatest.size(); ++i) {
                leastLessOne[i] = std::min<uint16_t>(leastLessOne[i], row[i] - 1);
                greatest[i] = std::max(greatest[i], row[i]);
            }
        }
    }
    for (int brick = 0; brick < bricksAcross(shape.nx); ++brick) {
        const int first = brick * brickSide;
        const int count = std::min(brickSide + 1, shape.row() - first);
        const uint16_t most = std::ranges::max(std::span(greatest).subspan(first, count));
        const uint16_t least = std::ranges::min(std::span(leastLessOne).subspan(first, count)) + 1;
        if (most > 0) bricks[brick] = {least, most};
    }
}

}  // namespace

VoxelStep makeVoxelStep(VoxelShape shape, double low, double high, bool wraps,
                        const std::function<void(int, int, std::span<float>)>& fillRow) {
    VoxelStep step = {.shape = shape,
                      .codes = Array<uint16_t>(Backend::Host, shape.size()),
                      .low = low,
                      .high = high > low ? high : low + 1};
    uint16_t* const codes = step.codes.data();
    parallelEach(shape.nz, [&](int k) {
        std::vector<float> values(shape.nx);
        for (int j = 0; j < shape.ny; ++j) {
            fillRow(j, k, values);
            uint16_t* const row = codes + shape.indexOf(0, j, k);
            encodeRow(values, static_cast<float>(low), static_cast<float>(1 / step.valuePerCode()), row);
            row[-1] = row[wraps ? shape.nx - 1 : 0];
            row[shape.nx] = row[wraps ? 0 : shape.nx - 1];
        }
        std::copy_n(codes + shape.indexOf(-1, 0, k), shape.row(), codes + shape.indexOf(-1, -1, k));
        std::copy_n(codes + shape.indexOf(-1, shape.ny - 1, k), shape.row(),
                    codes + shape.indexOf(-1, shape.ny, k));
    });
    std::copy_n(codes + shape.indexOf(-1, -1, 0), shape.level(), codes);
    std::copy_n(codes + shape.indexOf(-1, -1, shape.nz - 1), shape.level(),
                codes + shape.indexOf(-1, -1, shape.nz));

    const int rows = bricksAcross(shape.ny);
    step.bricks.resize(static_cast<size_t>(bricksAcross(shape.nx)) * rows * bricksAcross(shape.nz));
    parallelEach(rows * bricksAcross(shape.nz), [&](int row) {
        measureBricks(step, row % rows, row / rows, &step.bricks[row * bricksAcross(shape.nx)]);
    });
    return step;
}

}  // namespace fluxscope
