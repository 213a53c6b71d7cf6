#include "app/window/model/render_thread.h"

#include "app/window/model/task.h"
#include "render/frame/picture_file.h"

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

void RenderThread::save(DrawJob job, std::filesystem::path file) {
    const std::scoped_lock lock(mutex_);
    pictures_.emplace_back(std::move(job), std::move(file));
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
    woken_.wait(lock, stop, [this] { return next_ || !pictures_.empty() || arrived_; });
    // A picture that was asked for is still written when the window closes.
    if (stop.stop_requested() && pictures_.empty()) return false;
    const auto pictures = std::exchange(pictures_, {});
    const bool isNew = pictures.empty() && next_.has_value();
    if (isNew) last_ = *std::exchange(next_, std::nullopt);
    arrived_ = !pictures.empty();  // drawing a picture changes what the cache is loading
    const bool retries = std::exchange(retries_, false);
    lock.unlock();

    if (!renderer) renderer.emplace(options);
    if (retries) renderer->forgetFailures();
    for (const auto& [job, file] : pictures) {
        lastWasFinal_ = last_.request.size.isEmpty();
        savePicture(renderer->draw(job.scene, job.sources, job.request).image, file, "Saved from the window");
        post([this, name = QString::fromStdString(file)] { Q_EMIT saved(name); });
    }
    if (!pictures.empty()) return true;
    if (isNew || !lastWasFinal_) {
        const Frame frame = renderer->draw(last_.scene, last_.sources, last_.request);
        lastWasFinal_ = frame.isFinal;
        post([this, frame, job = last_] { Q_EMIT drew(frame, job); });
    }
    post([this, state = renderer->cacheState()] { Q_EMIT cacheChanged(state); });
    return true;
}

}  // namespace fluxscope
