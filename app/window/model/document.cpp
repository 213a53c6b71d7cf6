#include "app/window/model/document.h"

namespace fluxscope {

void Document::edit(const std::function<void(Workspace&)>& change, const void* gesture) {
    Workspace next = current_;
    change(next);
    if (next == current_) return;
    const bool continues = gesture && gesture == gesture_;
    if (!continues) past_.push_back(current_);
    future_.clear();
    gesture_ = gesture;
    current_ = std::move(next);
    Q_EMIT edited(continues);
}

void Document::setCamera(const Camera& camera) {
    if (std::exchange(current_.scene.camera(), camera) != camera) Q_EMIT cameraMoved();
}

void Document::setTime(double time) {
    if (std::exchange(current_.scene.time, time) == time) return;
    followKeyframes(current_.scene, current_.film.keyframes, middle ? middle() : LonLat());
    Q_EMIT timeMoved();
}

void Document::travel(std::vector<Workspace>& from, std::vector<Workspace>& to) {
    if (from.empty()) return;
    to.push_back(std::exchange(current_, from.back()));
    from.pop_back();
    gesture_ = nullptr;
    const Scene& left = to.back().scene;
    if (current_.sources == to.back().sources) {
        current_.scene.time = left.time;
        current_.scene.mapCamera = left.mapCamera;
        current_.scene.globeCamera = left.globeCamera;
        current_.scene.boxCamera = left.boxCamera;
    }
    Q_EMIT edited(false);
}

}  // namespace fluxscope
