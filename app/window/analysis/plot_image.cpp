// Sections and Hovmöller diagrams.
#include <qwt_color_map.h>
#include <qwt_interval.h>
#include <qwt_plot.h>
#include <qwt_plot_spectrogram.h>
#include <qwt_raster_data.h>
#include <qwt_scale_widget.h>

#include "app/window/analysis/plot_parts.h"
#include "render/layers/colouring.h"
#include "render/scene/colour_map.h"
#include "render/scene/defaults.h"

namespace fluxscope {
namespace {

// Each reaches halfway to its neighbours.
std::vector<double> edgesOf(const Positions& positions) {
    const std::vector<double>& centres = positions.distinct;
    std::vector<double> edges(centres.size() + 1);
    for (size_t k = 1; k < centres.size(); ++k) edges[k] = (centres[k - 1] + centres[k]) / 2;
    const bool isLone = centres.size() == 1;
    edges.front() = isLone ? centres[0] - 0.5 : 2 * centres.front() - edges[1];
    edges.back() = isLone ? centres[0] + 0.5 : 2 * centres.back() - edges.end()[-2];
    if (positions.name == "depth" && centres[0] >= 0) edges[0] = 0;
    return edges;
}

class Cells : public QwtRasterData {
public:
    Cells(const Table& table, int column, const Positions& x, const Positions& y)
        : edges_{edgesOf(x), edgesOf(y)}, values_(x.distinct.size() * y.distinct.size(), NAN) {
        for (size_t row = 0; row < table.rows.size(); ++row) {
            if (const auto place = placeOf(x.ofRow[row], y.ofRow[row]))
                values_[*place] = static_cast<float>(std::get<double>(table.rows[row][column]));
        }
    }

    const std::vector<float>& values() const { return values_; }
    void setRange(Range range) { range_ = range; }

    QwtInterval interval(Qt::Axis axis) const override {
        return axis == Qt::ZAxis ? QwtInterval(range_.low, range_.high)
                                 : QwtInterval(edges_[axis].front(), edges_[axis].back());
    }

    double value(double x, double y) const override {
        const auto place = placeOf(x, y);
        return place ? values_[*place] : NAN;
    }

private:
    std::optional<size_t> placeOf(double x, double y) const {
        const auto cell = [&](size_t axis, double at) {
            return static_cast<size_t>(std::ranges::upper_bound(edges_[axis], at) - edges_[axis].begin() - 1);
        };
        const size_t i = cell(0, x), j = cell(1, y);
        if (i >= edges_[0].size() - 1 || j >= edges_[1].size() - 1) return {};
        return j * (edges_[0].size() - 1) + i;
    }

    std::array<std::vector<double>, 2> edges_;
    std::vector<float> values_;
    Range range_;
};

class Colours : public QwtColorMap {
public:
    explicit Colours(const std::string& name) : colours_(colourMap(name)) {}

    QRgb rgb(const QwtInterval& interval, double value) const override {
        return colourAt(colours_, {interval.minValue(), interval.maxValue()}, value);
    }

private:
    const ColourMap& colours_;
};

}  // namespace

void plotImage(QwtPlot& plot, const Plot& what, const Table& table, const Positions& x, Calendar calendar) {
    const Positions y(table, what.y[0], calendar);
    if (x.distinct.empty() || y.distinct.empty()) return;
    const FieldInfo meaning = {.longName = what.title, .units = what.units};
    auto* cells = new Cells(table, columnOf(table, what.value), x, y);
    const std::vector<float> sample = sortedSample(cells->values());
    const Range range = sample.empty() ? Range() : robustRange(sample, isSigned(meaning));
    cells->setRange(range);
    auto* image = new QwtPlotSpectrogram;
    image->setData(cells);
    image->setColorMap(new Colours(colourMapFor(meaning)));
    image->setCachePolicy(QwtPlotRasterItem::PaintCache);
    image->attach(&plot);
    x.setAxis(plot, QwtAxis::XBottom, 0.5);
    y.setAxis(plot, QwtAxis::YLeft, 0.5);
    // It ends with the deepest cell that has a value.
    const auto last = std::find_if(cells->values().rbegin(), cells->values().rend(),
                                   [](float value) { return !std::isnan(value); });
    if (y.name == "depth" && last != cells->values().rend())
        plot.setAxisScale(QwtAxis::YLeft,
                          edgesOf(y)[(cells->values().rend() - last - 1) / x.distinct.size() + 1],
                          edgesOf(y)[0]);

    plot.setAxisVisible(QwtAxis::YRight);
    plot.setAxisScale(QwtAxis::YRight, range.low, range.high);
    plot.axisWidget(QwtAxis::YRight)->setColorBarEnabled(true);
    plot.axisWidget(QwtAxis::YRight)
        ->setColorMap({range.low, range.high}, new Colours(colourMapFor(meaning)));
    labelWithNumbers(plot, QwtAxis::YRight);
    setTitle(plot, QwtAxis::YRight, valueTitle(what));
}

}  // namespace fluxscope
