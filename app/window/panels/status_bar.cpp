#include <QLabel>
#include <QLocale>
#include <QStatusBar>
#include <cmath>

#include "analysis/operation/selection.h"
#include "app/window/model/edits.h"
#include "app/window/model/task.h"
#include "app/window/panels/panels.h"
#include "app/window/widgets/layouts.h"
#include "render/scene/labels.h"
#include "render/scene/timeline.h"

namespace fluxscope {
namespace {

// From the field's own grid, not from the picture.
QString valueText(const Field& field, LonLat place, int step, std::optional<double> depthM) {
    const FieldInfo& info = field.info();
    const std::optional<size_t> cell = info.grid->cellAt(place);
    if (!cell) return {};
    float value = NAN;
    const Box box = {{step, 1},
                     {},
                     {static_cast<int>(*cell / info.grid->nx()), 1},
                     {static_cast<int>(*cell % info.grid->nx()), 1}};
    readAtDepth(field, box, chooseLevel(info, depthM), {&value, 1});
    QString text =
        QString::fromStdString(info.name) +
        (std::isnan(value) ? " is missing" : " = " + numberLabel(value, 5) + " " + typesetUnits(info.units));
    if (info.depth) text += " at " + numberLabel(depthM.value_or(info.depth->depthsM.front())) + " m";
    return info.time ? text + ", " + dateLabel(info, step) : text;
}

// Reads one value at a time, and then goes on to wherever the cursor is by then.
class Readout : public QLabel {
public:
    explicit Readout(Studio& studio) : studio_(studio) {
        setObjectName("readout");
        setTextFormat(Qt::PlainText);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }

    void follow(std::optional<LonLat> place) {
        place_ = place;
        if (reading_.isRunning()) return;
        const Subject subject = selectedSubject(studio_);
        if (!place || subject.source < 0 || studio_.selectedLayer() < 0) return clear();
        const FieldPtr field = studio_.pool.source(subject.source)->reported(subject.variable);
        const Layer& layer = studio_.scene().layers[studio_.selectedLayer()];
        const bool isDeep = layer.kind == Layer::Kind::Slice && field->info().depth &&
                            layer.depthM > field->info().depth->depthsM.front();
        const bool isOfLibrary = layer.kind == Layer::Kind::Platforms;
        const int step = momentOf(field->info(), studio_.timeline().get(), studio_.scene().time).nearest();
        const auto show = [this, place](const QString& value) {
            setText(longitudeLabel(place->lon, 2) + "  " + latitudeLabel(place->lat, 2) + "     " + value);
            if (place_ != place) follow(place_);
        };
        reading_.start(
            [=, depthM = isDeep ? std::optional(layer.depthM) : std::nullopt](const Progress&) {
                return isOfLibrary ? QString() : valueText(*field, *place, step, depthM);
            },
            show, [show](const Error&) { show({}); });
    }

private:
    Studio& studio_;
    std::optional<LonLat> place_;
    Task reading_;
};

}  // namespace

void fillStatusBar(QStatusBar& bar, Studio& studio) {
    auto* readout = new Readout(studio);
    QLabel* detail = plainLabel();
    QLabel* backEnd = plainLabel();
    QLabel* memory = plainLabel();
    readout->setContentsMargins(6, 0, 0, 0);
    bar.addWidget(readout, 1);
    for (QLabel* label : {detail, backEnd, memory}) {
        label->setForegroundRole(QPalette::PlaceholderText);
        label->setContentsMargins(8, 0, 8, 0);
        bar.addPermanentWidget(label);
    }
    QObject::connect(&studio, &Studio::hovered, readout, &Readout::follow);
    QObject::connect(&studio, &Studio::frameArrived, &bar, [=, &studio] {
        detail->setText(QString::fromStdString(studio.frame().detail));
        backEnd->setText(QString::fromStdString(studio.frame().backEnd));
    });
    QObject::connect(&studio.renderThread, &RenderThread::cacheChanged, &bar, [=](const CacheState& state) {
        const auto size = [](size_t bytes) {
            return QLocale::c().formattedDataSize(static_cast<qint64>(bytes), bytes < 1e9 ? 0 : 1,
                                                  QLocale::DataSizeSIFormat);
        };
        memory->setText("Cache " + size(state.bytes) + " of " + size(state.budgetBytes));
    });
}

}  // namespace fluxscope
