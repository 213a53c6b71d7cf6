#include "app/window/model/render_thread.h"

#include "app/window/model/task.h"

namespace fluxscope {

RenderThread::RenderThread() : thread_([this](const std::stop_token& stop) { serve(stop); }) {}

void RenderThread::draw(DrawJob job) {
    const std::scoped_lock lock(mutex_);
    next_ = std::move(job);
    woken_.notify_one();
}

void RenderThread::retry() {
    const std::scoped_lock lock(mutex_);
    retries_ = arrived_ = true;
    woken_.notify_one();
}

void RenderThread::post(std::function<void()> signal) {
    QMetaObject::invokeMethod(this, std::move(signal), Qt::QueuedConnection);
}

void RenderThread::serve(const std::stop_token& stop) {
    const Renderer::Options options = {.onArrival = [this] {
        const std::scoped_lock lock(mutex_);
        arrived_ = true;
        woken_.notify_one();
    }};
    std::optional<Renderer> renderer;
    while (true) {
        try {
            if (!serveOne(renderer, options, stop)) return;
        } catch (...) {
            post([this, error = currentError()] { Q_EMIT failed(error); });
        }
    }
}

bool RenderThread::serveOne(std::optional<Renderer>& renderer, const Renderer::Options& options,
                            const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    woken_.wait(lock, stop, [this] { return next_ || arrived_; });
    if (stop.stop_requested()) return false;
    const bool isNew = next_.has_value();
    if (isNew) last_ = *std::exchange(next_, std::nullopt);
    arrived_ = false;
    const bool retries = std::exchange(retries_, false);
    lock.unlock();

    if (!renderer) renderer.emplace(options);
    if (retries) renderer->forgetFailures();
    if (isNew || !lastWasFinal_) {
        const Frame frame = renderer->draw(last_.scene, last_.sources, last_.request);
        lastWasFinal_ = frame.isFinal;
        post([this, frame, job = last_] { Q_EMIT drew(frame, job); });
    }
    post([this, state = renderer->cacheState()] { Q_EMIT cacheChanged(state); });
    return true;
}

}  // namespace fluxscope
