// The one thread that draws. It always takes the newest scene, and draws again when finer data arrive.
#pragma once

#include <QObject>
#include <condition_variable>

#include <mutex>
#include <optional>
#include <thread>

#include "render/frame/renderer.h"

namespace fluxscope {

struct DrawJob {
    Scene scene;
    std::vector<SourcePtr> sources;
    FrameRequest request;
};

// Its signals are emitted on the thread that made it.
class RenderThread : public QObject {
    Q_OBJECT

public:
    RenderThread();

    void draw(DrawJob job);
    // Tries again the loads that failed.
    void retry();

Q_SIGNALS:
    void drew(const fluxscope::Frame& frame, const fluxscope::DrawJob& job);
    void cacheChanged(const fluxscope::CacheState& state);

    void failed(const fluxscope::Error& error);

private:
    void serve(const std::stop_token& stop);
    // Runs the next piece of work, or returns false when told to stop.
    bool serveOne(std::optional<Renderer>& renderer, const Renderer::Options& options,
                  const std::stop_token& stop);
    void post(std::function<void()> signal);

    std::mutex mutex_;
    std::condition_variable_any woken_;
    std::optional<DrawJob> next_;

    bool arrived_ = false;
    bool retries_ = false;
    // The render thread's own.
    DrawJob last_;
    bool lastWasFinal_ = true;
    std::jthread thread_;
};

}  // namespace fluxscope
