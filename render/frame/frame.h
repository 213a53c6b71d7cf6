// A finished picture, and what the window needs to know about it.
#pragma once

#include <QImage>
#include <QPointF>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/core/error.h"
#include "render/scene/scene.h"

namespace fluxscope {

// Converts between places on the sea surface and points of a frame, in device-independent pixels from its
// top left. Immutable, quick, and safe to use from any thread.
class Picker {
public:
    virtual ~Picker() = default;
    virtual std::optional<LonLat> placeAt(QPointF point) const = 0;  // nothing off the map or globe
    virtual std::optional<QPointF> pointOf(LonLat place) const = 0;  // nothing if hidden

    // The camera after dragging the scene by that many pixels. Turning orbits the box and tilts the globe;
    // panning moves the target, which spins the globe.
    virtual Camera turned(Camera camera, QPointF drag) const = 0;
    virtual Camera panned(Camera camera, QPointF drag) const = 0;
};

struct LayerStatus {
    std::optional<Error> error;    // why the layer is not drawn; it may hold questions
    std::string note;              // such as "no vertical velocity: tracers keep their depth"
    std::optional<Range> range;    // the colour range in use
    std::vector<float> histogram;  // counts of the step on show, over that range
};

struct Frame {
    QImage image;
    // If it was asked for bare: paints its words and scales, in device-independent pixels.
    std::function<void(QPainter&, const QString& fontFamily)> annotate;
    std::shared_ptr<const Picker> picker;  // null while there is nothing to draw
    std::vector<LayerStatus> layers;       // one for each of the scene's
    bool hasData = false;                  // every layer shows the scene's time, at least coarsely
    bool isFinal = false;                  // nothing finer is on its way
    bool isCoarse = false;           // some layer shows fewer cells than its field has and the screen could
    std::optional<Error> linkFault;  // why something on its way has not come

    std::string detail;   // level of detail, in words
    std::string backEnd;  // "CUDA (card)", or "CPU (AVX2)" and why not CUDA

    bool gpuFailed = false;              // so the CPU took over
    std::optional<double> exaggeration;  // in use; none if nothing has depth

    int particleCount = 0;
};

}  // namespace fluxscope
