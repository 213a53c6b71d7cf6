#include "app/window/analysis/result_plot.h"

#include <QMouseEvent>

#include "render/figure/colour_bar.h"

namespace fluxscope {

Canvas canvasOn(QPainter& painter, const QFont& font, bool dark, double pixelRatio) {
    painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
    return {{0.95 * QFontInfo(font).pixelSize(), font.family()}, painter, pixelRatio, paletteFor(dark)};
}

ResultPlot::ResultPlot(std::function<void(double)> goTo) : goTo_(std::move(goTo)) {
    setObjectName("plot");
    setMinimumSize(240, 120);
}

bool ResultPlot::display(const Result* result, Calendar calendar, bool dark) {
    drawing_.reset();
    picture_ = {};
    dark_ = dark;
    update();
    if (!result || !hasPlot(*result)) return false;
    const Marks& marks = drawing_.emplace(Panel(), *result, calendar).marks();
    whole_ = result->plot.kind == Plot::Kind::Dense ? std::optional(marks.x.range) : std::nullopt;
    setToolTip(whole_ ? "Scroll to zoom, drag to move, double-click for all of it" : "");
    setCursor(whole_ ? Qt::OpenHandCursor : marks.runsInTime ? Qt::PointingHandCursor : Qt::ArrowCursor);
    // One point is no line, and a map says more.
    return result->plot.kind != Plot::Kind::Lines || result->maps.empty() ||
           marks.series[0].points.size() > 1;
}

void ResultPlot::markTime(std::optional<double> months) {
    if (std::exchange(months_, months) != months && drawing_ && drawing_->marks().runsInTime) update();
}

QPoint ResultPlot::pointOfTime(double months) const {
    return pointIn(frame_, {drawing_->marks().x.shareOf(months), 0.5}).toPoint();
}

void ResultPlot::paintEvent(QPaintEvent* /*event*/) {
    if (!drawing_) return;
    const double ratio = devicePixelRatioF();
    if (picture_.size() != size() * ratio) {
        picture_ = blankImage(size() * ratio, QImage::Format_ARGB32_Premultiplied);
        picture_.setDevicePixelRatio(ratio);
        QPainter painter(&picture_);
        const Canvas canvas = canvasOn(painter, font(), dark_, ratio);
        const Scales scales = scalesOf({}, *drawing_, drawing_->samples);
        const QRectF area = QRectF(rect()).adjusted(6, 4, -4, -2);
        const double bar = scales.colours ? standingBarWidth(canvas, *scales.colours, true) : 0;
        frame_ = drawing_->paint(canvas, area.adjusted(0, 0, -bar, 0), scales);
        if (scales.colours)
            paintStandingBar(canvas, *scales.colours, {area.right() - bar, area.top(), bar, area.height()},
                             true);
    }
    QPainter painter(this);
    painter.drawImage(QPoint(), picture_);
    if (months_) drawing_->markTime(canvasOn(painter, font(), dark_, ratio), frame_, *months_);
}

double ResultPlot::timeAt(QPointF point) const {
    return drawing_->marks().x.valueAt((point.x() - frame_.left()) / frame_.width());
}

void ResultPlot::showAlongX(Range range) {
    const double span = std::clamp(range.high - range.low, 1e-5, std::max(whole_->high - whole_->low, 1e-5));
    const double low = std::max(std::min(range.low, whole_->high - span), whole_->low);
    drawing_->showAlongX({low, low + span});
    picture_ = {};
    update();
}

void ResultPlot::mousePressEvent(QMouseEvent* event) {
    if (drawing_ && !frame_.isEmpty()) held_ = timeAt(event->position());
    mouseMoveEvent(event);
}

void ResultPlot::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons() != Qt::LeftButton || !drawing_ || !drawing_->marks().runsInTime || frame_.isEmpty())
        return;
    const double at = timeAt(event->position());
    const Range shown = drawing_->marks().x.range;
    whole_ ? showAlongX({shown.low + held_ - at, shown.high + held_ - at}) : goTo_(at);
}

void ResultPlot::mouseDoubleClickEvent(QMouseEvent* event) {
    drawing_&& whole_ ? showAlongX(*whole_) : mousePressEvent(event);
}

void ResultPlot::wheelEvent(QWheelEvent* event) {
    if (!drawing_ || !whole_ || frame_.isEmpty()) return;
    const double at = timeAt(event->position()), factor = std::exp2(-event->angleDelta().y() / 240.0);
    const Range shown = drawing_->marks().x.range;
    showAlongX({at + (shown.low - at) * factor, at + (shown.high - at) * factor});
}

}  // namespace fluxscope
