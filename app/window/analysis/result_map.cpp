#include "app/window/analysis/result_map.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPainter>

#include "data/core/text.h"
#include "data/field/derived.h"
#include "render/chart/resampler.h"
#include "render/layers/colouring.h"
#include "render/scene/colour_map.h"
#include "render/scene/defaults.h"
#include "render/scene/labels.h"
#include "render/scene/palette.h"
#include "render/scene/timeline.h"

namespace fluxscope {
namespace {

using Picture = ResultMap::Picture;

Range rangeOf(const FieldInfo& info, std::span<const float> values) {
    const size_t flags = split(info.attribute("flag_meanings")).size();
    if (flags > 1) return {0, flags - 1.0};
    if (info.name == "correlation") return {-1, 1};
    if (isOneOf(info.name, {"p_value", "q_value"})) return {0, 1};
    const std::vector<float> sample = sortedSample(values);
    return sample.empty() ? Range() : robustRange(sample, isSigned(info));
}

// What `last` has that still holds is kept: its coasts, and for the same map its range.
std::shared_ptr<const Picture> pictureOf(const std::vector<FieldPtr>& maps, const FieldPtr& field, int step,
                                         bool dark, const Picture* last) {
    const FieldInfo& info = field->info();
    const auto picture = std::make_shared<Picture>(field, step, Chart::around(*info.grid), nullptr, dark);
    const QSize lattice = latticeFor(picture->chart, *info.grid, 720, 4);
    const auto resampler = Resampler::shared(picture->chart, info.grid, lattice);
    const auto nodesOf = [&](const FieldPtr& map) {
        std::vector<float> nodes(resampler->nodeCount());
        resampler->read(*derivedField(map->info(), std::bind_front(&Field::read, map)), step, 0,
                        Resampler::Method::Nearest, nodes);
        return nodes;
    };
    const std::vector<float> values = nodesOf(field);
    for (const FieldPtr& other : maps) {
        const std::string& name = other->info().name;
        if (name == "significant" && isOneOf(info.name, {"slope", "slope_percent", "correlation"}))
            picture->significant = nodesOf(other);
        if (info.name == "transport" && name.starts_with("transport_"))
            picture->arrows[name.ends_with("east") ? 0 : 1] = nodesOf(other);
    }
    const Palette colours = paletteFor(dark);
    const bool hasArt = last && last->chart == picture->chart && last->dark == dark;
    picture->art =
        hasArt ? last->art
               : std::make_shared<const MapArt>(drawMapArt(picture->chart, colours.land, colours.noData));
    picture->range = last && last->field == field ? last->range : rangeOf(info, values);
    picture->cells = QImage(lattice, QImage::Format_ARGB32);
    const ColourMap& shades = colourMap(colourMapFor(info));
    std::ranges::transform(values, reinterpret_cast<uint32_t*>(picture->cells.bits()),
                           [&](float value) { return colourAt(shades, picture->range, value); });
    return picture;
}

// Calls visit(point, node) on a lattice of the screen.
template <class Visit>
void forSpots(const Picture& picture, const QRectF& area, double spacing, const Visit& visit) {
    for (int row = 0; (row + 0.5) * spacing < area.height(); ++row) {
        for (int column = 0; (column + 0.75) * spacing < area.width(); ++column) {
            const QPointF at((column + 0.25 + row % 2 * 0.5) * spacing, (row + 0.5) * spacing);
            const auto j = static_cast<size_t>(at.y() / area.height() * picture.cells.height());
            visit(QPointF(area.left() + at.x(), area.bottom() - at.y()),
                  j * picture.cells.width() +
                      static_cast<size_t>(at.x() / area.width() * picture.cells.width()));
        }
    }
}

void paintMap(QPainter& painter, const Picture& picture, const QRectF& area) {
    const auto pointOf = [&](QPointF unit) {
        return QPointF(area.left() + unit.x() * area.width(), area.bottom() - unit.y() * area.height());
    };
    const auto inkAt = [&](size_t node) {
        return qGray(reinterpret_cast<const QRgb*>(picture.cells.bits())[node]) > 120 ? Qt::black : Qt::white;
    };
    painter.save();
    painter.setClipRect(area);
    painter.drawImage(area, picture.art->texture.scaled(area.size().toSize() * 2).flipped());
    painter.drawImage(area, picture.cells.flipped());
    painter.setRenderHint(QPainter::Antialiasing);
    QPainterPath coasts;
    traceLines(coasts, picture.art->coasts, pointOf);
    painter.strokePath(coasts, QPen(QColor(128, 128, 128), 0));
    if (!picture.significant.empty()) {
        forSpots(picture, area, 5, [&](QPointF point, size_t node) {
            painter.setPen(QPen(inkAt(node), 1.4, Qt::SolidLine, Qt::RoundCap));
            if (picture.significant[node] > 0) painter.drawPoint(point);
        });
    }
    if (!picture.arrows[0].empty()) {
        forSpots(picture, area, 14, [&](QPointF point, size_t node) {
            const double east = picture.arrows[0][node], north = picture.arrows[1][node];
            const double size = std::hypot(east, north);
            if (!(size > 0)) return;
            // Turned as the chart is at that place.
            const LonLat place = picture.chart.placeAt(
                {(point.x() - area.left()) / area.width(), (area.bottom() - point.y()) / area.height()});
            const LonLat ahead = {place.lon + 1e-3 * east / size / std::cos(place.lat * radiansPerDegree),
                                  place.lat + 1e-3 * north / size};
            QLineF shaft(point, pointOf(picture.chart.unitOf(ahead)));
            shaft.setLength(3 + 9 * std::min(size / picture.range.high, 1.0));
            painter.setPen(QPen(inkAt(node), 1));
            painter.drawLine(shaft);
            for (const double turn : {155, -155})
                painter.drawLine(QLineF::fromPolar(3, shaft.angle() + turn).translated(shaft.p2()));
        });
    }
    painter.restore();
}

}  // namespace

ResultMap::ResultMap() : choice_(new QComboBox) {
    setObjectName("map");
    setMinimumSize(220, 120);
    choice_->setObjectName("map choice");
    choice_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 2, 4, 0);
    layout->addWidget(choice_);
    layout->addStretch();
    connect(choice_, &QComboBox::currentIndexChanged, this, [this] {
        drawing_.cancel();
        draw();
    });
}

