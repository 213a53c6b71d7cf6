// Turns scenes into frames. The window and `fluxscope render` both draw through this.
#pragma once

#include <QSize>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include "data/source/source.h"
#include "render/frame/frame.h"
#include "render/scene/scene.h"

namespace fluxscope {

struct FrameRequest {
    enum class Quality {
        Dragging,  // from what is cached, as coarse as it takes to keep the frame rate up
        Playing,   // the same, with a lower frame rate and the opaque scene at its best
        Still,     // from what is cached, at full resolution
        Final,     // waits for the finest data; the first layer that fails throws
    };

    QSize size;  // in device pixels
    double pixelRatio = 1;
    Quality quality = Quality::Final;
    bool isBare = false;  // see Frame::annotate
    bool hasDate = true;
    QColor background;     // the palette's if invalid
    std::stop_token stop;  // ends the wait for data
};

struct CacheState {
    std::vector<bool> steps;  // of the last scene's timeline: whether all layers have each at their finest
    size_t bytes = 0;
    size_t budgetBytes = 0;
};

// Make, use and destroy it on one thread, which then owns its OpenGL context. A QGuiApplication must
// exist, for fonts.
class Renderer {
public:
    struct Options {
        size_t cacheBytes = 0;  // 0 is its share of the memory budget
        // Called from a loading thread whenever something has arrived.
        std::function<void()> onArrival;
    };

    // Throws if there is no OpenGL.
    explicit Renderer(Options options);
    ~Renderer();

    // A null source is one that is not open: its layers are left out.
    Frame draw(const Scene& scene, std::span<const SourcePtr> sources, const FrameRequest& request);

    CacheState cacheState() const;

    // Tries again the loads that failed.
    void forgetFailures();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace fluxscope
