// A drawer turns one layer into what the passes draw, and keeps what it can from frame to frame.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "data/source/source.h"
#include "render/chart/lattice.h"
#include "render/frame/frame.h"
#include "render/kernels/particles.h"
#include "render/layers/feed.h"
#include "render/opaque/mesh.h"
#include "render/scene/timeline.h"

namespace fluxscope {

struct DrawContext {
    const Layer& layer;
    const Source& source;
    const FieldPtr& field;  // see baseField()
    const Setting& setting;
    const Sight& sight;
    const Field* timeline;
    double time;
    bool dark;
    float height;  // in the list of layers, within 0..1: later ones lie on top
    Feed& feed;
    const Residence& residence;

    Moment momentOf(const Field& of) const { return fluxscope::momentOf(of.info(), timeline, time); }
};

struct Legend {
    QString title;
    std::string colourMap;  // empty for the key to flux particles
    Range range;
    QString level;  // of a slice, such as "100 m"
};

struct Contribution {
    LayerStatus status;
    bool isCurrent = false;         // it shows the scene's time, at least coarsely
    double coarseness = 1;          // the field's cells to each node on show
    bool isAsFineAsScreen = false;  // so that more would not show
    std::optional<Legend> legend;
    std::function<std::string(int step)> keyOfStep;  // in the cache, at the finest level

    std::vector<Drawable> drawables;
    std::optional<Medium> medium;
    int particleCount = 0;
    float particleHeight = 0;  // above the sea, in the unit cube
    // Fills that many particles. It is given the world size of a pixel in a view 720 high.
    std::function<void(Particles, float pixelSize)> emitParticles;
};

class Drawer {
public:
    virtual ~Drawer() = default;
    virtual Contribution draw(const DrawContext& context) = 0;
};

std::unique_ptr<Drawer> makeVolumeDrawer(Backend backend);
std::unique_ptr<Drawer> makeSliceDrawer();
std::unique_ptr<Drawer> makeTracerDrawer(Backend backend);
std::unique_ptr<Drawer> makeFluxDrawer();
std::unique_ptr<Drawer> makeIsosurfaceDrawer();

// Playback asks for up to this many steps in advance.
inline constexpr int furthestAhead = 24;

}  // namespace fluxscope
