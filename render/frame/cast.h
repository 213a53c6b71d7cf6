// Keeps a drawer for each layer of a scene, and gathers what they contribute to one frame.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "render/layers/drawer.h"

namespace fluxscope {

// The layers' base fields: null, with the reason in the layer's status, for one that has none.
std::vector<FieldPtr> fieldsOf(const Scene& scene, std::span<const SourcePtr> sources,
                               std::vector<LayerStatus>& statuses);

class Cast {
public:
    explicit Cast(Backend backend) : residence_(backend) {}

    // One for each layer. A layer that fails has the error in its status; only a DeviceError is thrown.
    std::vector<Contribution> gather(const Scene& scene, std::span<const SourcePtr> sources,
                                     std::span<const FieldPtr> fields, const Setting& setting,
                                     const Sight& sight, const Field* timeline, Feed& feed);

private:
    struct Member {
        Layer::Kind kind = Layer::Kind::Slice;
        std::unique_ptr<Drawer> drawer;
    };

    Drawer& drawerFor(size_t layer, Layer::Kind kind);

    Residence residence_;
    std::vector<Member> members_;
};

}  // namespace fluxscope