void ResultMap::display(std::vector<FieldPtr> maps, bool dark, std::optional<double> months) {
    drawing_.cancel();
    maps_ = std::move(maps);
    dark_ = dark;
    months_ = months;
    fault_.clear();
    if (maps_.empty()) return picture_.reset();
    const QSignalBlocker quiet(choice_);
    const QVariant chosen = choice_->currentData();
    choice_->clear();
    for (const FieldPtr& map : maps_)
        choice_->addItem(titleOf(map->info(), 100), QString::fromStdString(map->info().name));
    choice_->setCurrentIndex(std::max(choice_->findData(chosen), 0));
    draw();
}

void ResultMap::showTime(std::optional<double> months) {
    months_ = months;
    draw();
}

// One that is under way is finished first, so that playback shows something.
void ResultMap::draw() {
    if (maps_.empty() || drawing_.isRunning()) return;
    const FieldPtr field = maps_[std::max(choice_->currentIndex(), 0)];
    const FieldInfo& info = field->info();
    double months = months_.value_or(0);
    if (info.time && info.attribute("repeats") == "yearly") {
        const double start = toMonths(info.time->calendar, info.time->steps[0].begin);
        months -= 12 * std::floor((months - start) / 12);
    }
    const int step = info.time ? nearestStep(*info.time, months) : 0;
    if (picture_ && picture_->field == field && picture_->step == step && picture_->dark == dark_) return;
    drawing_.start([maps = maps_, field, step, dark = dark_, last = picture_](
                       const Progress&) { return pictureOf(maps, field, step, dark, last.get()); },
                   [this](const std::shared_ptr<const Picture>& picture) {
                       picture_ = picture;
                       update();
                       draw();
                   },
                   [this](const Error& error) {
                       picture_.reset();
                       fault_ = error.what();
                       update();
                   });
}

void ResultMap::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const int line = fontMetrics().height();
    const QRectF room = QRectF(rect()).adjusted(4, choice_->geometry().bottom() + 4,
                                                -fontMetrics().horizontalAdvance("−0.00000") - 22, -line - 2);
    if (!picture_ || room.isEmpty())
        return painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                                fault_.isEmpty() ? "Drawing…" : fault_);
    const FieldInfo& info = picture_->field->info();
    QRectF area(
        {},
        QSizeF(picture_->chart.widthM(), picture_->chart.heightM()).scaled(room.size(), Qt::KeepAspectRatio));
    area.moveCenter(room.center());
    paintMap(painter, *picture_, area);

    const QRectF bar(area.right() + 6, room.top() + line / 2.0, 9, room.height() - line);
    QLinearGradient shades = gradientOf(colourMap(colourMapFor(info)), bar);
    shades.setStart(bar.bottomLeft());
    shades.setFinalStop(bar.topLeft());
    painter.fillRect(bar, shades);
    const auto [low, high] = picture_->range;
    for (const double tick : roundTicks(picture_->range, 4))
        painter.drawText(
            QPointF(bar.right() + 4, bar.bottom() - (tick - low) / (high - low) * bar.height() + line / 3.0),
            numberLabel(tick));
    QStringList words;
    if (info.stepCount() > 1) words << dateLabel(*info.time, picture_->step);
    if (info.levelCount() > 1) words << "top level";
    if (!picture_->significant.empty()) words << "Dots: significant";
    if (info.attributes.contains("flag_meanings"))
        words << QString::fromStdString("From 0: " + join(split(info.attribute("flag_meanings"))))
                     .replace('_', ' ');
    painter.setPen(palette().placeholderText().color());
    painter.drawText(QRectF(0, room.bottom(), width(), line + 2), Qt::AlignCenter,
                     fontMetrics().elidedText(words.join(" · "), Qt::ElideRight, width()));
}

}  // namespace fluxscope
