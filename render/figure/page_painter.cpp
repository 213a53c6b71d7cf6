#include "render/figure/page_painter.h"

#include "data/core/error.h"
#include "render/figure/colour_bar.h"

namespace fluxscope {
namespace {

// In ems.
constexpr double margin = 0.4;
constexpr double gap = 1.2;

}  // namespace

PagePainter::PagePainter(Page page, std::vector<DrawingPtr> drawings, std::vector<Samples> samples)
    : page_(std::move(page)),
      lettering_{page_.fontPt, page_.font.empty() ? fontFamily : QString::fromStdString(page_.font)},
      drawings_(std::move(drawings)),
      areas_(drawings_.size()) {
    if (drawings_.empty()) throw Error("the page has no panels", "add one");
    if (page_.widthMm * pointsPerMm / page_.columns < 9 * page_.fontPt)
        throw Error("the panels are too narrow for their lettering",
                    "widen the page, or give fewer columns or a smaller font");
    for (size_t n = samples.size(); n < drawings_.size(); ++n) samples.push_back(drawings_[n]->samples);
    shareBars(samples);
    for (size_t n = 0; n < drawings_.size(); ++n)
        scales_.push_back(scalesOf(page_.panels[n], *drawings_[n], samples[n]));
    size_ = {page_.widthMm * pointsPerMm, layOut(1)};
    if (page_.heightMm == 0) return;
    const double words = layOut(0);
    const double stretch = (page_.heightMm * pointsPerMm - words) / (size_.height() - words);
    size_.setHeight(layOut(stretch));
    if (std::ranges::any_of(areas_, [&](const QRectF& area) { return area.height() < 5 * page_.fontPt; }))
        throw Error("the page is too low for its panels",
                    "make it higher, or give more columns or a smaller font");
}

void PagePainter::shareBars(std::vector<Samples>& samples) {
    const auto keyOf = [&](size_t n) {
        Shading shading = page_.panels[n].shading;
        shading.smooth = false;
        return std::pair(shading, ColourScale({.title = shading.title}, *drawings_[n]->meaning, {}).title());
    };
    for (size_t n = 0; n < drawings_.size(); ++n) {
        if (!drawings_[n]->meaning) continue;
        const auto twin = std::ranges::find_if(
            bars_, [&](const Bar& bar) { return page_.sharedBars && keyOf(bar.panels[0]) == keyOf(n); });
        (twin == bars_.end() ? bars_.emplace_back() : *twin).panels.push_back(n);
    }
    for (const Bar& bar : bars_) {
        Samples pooled;
        for (const size_t n : bar.panels) pooled.add(samples[n]);
        for (const size_t n : bar.panels)
            samples[n].colours = pooled.colours, samples[n].arrows = pooled.arrows;
    }
}

QString PagePainter::letterOf(size_t panel) const {
    return page_.letters && drawings_.size() > 1 ? QString("(%1)").arg(QChar('a' + static_cast<int>(panel)))
                                                 : "";
}

QStringList PagePainter::headingOf(size_t panel) const {
    const QString title = QString::fromStdString(page_.panels[panel].title);
    const QString& remark = drawings_[panel]->remark;
    const QString text = title.isEmpty() ? remark : QString(title).replace("{}", remark);
    const QStringList lines =
        lettering_.wrapped(text, areas_[panel].width() - (letterOf(panel).isEmpty() ? 0 : 2 * lettering_.em));
    return lines.isEmpty() && !letterOf(panel).isEmpty() ? QStringList("") : lines;
}

double PagePainter::layOut(double stretch) {
    const double em = lettering_.em;
    const double pitch = (page_.widthMm * pointsPerMm + (gap - 2 * margin) * em) / page_.columns;
    double top = margin * em;
    for (size_t first = 0, end = 0; first < drawings_.size(); first = end) {
        double headings = 0, height = 0;
        for (int column = 0; end < drawings_.size(); ++end) {
            const int span = std::min(page_.panels[end].span, page_.columns);
            if (column + span > page_.columns) break;
            areas_[end] = {margin * em + column * pitch, 0, span * pitch - gap * em, 0};
            column += span;
            const qsizetype lines = headingOf(end).size();
            headings = std::max(headings, lines > 0 ? lines * lettering_.lineHeight() + 0.2 * em : 0);
            height = std::max(height, stretch * drawings_[end]->heightFor(lettering_, areas_[end].width()));
        }
        for (size_t n = first; n < end; ++n) areas_[n].moveTop(top + headings), areas_[n].setHeight(height);
        top = placeBars(first, end, top + headings + height) + gap * em * 0.7;
    }
    return top + (margin - gap * 0.7) * em;
}

// Those whose last panel is in this row go under it, as wide as all their panels. Returns their bottom.
double PagePainter::placeBars(size_t firstPanel, size_t endPanel, double top) {
    double bottom = top;
    std::vector<QRectF> placed;
    for (Bar& bar : bars_) {
        if (bar.panels.back() < firstPanel || bar.panels.back() >= endPanel) continue;
        QRectF all;
        for (const size_t n : bar.panels) all |= areas_[n].adjusted(0, 0, 0, 1);
        bar.area = {all.left(), top + 0.5 * lettering_.em, all.width(),
                    colourBarHeight(lettering_, *scales_[bar.panels[0]].colours, all.width())};
        for (const QRectF& other : placed) {
            if (other.intersects(bar.area)) bar.area.moveTop(other.bottom() + 0.5 * lettering_.em);
        }
        bottom = std::max(bottom, placed.emplace_back(bar.area).bottom());
    }
    return bottom;
}

QRectF PagePainter::alignedArea(size_t panel) const {
    const QRectF& area = areas_[panel];
    const QMarginsF own = drawings_[panel]->marginsOf(lettering_, area.size());
    QMarginsF most = own;
    for (size_t n = 0; n < drawings_.size() && !own.isNull(); ++n) {
        const QMarginsF other = drawings_[n]->marginsOf(lettering_, areas_[n].size());
        const bool isAlike = page_.panels[n].kind == page_.panels[panel].kind;
        if (areas_[n].top() == area.top()) most = most | QMarginsF(0, other.top(), 0, other.bottom());
        if (areas_[n].left() == area.left() && isAlike) most = most | QMarginsF(other.left(), 0, 0, 0);
    }
    return area - (most - own);
}

void PagePainter::paint(QPainter& painter, double pixelsPerPoint, const Progress& progress) const {
    painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing |
                           QPainter::LosslessImageRendering);
    const Canvas canvas = {lettering_, painter, pixelsPerPoint, paletteFor(page_.dark), {progress.stop}};
    if (!page_.transparent)
        painter.fillRect(QRectF({}, size_).adjusted(-2, -2, 2, 2), canvas.colours.background);
    std::vector<QRectF> frames;
    for (size_t n = 0; n < drawings_.size(); ++n) {
        progress.advanceTo(1.0 * n / drawings_.size());
        const QRectF& frame = frames.emplace_back(drawings_[n]->paint(canvas, alignedArea(n), scales_[n]));
        const QStringList lines = headingOf(n);
        const double indent = letterOf(n).isEmpty() ? 0 : 1.9 * canvas.em;
        double widest = 0;
        for (const QString& line : lines) widest = std::max(widest, canvas.widthOf(line));
        QPointF at(std::min(frame.left(), areas_[n].right() - widest - indent),
                   areas_[n].top() - 0.2 * canvas.em - lines.size() * canvas.lineHeight());
        canvas.write(letterOf(n), at, {}, {.bold = true});
        for (const QString& line : lines) at.ry() += canvas.write(line, at + QPointF(indent, 0), {}).height();
    }
    for (const Bar& bar : bars_) {
        QRectF all;
        for (const size_t n : bar.panels) all |= frames[n];
        // Under the middle of the data, if its title leaves room for that.
        const double shift = all.center().x() - bar.area.center().x();
        const ColourScale& scale = *scales_[bar.panels[0]].colours;
        const double room = (bar.area.width() - canvas.widthOf(scale.title())) / 2;
        const double moved =
            std::clamp(shift, -std::clamp(room, 0.0, 2 * canvas.em), std::clamp(room, 0.0, 2 * canvas.em));
        paintColourBar(canvas, scale, bar.area.translated(moved, 0));
    }
}

QImage PagePainter::image(QSize pixels, const Progress& progress) const {
    QImage image =
        blankImage(pixels, page_.transparent ? QImage::Format_ARGB32_Premultiplied : QImage::Format_RGB32);
    const double scale = pixels.width() / size_.width();
    QPainter painter(&image);
    painter.scale(scale, scale);
    paint(painter, scale, progress);
    painter.end();
    image.setDotsPerMeterX(qRound(scale * pointsPerMm * 1000));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    return image;
}

}  // namespace fluxscope
