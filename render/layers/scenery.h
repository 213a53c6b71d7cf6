// Everything opaque that belongs to no layer: ground, coasts, graticule and the box's edges.
#pragma once

#include <memory>
#include <vector>

#include "render/layers/feed.h"
#include "render/layers/memo.h"
#include "render/opaque/ground.h"

namespace fluxscope {

class Scenery {
public:
    struct Parts {
        std::vector<Drawable> drawables;
        std::shared_ptr<const MapArt> art;  // null until it has loaded
    };

    // `deep` is the field whose sea floor is shown, from `source`; null for level ground.
    Parts draw(const Scene& scene, const Setting& setting, const SourcePtr& source, const FieldPtr& deep,
               Vec3 lightDirection, bool coarse, Feed& feed);

private:
    using MeshPtr = std::shared_ptr<const Mesh>;
    using ArtPtr = std::shared_ptr<const MapArt>;
    using GroundMemo = Memo<Ground, Setting, std::shared_ptr<const Relief>, Vec3>;

    GroundMemo fineGround_;
    GroundMemo coarseGround_;
    Memo<MeshPtr, Setting, ArtPtr> coasts_;
    Memo<MeshPtr, Setting, ArtPtr> graticule_;
    Memo<MeshPtr, Setting> cage_;
};

}  // namespace fluxscope
