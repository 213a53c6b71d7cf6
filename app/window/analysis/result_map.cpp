#include "app/window/analysis/result_map.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPainter>

#include "analysis/operation/selection.h"
#include "app/window/analysis/result_plot.h"
#include "render/figure/colour_bar.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

using Picture = ResultMap::Picture;

// What `last` has that still holds is kept: its coasts, and for the same map its scales.
Picture painted(Picture picture, const std::vector<FieldPtr>& maps, const Picture* last, const QFont& font,
                double ratio, const Progress& progress) {
    const FieldInfo& info = picture.field->info();
    const Panel panel = panelOfMap(maps, info.name);
    picture.base = last && areAlike(*last->field->info().grid, *info.grid)
                       ? last->base
                       : std::make_shared<const MapBase>(panel.map, *info.grid);
    const MapDrawing drawing(
        panel, picture.base, mapLayersOf(panel, [&](const std::string& name) {
            const FieldPtr map =
                *std::ranges::find(maps, name, [](const FieldPtr& each) { return each->info().name; });
            return MapValues(*mapAt(asShown(map), {}), {picture.step, picture.step}, picture.base->frame);
        }));
    picture.scales =
        last && last->field == picture.field ? last->scales : scalesOf(panel, drawing, drawing.samples);
    picture.image = blankImage(picture.size * ratio, QImage::Format_ARGB32_Premultiplied);
    picture.image.setDevicePixelRatio(ratio);
    QPainter painter(&picture.image);
    Canvas canvas = canvasOn(painter, font, picture.dark, ratio);
    canvas.em *= 0.85;
    canvas.progress = progress;
    const double bar = standingBarWidth(canvas, *picture.scales.colours, false);
    const QRectF area(4, 2, picture.size.width() - bar - 8, picture.size.height() - canvas.lineHeight() - 4);
    const QRectF frame = drawing.paint(canvas, area, picture.scales);
    paintStandingBar(canvas, *picture.scales.colours,
                     {std::min(frame.right() + 2 * canvas.em, area.right()), area.top(), bar, area.height()},
                     false);
    QStringList words = {info.stepCount() > 1 ? dateLabel(info, picture.step) : "", levelLabel(info, {}),
                         panel.stipple.empty() ? "" : "Dots: significant"};
    words.removeAll("");
    canvas.write(words.join(" · "), {frame.center().x(), area.bottom()}, Qt::AlignHCenter,
                 {.colour = canvas.colours.mutedText});
    painter.end();
    return picture;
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
        choice_->addItem(titleOf(asShown(map)->info(), 100), QString::fromStdString(map->info().name));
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
    const int step = info.time ? nearestStep(*info.time, monthsWithin(info, months_.value_or(0))) : 0;
    const Picture wanted = {field, step, dark_, room().size().expandedTo({200, 90})};
    const auto keyOf = [](const Picture& of) { return std::tie(of.field, of.step, of.dark, of.size); };
    if (picture_ && keyOf(*picture_) == keyOf(wanted)) return;
    drawing_.start(
        [wanted, maps = maps_, last = picture_, font = font(),
         ratio = devicePixelRatioF()](const Progress& progress) {
            return std::make_shared<const Picture>(painted(wanted, maps, last.get(), font, ratio, progress));
        },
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

Panel ResultMap::panel() const { return panelOfMap(maps_, choice_->currentData().toString().toStdString()); }

QRect ResultMap::room() const { return rect().adjusted(0, choice_->sizeHint().height() + 4, 0, 0); }

void ResultMap::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    picture_ ? painter.drawImage(room().topLeft(), picture_->image)
             : painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                                fault_.isEmpty() ? "Drawing…" : fault_);
}

}  // namespace fluxscope
