// A field as a shadowed volume.
#include "render/layers/colouring.h"
#include "render/layers/volume_stream.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

class VolumeDrawer : public Drawer {
public:
    explicit VolumeDrawer(Backend backend) : stream_(backend) {}

    Contribution draw(const DrawContext& context) override {
        const FieldInfo& info = context.field->info();
        const Setting& setting = context.setting;
        if (info.levelCount() == 1 && !setting.timeAsHeight) {
            throw Error(info.name + " has only one level and one step, which make no volume",
                        "show it as a map or on the globe");
        }
        Contribution result;
        result.isCurrent = stream_.update(context, context.field, context.sight);
        result.keyOfStep = stream_.keyOfStep();
        if (!stream_.hasVolume()) return result;
        const Range range = stream_.range();
        const Setting filled = setting.within(stream_.extent());

        // The optical depth of the full height, so that the look does not change with the exaggeration.
        constexpr double fullOpticalDepth = 24;
        const double extinction = fullOpticalDepth * context.layer.density / setting.space.size.z;
        result.medium =
            stream_.live().medium(filled.space, filled.clip, transferOf(context.layer, range, extinction));
        result.coarseness = stream_.coarseness();
        result.isAsFineAsScreen = stream_.isAsFineAsScreen();
        result.legend = {titleOf(info), context.layer.colourMap, range};
        result.status = {.note = setting.timeAsHeight ? "It has no depth, so time is its height." : "",
                         .range = range,
                         .histogram = histogramOf(stream_.sample(), range)};
        return result;
    }

private:
    VolumeStream stream_;
};

}  // namespace

std::unique_ptr<Drawer> makeVolumeDrawer(Backend backend) { return std::make_unique<VolumeDrawer>(backend); }

}  // namespace fluxscope
