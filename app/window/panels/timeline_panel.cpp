#include <QDoubleSpinBox>
#include <QLabel>
#include <QLayout>
#include <QToolButton>

#include "app/window/panels/panels.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/track.h"
#include "render/scene/labels.h"

namespace fluxscope {

QWidget* makeTimelinePanel(Studio& studio, const QList<QAction*>& buttons) {
    QWidget* panel = sideBySide({});
    panel->setContentsMargins(6, 3, 10, 3);
    panel->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    for (QAction* action : buttons) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setAutoRaise(true);
        panel->layout()->addWidget(button);
    }
    auto* track = new Track({0});
    track->setObjectName("timeline");
    track->setToolTip("Lit steps are in memory");
    QLabel* date = plainLabel();
    date->setMinimumWidth(date->fontMetrics().horizontalAdvance("0000-00-00 00:00 "));
    date->setAlignment(Qt::AlignCenter);
    auto* speed = new QDoubleSpinBox;
    speed->setRange(0.01, 60);
    speed->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
    speed->setValue(studio.document.workspace().stepsPerSecond);
    speed->setSuffix(" steps/s");
    speed->setKeyboardTracking(false);
    speed->setFocusPolicy(Qt::ClickFocus);
    for (QWidget* part : std::initializer_list<QWidget*>{track, date, speed})
        panel->layout()->addWidget(part);

    const auto refresh = [=, &studio] {
        const FieldPtr timeline = studio.timeline();
        const double time = studio.scene().time;
        std::vector<double> keys;
        for (const Keyframe& key : studio.document.workspace().film.keyframes)
            keys.push_back(key.time / studio.lastTime());
        track->setKeys(keys);
        const bool hasSteps = (timeline && timeline->info().stepCount() > 1) || !keys.empty();
        track->setEnabled(hasSteps);
        track->setHandles({hasSteps ? std::min(time / studio.lastTime(), 1.0) : 0});
        date->setText(timeline ? dateLabel(timeline->info(), time) : "No time axis");
    };
    QObject::connect(&studio.document, &Document::timeMoved, panel, refresh);
    QObject::connect(&studio, &Studio::changed, panel, [=, &studio] {
        refresh();
        const QSignalBlocker blocker(speed);
        speed->setValue(studio.document.workspace().stepsPerSecond);
    });
    QObject::connect(&studio.renderThread, &RenderThread::cacheChanged, track,
                     [=](const CacheState& state) { track->setMarks(state.steps); });
    QObject::connect(track, &Track::dragged, panel, [=, &studio](const std::vector<double>& handles) {
        // It snaps to a step within a few pixels, since only steps are data.
        const double time = handles[0] * studio.lastTime();
        const bool isNear = std::abs(time - std::round(time)) * track->width() / studio.lastTime() < 5;
        studio.setPlaying(false);
        studio.document.setTime(isNear ? std::round(time) : time);
    });
    QObject::connect(speed, &QDoubleSpinBox::valueChanged, panel, [=, &studio](double value) {
        studio.document.edit([&](Workspace& workspace) { workspace.stepsPerSecond = value; }, speed);
    });
    refresh();
    return panel;
}

}  // namespace fluxscope
