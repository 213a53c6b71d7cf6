#include "render/figure/contour_lines.h"

#include "data/device/parallel.h"
#include "render/figure/colour_scale.h"
#include "render/figure/isolines.h"
#include "render/layers/colouring.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

constexpr double labelScale = 0.78;

class Labeller {
public:
    Labeller(const Canvas& canvas, const QRectF& area) : canvas_(canvas), area_(area) {}

    // Labels it where it is straightest, and returns what is left of it on either side.
    std::vector<QPolygonF> label(const QPolygonF& line, const QString& text) {
        const double gap = canvas_.scaled(labelScale).widthOf(text) + 0.3 * canvas_.em;
        std::vector<double> along(line.size());
        for (qsizetype n = 1; n < line.size(); ++n)
            along[n] = along[n - 1] + QLineF(line[n - 1], line[n]).length();
        if (along.back() < 3 * gap) return {line};
        std::optional<std::pair<qsizetype, qsizetype>> best;
        double bestScore = 0;
        for (qsizetype from = 0, to = 0; from < line.size(); ++from) {
            while (to < line.size() && along[to] < along[from] + gap) ++to;
            if (to == line.size()) break;
            const QLineF chord(line[from], line[to]);
            const double straightness = chord.length() / (along[to] - along[from]);
            const double score = straightness - 0.05 * std::abs(along[from] / along.back() - 0.5) -
                                 0.02 * std::abs(chord.dy()) / gap;
            if (straightness > 0.9 && score > bestScore && isFree(chord.center(), gap, text))
                best = {from, to}, bestScore = score;
        }
        if (!best) return {line};
        const QLineF chord(line[best->first], line[best->second]);
        labels_.push_back({chord.center(), text, std::remainder(-chord.angle(), 180), gap});
        return {line.first(best->first + 1), line.sliced(best->second)};
    }

    void writeAll() const {
        for (const Label& each : labels_)
            canvas_.write(each.text, each.at, Qt::AlignCenter,
                          {.scale = labelScale, .degrees = each.degrees, .halo = true});
    }

private:
    struct Label {
        QPointF at;
        QString text;
        double degrees;
        double width;
    };

    bool isFree(QPointF at, double width, const QString& text) const {
        return area_.adjusted(width / 2, width / 2, -width / 2, -width / 2).contains(at) &&
               std::ranges::none_of(labels_, [&](const Label& other) {
                   return QLineF(at, other.at).length() <
                          (other.text == text ? 7 * canvas_.em
                                              : (width + other.width) / 2 + 0.4 * canvas_.em);
               });
    }

    const Canvas& canvas_;
    QRectF area_;
    std::vector<Label> labels_;
};

}  // namespace

std::vector<double> contourLevelsOf(std::span<const float> sorted) {
    return sorted.empty() ? std::vector<double>() : roundTicks(robustRange(sorted, false), 6);
}

void paintContours(const Canvas& canvas, const QRectF& area, const std::function<float(QPointF)>& valueAt,
                   std::span<const double> levels) {
    const QSize lattice = (area.size() * 8 / canvas.em).toSize().boundedTo({600, 600}).expandedTo({2, 2});
    const auto unitOf = [&](QPointF node) {
        return QPointF((node.x() + 0.01) / (lattice.width() - 0.98),
                       (node.y() + 0.01) / (lattice.height() - 0.98));
    };
    std::vector<float> values(static_cast<size_t>(lattice.width()) * lattice.height());
    parallelEach(lattice.height(), [&](int j) {
        for (int i = 0; i < lattice.width(); ++i)
            values[j * lattice.width() + i] = valueAt(unitOf(QPointF(i, j)));
    });
    Labeller labeller(canvas, area);
    for (const double level : levels) {
        canvas.progress.throwIfCancelled();
        std::vector<QPolygonF> lines = isolines(values, lattice, level, [&](QPoint a, QPoint b) {
            const double from = values[a.y() * lattice.width() + a.x()],
                         to = values[b.y() * lattice.width() + b.x()];
            return pointIn(area, unitOf(a + QPointF(b - a) * ((level - from) / (to - from))));
        });
        std::ranges::stable_sort(lines, std::greater(), &QPolygonF::size);
        const QString text = tickLabel(level, std::max(std::abs(levels.front()), std::abs(levels.back())));
        for (const QPolygonF& line : lines)
            canvas.stroke(labeller.label(line, text),
                          canvas.pen(canvas.colours.text, 0.8,
                                     level < 0 && levels.back() > 0 ? Qt::DashLine : Qt::SolidLine));
    }
    labeller.writeAll();
}

}  // namespace fluxscope
