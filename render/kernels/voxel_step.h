// One time step of a volume, as the cache keeps it: 16 bits a voxel.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "data/device/array.h"
#include "render/kernels/volume.h"

namespace fluxscope {

struct VoxelStep {
    struct CodeRange {
        uint16_t least = UINT16_MAX;  // greater than `greatest` if all are missing
        uint16_t greatest = 0;
    };

    VoxelShape shape;
    Array<uint16_t> codes;  // 0 is missing; 1..65535 spans low..high
    double low = 0;
    double high = 1;
    std::vector<CodeRange> bricks;  // of the voxels that a sample in each brick can touch

    double valuePerCode() const { return (high - low) / (UINT16_MAX - 1); }
};

// `fillRow` gives the nx values of row j on level k, NaN where missing; it is called from many threads.
// Values outside low..high are clamped. If `wraps`, the last column adjoins the first.
VoxelStep makeVoxelStep(VoxelShape shape, double low, double high, bool wraps,
                        const std::function<void(int j, int k, std::span<float> values)>& fillRow);

}  // namespace fluxscope
