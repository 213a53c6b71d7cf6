// Streams a field into a live volume, coarse first and then fine.
#pragma once

#include <memory>
#include <optional>

#include "render/kernels/live_volume.h"
#include "render/layers/drawer.h"

namespace fluxscope {

struct VolumeData {
    VoxelStep voxels;
    std::vector<float> sample;
};

class VolumeStream {
public:
    explicit VolumeStream(Backend backend) : live_(backend) {}

    // Brings the volume to the context's time if its steps are there, and says whether they were. Until then
    // the last volume of the same field stays.
    bool update(const DrawContext& context, const FieldPtr& field, Range range);

    // The rest is valid once this is true.
    bool hasVolume() const { return shown_.has_value(); }
    LiveVolume& live() { return live_; }
    const std::vector<float>& sample() const { return sample_; }
    double coarseness() const { return coarseness_; }

    // See Contribution::keyOfStep.
    static std::function<std::string(int)> stepKeys(const DrawContext& context, const FieldPtr& field);

private:
    struct Shown {
        std::string series;
        VoxelShape shape;
        Moment moment;
        Range range;
        bool operator==(const Shown&) const = default;
    };

    LiveVolume live_;
    FieldPtr field_;
    std::optional<Shown> shown_;
    std::vector<float> sample_;
    double coarseness_ = 1;
};

}  // namespace fluxscope
