// All that the window's panels share: the document, its open sources, playback, and the newest frame.
#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include "app/window/model/document.h"
#include "app/window/model/render_thread.h"
#include "app/window/model/source_pool.h"

namespace fluxscope {

class Studio : public QObject {
    Q_OBJECT

public:
    Studio();

    Document document;
    Links links;
    SourcePool pool;
    RenderThread renderThread;

    const Scene& scene() const { return document.scene(); }
    const Frame& frame() const { return frame_; }
    // Whether the frame shows the document as it is now, at its best.
    bool isSettled() const;
    // Null if the frame is of other layers than the document now has.
    const LayerStatus* statusOf(int layer) const;

    // In device pixels.
    void setViewSize(QSize size, double pixelRatio);
    const FrameRequest& viewRequest() const { return view_; }

    FieldPtr timeline() const;
    // The end of the timeline, in steps.
    double lastTime() const;
    // Whether the user is in the midst of moving something.
    bool isInGesture() const { return gesture_.isActive(); }
    bool isPlaying() const { return playing_; }
    void setPlaying(bool playing);

    int selectedLayer() const;  // -1 if there is none
    void selectLayer(int layer);

    int selectedAnalysis() const;  // -1 if there is none
    void selectAnalysis(int analysis);
    // What its result adds to the view: the outline of a named sea, the faces that a line snapped to, or
    // trails.
    void setMarks(std::vector<Path> marks);
    const std::vector<Path>& marks() const { return marks_; }

    // The date on show, in months since year 0, which all calendars agree on. Nothing without a timeline.
    std::optional<double> monthsNow() const;
    // To the nearest step.
    void goTo(double months);

Q_SIGNALS:
    // After the document or its open sources changed, other than in camera and time.
    void changed();
    void frameArrived();
    void playingChanged(bool playing);
    void hovered(std::optional<fluxscope::LonLat> place);
    void wantsOpened(const std::string& path);
    void wantsPanel(const fluxscope::Panel& panel);
    // One that draws has the workspace as its source.
    void wantsJob(const fluxscope::Invocation& invocation);

private:
    Scene markedScene() const;
    void redraw();
    void redrawQuickly();
    void advance();

    Frame frame_;
    DrawJob drawn_;
    FrameRequest view_;
    QTimer gesture_;  // runs while the user is moving something
    QTimer tick_;
    QElapsedTimer sinceTick_;
    bool playing_ = false;
    int selectedLayer_ = 0;
    int selectedAnalysis_ = 0;
    std::vector<Path> marks_;
};

}  // namespace fluxscope
