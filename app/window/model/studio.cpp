#include "app/window/model/studio.h"

#include <algorithm>

#include "render/scene/timeline.h"

namespace fluxscope {

using Quality = FrameRequest::Quality;

Studio::Studio() : pool(document, links) {
    document.middle = [this] {
        return document.workspace().film.keyframes.size() > 1 ? middleOf(scene(), pool.sources()) : LonLat();
    };
    gesture_.setSingleShot(true);
    gesture_.setInterval(200);
    tick_.setSingleShot(true);
    connect(&gesture_, &QTimer::timeout, this, &Studio::redraw);
    connect(&tick_, &QTimer::timeout, this, &Studio::advance);
    connect(&document, &Document::edited, this, [this](bool inGesture) {
        inGesture ? redrawQuickly() : redraw();
        Q_EMIT changed();
    });
    connect(&document, &Document::cameraMoved, this, &Studio::redrawQuickly);
    connect(&document, &Document::timeMoved, this, [this] { playing_ ? redraw() : redrawQuickly(); });
    connect(&pool, &SourcePool::changed, this, [this] {
        redraw();
        Q_EMIT changed();
    });
    // The cache tries again by itself what may pass.
    connect(&links, &Links::retrying, this, [this](Recovery recovery) {
        if (recovery == Recovery::Reconnect) renderThread.retry();
    });
    connect(&renderThread, &RenderThread::drew, this, [this](const Frame& frame, const DrawJob& job) {
        frame_ = frame;
        drawn_ = job;
        links.report(this, frame.linkFault);
        if (frame.hasData && job.sources == pool.sources()) pool.complete();
        // Playback moves on with each frame that has its data, so it waits for a slow source and never skips.
        constexpr qint64 shortestFrameMs = 16;
        if (playing_ && frame.hasData && !tick_.isActive())
            tick_.start(static_cast<int>(std::max<qint64>(shortestFrameMs - sinceTick_.elapsed(), 0)));
        Q_EMIT frameArrived();
    });
}

bool Studio::isSettled() const {
    return frame_.isFinal && drawn_.request.quality == Quality::Still && drawn_.request.size == view_.size &&
           drawn_.scene == markedScene() && drawn_.sources == pool.sources() &&
           std::ranges::none_of(drawn_.sources,
                                [](const SourcePtr& source) { return source && source->isProvisional; });
}

const LayerStatus* Studio::statusOf(int layer) const {
    if (layer < 0 || layer >= std::ssize(frame_.layers) || drawn_.sources != pool.sources()) return nullptr;
    const auto identity = [layer](const Scene& of) {
        return std::tie(of.layers[layer].kind, of.layers[layer].source, of.layers[layer].variable);
    };
    return layer < std::ssize(scene().layers) && identity(scene()) == identity(drawn_.scene)
               ? &frame_.layers[layer]
               : nullptr;
}

void Studio::setViewSize(QSize size, double pixelRatio) {
    const bool isFirst = view_.size.isEmpty();
    view_ = {size, pixelRatio};
    isFirst ? redraw() : redrawQuickly();
}

FieldPtr Studio::timeline() const { return timelineField(scene(), pool.sources()); }

double Studio::lastTime() const {
    if (const FieldPtr field = timeline(); field && field->info().stepCount() > 1)
        return field->info().stepCount() - 1;
    // Particles and keyframes also move in a field that does not change.
    constexpr double steadySteps = 1000;
    const bool hasParticles = std::ranges::any_of(scene().layers, [](const Layer& layer) {
        return layer.kind == Layer::Kind::Tracers || layer.kind == Layer::Kind::FluxParticles;
    });
    return hasParticles ? steadySteps
           : document.workspace().film.keyframes.empty()
               ? 0
               : document.workspace().film.keyframes.back().time + 1;
}

void Studio::setPlaying(bool playing) {
    if (playing == std::exchange(playing_, playing)) return;
    tick_.stop();
    sinceTick_.start();
    redraw();
    Q_EMIT playingChanged(playing);
}

int Studio::selectedLayer() const {
    return std::min(selectedLayer_, static_cast<int>(scene().layers.size()) - 1);
}

void Studio::selectLayer(int layer) {
    if (layer >= 0 && layer != std::exchange(selectedLayer_, layer)) Q_EMIT changed();
}

int Studio::selectedAnalysis() const {
    return std::min(selectedAnalysis_, static_cast<int>(document.workspace().analyses.size()) - 1);
}

void Studio::selectAnalysis(int analysis) { selectedAnalysis_ = std::max(analysis, 0); }

void Studio::setMarks(std::vector<Path> marks) {
    if (marks == marks_) return;
    marks_ = std::move(marks);
    redraw();
}

Scene Studio::markedScene() const {
    Scene marked = sceneOf(document.workspace());
    marked.outlines.insert(marked.outlines.end(), marks_.begin(), marks_.end());
    return marked;
}

std::optional<double> Studio::monthsNow() const {
    const FieldPtr field = timeline();
    if (!field || !field->info().time) return {};
    return toMonths(field->info().time->calendar, secondsAt(*field->info().time, scene().time));
}

void Studio::goTo(double months) {
    const FieldPtr field = timeline();
    if (!field || !field->info().time) return;
    setPlaying(false);
    document.setTime(nearestStep(*field->info().time, months));
}

void Studio::redraw() {
    if (view_.size.isEmpty()) return;
    view_.quality = gesture_.isActive() ? Quality::Dragging : playing_ ? Quality::Playing : Quality::Still;
    renderThread.draw({markedScene(), pool.sources(), view_});
}

void Studio::redrawQuickly() {
    gesture_.start();
    redraw();
}

void Studio::advance() {
    constexpr double longestSeconds = 0.15;
    const double seconds = std::clamp(sinceTick_.restart() * 1e-3, 1e-3, longestSeconds);
    const double last = lastTime();
    if (last == 0) return;
    document.setTime(scene().time >= last
                         ? 0
                         : std::min(scene().time + seconds * document.workspace().stepsPerSecond, last));
}

}  // namespace fluxscope
