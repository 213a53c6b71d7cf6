// The workspace that the window edits, with undo as a list of snapshots.
#pragma once

#include <QObject>
#include <functional>
#include <vector>

#include "app/workspace/workspace.h"

namespace fluxscope {

class Document : public QObject {
    Q_OBJECT

public:
    const Workspace& workspace() const { return current_; }
    const Scene& scene() const { return current_.scene; }

    // Edits in a row with the same `gesture`, such as the steps of one slider, are undone as one.
    void edit(const std::function<void(Workspace&)>& change, const void* gesture = nullptr);

    // Looking around is not undone. With the time, the camera and the opacities follow the keyframes.
    void setCamera(const Camera& camera);
    void setTime(double time);
    std::function<LonLat()> middle;  // see middleOf()

    bool canUndo() const { return !past_.empty(); }
    bool canRedo() const { return !future_.empty(); }
    void undo() { travel(past_, future_); }
    void redo() { travel(future_, past_); }

Q_SIGNALS:
    void edited(bool inGesture);
    void cameraMoved();
    void timeMoved();

private:
    void travel(std::vector<Workspace>& from, std::vector<Workspace>& to);

    Workspace current_;
    std::vector<Workspace> past_;
    std::vector<Workspace> future_;
    const void* gesture_ = nullptr;
};

}  // namespace fluxscope
