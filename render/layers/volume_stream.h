// Streams a field into a live volume, coarse first and then fine.
#pragma once

#include <memory>
#include <optional>

#include "render/kernels/live_volume.h"
#include "render/layers/ladder.h"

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
    bool update(const DrawContext& context, const FieldPtr& field, const Sight& sight);

    // See Contribution::keyOfStep.
    const std::function<std::string(int)>& keyOfStep() const { return keyOfStep_; }

    // The rest is valid once this is true.
    bool hasVolume() const { return shown_.has_value(); }
    LiveVolume& live() { return live_; }
    // The part of the chart that its voxels fill.
    QRectF extent() const { return shown_->steps.rung.lattice.extent(); }
    Range range() const { return shown_->range; }
    const std::vector<float>& sample() const {
        return (shown_->moment.share < 0.5F ? shown_->steps.before : shown_->steps.after)->sample;
    }
    double coarseness() const { return coarseness_; }
    bool isAsFineAsScreen() const { return isAsFineAsScreen_; }

private:
    struct Shown {
        std::string series;
        Footing<VolumeData> steps;
        Moment moment;
        Range range;
        bool operator==(const Shown&) const = default;
    };

    Ladder<VolumeData> ladder_;
    LiveVolume live_;
    FieldPtr field_;
    std::optional<Shown> shown_;
    std::function<std::string(int)> keyOfStep_;
    double coarseness_ = 1;
    bool isAsFineAsScreen_ = false;
};

}  // namespace fluxscope
