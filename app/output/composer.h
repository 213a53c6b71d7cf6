// Brings the data to a workspace's page: runs its analyses, reads its maps and draws its views.
#pragma once

#include <deque>
#include <mutex>

#include "app/workspace/workspace.h"
#include "render/figure/page_painter.h"
#include "render/frame/renderer.h"
#include "render/map/map_base.h"

namespace fluxscope {

// The last few values, by their keys. Any thread may ask.
template <class Key, class Value>
class Recent {
public:
    template <class Make>
    Value get(const Key& key, const Make& make) {
        std::unique_lock lock(mutex_);
        const auto found = std::ranges::find(entries_, key, &std::pair<Key, Value>::first);
        if (found != entries_.end()) return found->second;
        lock.unlock();
        Value value = make();
        lock.lock();
        if (entries_.size() == 16) entries_.pop_front();
        return entries_.emplace_back(key, std::move(value)).second;
    }

private:
    std::mutex mutex_;
    std::deque<std::pair<Key, Value>> entries_;
};

// What is slow to make, and may serve the next preview or frame too.
struct Materials {
    Recent<std::pair<Invocation, SourcePtr>, std::shared_ptr<const Result>> results;
    Recent<std::pair<MapLook, std::shared_ptr<const Grid>>, std::shared_ptr<const MapBase>> bases;
    Recent<std::tuple<FieldPtr, std::string, std::optional<double>>, FieldPtr> maps;
    Recent<std::tuple<Scene, std::vector<SourcePtr>, QSize, double, QColor>, Frame> views;
};

// Make, use and destroy it on one thread, and paint its pages there while it lives.
class Composer {
public:
    Composer(std::vector<SourcePtr> sources, Materials& materials, Progress progress)
        : sources_(std::move(sources)), materials_(materials), progress_(std::move(progress)) {}

    // For a still figure, or for a frame of the workspace's film.
    std::vector<DrawingPtr> drawingsOf(const Workspace& workspace, bool isFrame = false);
    PagePainter pageOf(const Workspace& workspace) { return {workspace.page, drawingsOf(workspace)}; }

    Frame draw(const Scene& scene, const FrameRequest& request);

    const std::vector<std::string>& notes() const { return notes_; }
    void note(const std::string& text);

private:
    struct Subject;
    std::shared_ptr<const Result> resultOf(const Subject& subject, QString& remark);
    DrawingPtr mapOf(const Subject& subject);
    DrawingPtr plotOf(const Subject& subject);
    DrawingPtr viewOf(const Subject& subject);

    std::vector<SourcePtr> sources_;
    Materials& materials_;
    Progress progress_;
    std::optional<Renderer> renderer_;
    std::vector<std::string> notes_;
};

// The scene's, or if that has no steps, the page's. May be null.
FieldPtr timelineOf(const Workspace& workspace, std::span<const SourcePtr> sources);

// One that writes no file, whatever the workspace says. Throws if the operation does nothing else.
Invocation drawnInvocationOf(const Workspace& workspace, const Analysis& analysis);

// One of the result's maps, or else of the source's variables; with no name, the leading one.
FieldPtr fieldOfMap(const Result& result, const Source& source, const std::string& name);

// A map of the scene's first layer that has colours, or the scene as a view.
Panel mapPanelOf(const Scene& scene);
Panel viewPanelOf(const Scene& scene);

}  // namespace fluxscope
