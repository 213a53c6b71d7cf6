#include "app/window/widgets/track.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

namespace fluxscope {
namespace {
constexpr int inset = 7;
}

Track::Track(std::vector<double> handles) : handles_(std::move(handles)) {
    setMinimumSize(80, 22);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void Track::setHandles(const std::vector<double>& handles) {
    if (std::exchange(handles_, handles) != handles) update();
}

void Track::setMarks(const std::vector<bool>& marks) {
    if (std::exchange(marks_, marks) != marks) update();
}

void Track::setKeys(const std::vector<double>& shares) {
    if (std::exchange(keys_, shares) != shares) update();
}

QPoint Track::pixelOf(double share) const {
    return {qRound(inset + share * (width() - 2 * inset)), height() / 2};
}

double Track::shareAt(double x) const { return std::clamp((x - inset) / (width() - 2 * inset), 0.0, 1.0); }

void Track::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const auto stretch = [&](double from, double to, const QBrush& brush) {
        painter.fillRect(
            QRect(pixelOf(std::max(from, 0.0)) - QPoint(0, 2), pixelOf(std::min(to, 1.0)) + QPoint(0, 1)),
            brush);
    };
    stretch(0, 1, palette().mid());
    if (handles_.size() == 2) stretch(handles_[0], handles_[1], palette().highlight());
    const double spacing = 1.0 / (std::max<size_t>(marks_.size(), 2) - 1);
    for (size_t mark = 0; mark < marks_.size(); ++mark) {
        if (marks_[mark]) stretch((mark - 0.5) * spacing, (mark + 0.5) * spacing, palette().highlight());
        if (spacing * width() > 5)
            painter.fillRect(QRect(pixelOf(mark * spacing) + QPoint(0, 5), QSize(1, 4)),
                             palette().placeholderText());
    }
    painter.setPen(palette().window().color());
    painter.setBrush(isEnabled() ? palette().text() : palette().mid());
    for (const double handle : handles_) painter.drawEllipse(QPointF(pixelOf(handle)), 6, 6);
    painter.setBrush(QColor(0xf0a020));
    for (const double key : keys_)
        painter.drawPolygon(QPolygon({{0, -12}, {5, -7}, {0, -2}, {-5, -7}}).translated(pixelOf(key)));
}

void Track::mousePressEvent(QMouseEvent* event) {
    held_ = handles_.size() == 2 && shareAt(event->position().x()) > (handles_[0] + handles_[1]) / 2 ? 1 : 0;
    mouseMoveEvent(event);
}

void Track::mouseMoveEvent(QMouseEvent* event) {
    constexpr double leastGap = 0.01;
    std::vector<double> moved = handles_;
    moved[held_] = shareAt(event->position().x());
    if (moved.size() == 2)
        moved[held_] =
            held_ == 0 ? std::min(moved[0], moved[1] - leastGap) : std::max(moved[1], moved[0] + leastGap);
    Q_EMIT dragged(moved);
}

}  // namespace fluxscope
