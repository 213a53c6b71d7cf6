// The volume on show: two time steps blended, with its transfer function, ready for rays.
#pragma once

#include <span>
#include <vector>

#include "data/device/array.h"
#include "render/kernels/half_angle.h"
#include "render/kernels/voxel_step.h"

namespace fluxscope {

// A transfer function where kernels can read it, behind the transparent entry for missing cells.
class TransferTable {
public:
    explicit TransferTable(Backend backend) : table_(backend) {}

    // Takes transferEntries entries.
    const Quad* assign(std::span<const Quad> entries);

private:
    Array<Quad> table_;
};

class LiveVolume {
public:
    struct Step {
        const VoxelStep* step = nullptr;
        const uint16_t* codes = nullptr;  // the step's, where the back end can read them
    };

    explicit LiveVolume(Backend backend);

    // low..high is the colour range.
    void blend(Step before, Step after, float share, double low, double high);
    Voxels voxels() const { return {corners_.data(), shape_}; }

    // Also finds the space that rays may skip. `clip` is in the unit cube.
    Medium medium(const Space& space, const Bounds& clip, std::span<const Quad> transfer);

private:
    struct EntryRange {
        int first;
        int last;
    };

    Backend backend_;
    VoxelShape shape_;
    Array<uint8_t> shades_;
    Array<uint32_t> corners_;
    std::vector<EntryRange> bricks_;  // the transfer entries that each can reach
    TransferTable transfer_;
    std::vector<bool> entryShows_;  // what clearance_ was made for
    Array<uint8_t> clearance_;
};

}  // namespace fluxscope
