#include "app/window/analysis/result_plot.h"

#include <qwt_legend.h>
#include <qwt_plot.h>
#include <qwt_plot_curve.h>
#include <qwt_plot_grid.h>
#include <qwt_plot_histogram.h>
#include <qwt_plot_layout.h>
#include <qwt_plot_marker.h>
#include <qwt_scale_map.h>
#include <qwt_symbol.h>
#include <qwt_text.h>

#include <QBoxLayout>
#include <QMouseEvent>

#include "app/window/analysis/plot_parts.h"
#include "app/window/analysis/result_table.h"

namespace fluxscope {
namespace {

// The first two are those of uptake and release. They can be told apart with any colour vision (Okabe and
// Ito).
const std::array<QColor, 8> colours = {QColor(0x4c8fd6), 0xd9694a, 0x009e73, 0xe69f00,
                                       0xcc79a7,         0x56b4e9, 0xb8a800, 0x888888};

// A missing value breaks the line.
void addCurve(QwtPlot& plot, const QString& title, const QPolygonF& points, const QColor& colour,
              Qt::PenStyle style = Qt::SolidLine) {
    bool isFirst = true;
    for (auto from = points.begin(); from != points.end();) {
        const auto to =
            std::find_if(from, points.end(), [](QPointF point) { return std::isnan(point.x() + point.y()); });
        if (to != from) {
            auto* curve = new QwtPlotCurve(QwtText(title, QwtText::PlainText));
            curve->setSamples(QPolygonF(QList<QPointF>(from, to)));
            curve->setPen(colour, points.size() > 2000 ? 0 : 1.6, style);
            curve->setRenderHint(QwtPlotItem::RenderAntialiased);
            curve->setItemAttribute(QwtPlotItem::Legend, std::exchange(isFirst, false) && !title.isEmpty());
            if ((points.size() <= 60 && style == Qt::SolidLine) || to - from == 1)
                curve->setSymbol(new QwtSymbol(QwtSymbol::Ellipse, colour, QPen(colour), {4, 4}));
            curve->attach(&plot);
        }
        from = to == points.end() ? to : to + 1;
    }
}

void addBars(QwtPlot& plot, const QString& title, const QPolygonF& points, double width,
             const QColor& colour) {
    QVector<QwtIntervalSample> bars;
    for (const QPointF point : points) {
        if (!std::isnan(point.y()))
            bars.emplace_back(point.y(), point.x() - width / 2, point.x() + width / 2);
    }
    auto* histogram = new QwtPlotHistogram(QwtText(title, QwtText::PlainText));
    histogram->setItemAttribute(QwtPlotItem::Legend, !title.isEmpty());
    histogram->setSamples(bars);
    histogram->setPen(QPen(Qt::NoPen));
    histogram->setBrush(colour);
    histogram->setZ(15);  // under the curves
    histogram->attach(&plot);
}

// The rows of each name in a column, or all under no name. There are colours for only so many.
std::vector<std::pair<QString, std::vector<size_t>>> seriesOf(const Table& table, const std::string& column) {
    const int index = columnOf(table, column);
    std::vector<std::pair<QString, std::vector<size_t>>> series;
    for (size_t row = 0; row < table.rows.size(); ++row) {
        if (row == 0 || (index >= 0 && table.rows[row][index] != table.rows[row - 1][index])) {
            if (series.size() == colours.size()) break;
            series.emplace_back(
                index < 0 ? "" : QString::fromStdString(std::get<std::string>(table.rows[row][index])),
                std::vector<size_t>());
        }
        series.back().second.push_back(row);
    }
    return series;
}

QPolygonF pointsOf(const Table& table, const Positions& x, const std::string& y,
                   const std::vector<size_t>& rows, double shift = 0) {
    const int column = columnOf(table, y);
    QPolygonF points;
    for (const size_t row : rows)
        points << QPointF(x.ofRow[row] + shift, std::get<double>(table.rows[row][column]));
    return points;
}

QString nameOf(const std::string& column) { return columnTitle(column).section(" (", 0, 0); }

void plotLines(QwtPlot& plot, const Plot& what, const Table& table, const Positions& x) {
    const auto series = seriesOf(table, what.series);
    const bool runsDown = x.name == "depth";
    for (size_t k = 0; const auto& [name, rows] : series) {
        for (size_t n = 0; const std::string& y : what.y) {
            QPolygonF points = pointsOf(table, x, y, rows);
            for (QPointF& point : points) point = runsDown ? point.transposed() : point;
            const bool isOneOfMany = series.size() > 1;
            addCurve(plot,
                     isOneOfMany         ? (n == 0 ? name : "")
                     : what.y.size() > 1 ? nameOf(y)
                                         : "",
                     points, colours[(isOneOfMany ? k : n) % colours.size()],
                     y == "trend" || (isOneOfMany && n > 0) ? Qt::DashLine : Qt::SolidLine);
            ++n;
        }
        ++k;
    }
    x.setAxis(plot, runsDown ? QwtAxis::YLeft : QwtAxis::XBottom, 0.6);
    labelWithNumbers(plot, runsDown ? QwtAxis::XBottom : QwtAxis::YLeft);
    setTitle(plot, runsDown ? QwtAxis::XBottom : QwtAxis::YLeft, valueTitle(what));
}

void plotBars(QwtPlot& plot, const Plot& what, const Table& table, const Positions& x, const QColor& ink) {
    const auto series = seriesOf(table, what.series);
    const double width = 0.75 * x.spacing / series.size();
    for (size_t k = 0; const auto& [name, rows] : series) {
        const auto points = [&](size_t n) {
            return pointsOf(table, x, what.y[n], rows, (k - (series.size() - 1) / 2.0) * width);
        };
        if (what.kind == Plot::Kind::Bars) {
            addBars(plot, series.size() > 1 ? name : "", points(0), width, colours[k]);
        } else {
            addBars(plot, nameOf(what.y[2]), points(2), width, colours[1]);
            addBars(plot, nameOf(what.y[1]), points(1), width, colours[0]);
            x.kind == Positions::Kind::Names ? addBars(plot, "Net", points(0), width / 3, ink)
                                             : addCurve(plot, "Net", points(0), ink);
        }
        ++k;
    }
    x.setAxis(plot, QwtAxis::XBottom, 0.6);
    labelWithNumbers(plot, QwtAxis::YLeft);
    setTitle(plot, QwtAxis::YLeft, valueTitle(what));
}

void plotHistogram(QwtPlot& plot, const Plot& what, const Table& table, const Positions& from) {
    QPolygonF points = pointsOf(table, from, what.y[0], seriesOf(table, "")[0].second, from.spacing / 2);
    points.removeIf([&](QPointF point) { return std::isnan(point.x()); });
    addBars(plot, "", points, 0.92 * from.spacing, colours[0]);
    for (const int side : {QwtAxis::XBottom, QwtAxis::YLeft}) labelWithNumbers(plot, side);
    setTitle(plot, QwtAxis::XBottom, valueTitle(what));
    setTitle(plot, QwtAxis::YLeft, "Share");
}

void plotPaths(QwtPlot& plot, const Table& table, Calendar calendar) {
    const std::vector<Path> trails = trailsOf(table, calendar, std::nullopt);
    for (const Path& trail : trails) {
        const double turn = wrapLongitude(trail[0].lon, trails[0][0].lon - 180) - trail[0].lon;
        QPolygonF points;
        for (const LonLat place : trail) points << QPointF(place.lon + turn, place.lat);
        auto* curve = new QwtPlotCurve;
        curve->setSamples(points);
        curve->setPen(colours[0], 0);
        curve->setRenderHint(QwtPlotItem::RenderAntialiased);
        curve->setItemAttribute(QwtPlotItem::Legend, false);
        curve->attach(&plot);
        addCurve(plot, "", {points.front()}, colours[1]);
    }
    labelWithDegrees(plot, QwtAxis::XBottom, true);
    labelWithDegrees(plot, QwtAxis::YLeft, false);
}

}  // namespace

ResultPlot::ResultPlot(std::function<void(double)> goTo) : goTo_(std::move(goTo)) {
    setObjectName("plot");
    setMinimumSize(240, 120);
    (new QVBoxLayout(this))->setContentsMargins(4, 8, 4, 0);
}

bool ResultPlot::display(const Result* result, Calendar calendar) {
    delete std::exchange(plot_, nullptr);
    marker_ = nullptr;
    if (!result || result->plot.kind == Plot::Kind::None) return false;
    const Plot& what = result->plot;
    const Table& table = what.table.columns.empty() ? result->table : what.table;
    // One point is no line, and a map says more.
    if (table.rows.size() < (what.kind == Plot::Kind::Lines && !result->maps.empty() ? 2 : 1)) return false;
    plot_ = new QwtPlot;
    plot_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    plot_->setCanvasBackground(palette().base());
    plot_->plotLayout()->setAlignCanvasToScales(true);
    static_cast<QFrame*>(plot_->canvas())->setFrameShape(QFrame::NoFrame);
    for (const QwtAxisId axis : {QwtAxis::XBottom, QwtAxis::YLeft, QwtAxis::YRight}) {
        plot_->setAxisFont(axis, font());
        plot_->setAxisMaxMinor(axis, 0);
        plot_->setAxisMaxMajor(axis, 5);
    }
    auto* grid = new QwtPlotGrid;
    grid->setPen(QColor(128, 128, 128, 60));
    grid->attach(plot_);
    if (what.kind == Plot::Kind::Paths) {
        plotPaths(*plot_, table, calendar);
    } else {
        const Positions x(table, what.x, calendar);
        if (what.kind == Plot::Kind::Lines) plotLines(*plot_, what, table, x);
        if (what.kind == Plot::Kind::Bars || what.kind == Plot::Kind::Budget)
            plotBars(*plot_, what, table, x, palette().text().color());
        if (what.kind == Plot::Kind::Histogram) plotHistogram(*plot_, what, table, x);
        if (what.kind == Plot::Kind::Image) plotImage(*plot_, what, table, x, calendar);
        if (x.kind == Positions::Kind::Times && x.distinct.size() > 1) {
            marker_ = new QwtPlotMarker;
            marker_->setLineStyle(QwtPlotMarker::VLine);
            marker_->setLinePen(palette().text().color(), 1, Qt::DotLine);
            marker_->attach(plot_);
            plot_->canvas()->installEventFilter(this);
            plot_->canvas()->setCursor(Qt::PointingHandCursor);
        }
    }
    if (what.kind != Plot::Kind::Image) plot_->insertLegend(new QwtLegend, QwtPlot::RightLegend);
    layout()->addWidget(plot_);
    plot_->replot();
    return true;
}

void ResultPlot::markTime(std::optional<double> months) {
    if (!marker_) return;
    marker_->setVisible(months.has_value());
    marker_->setXValue(months.value_or(0));
    if (isVisible()) plot_->replot();
}

QPoint ResultPlot::pointOfTime(double months) const {
    return plot_->canvas()->mapTo(
        this, QPoint(qRound(plot_->transform(QwtAxis::XBottom, months)), plot_->canvas()->height() / 2));
}

bool ResultPlot::eventFilter(QObject* /*canvas*/, QEvent* event) {
    if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseMove) return false;
    const auto* mouse = static_cast<QMouseEvent*>(event);
    if (mouse->buttons() == Qt::LeftButton)
        goTo_(plot_->invTransform(QwtAxis::XBottom, mouse->position().x()));
    return false;
}

std::vector<Path> trailsOf(const Table& table, Calendar calendar, std::optional<double> untilMonths) {
    constexpr size_t mostPaths = 300;
    constexpr size_t mostRows = 50'000;
    std::vector<Path> trails;
    std::vector<double> months;  // all paths have the same times
    for (size_t row = 0; row < std::min(table.rows.size(), mostRows); ++row) {
        const std::vector<Cell>& cells = table.rows[row];
        const bool isNew = row == 0 || cells[0] != table.rows[row - 1][0];
        if (isNew && trails.size() == mostPaths) break;
        Path& trail = isNew ? trails.emplace_back() : trails.back();
        if (trail.size() == months.size())
            months.push_back(monthsOf(std::get<std::string>(cells[1]), calendar).value_or(0));
        const bool isAhead =
            !isNew && untilMonths && (months[trail.size()] - *untilMonths) * (months[1] - months[0]) > 1e-12;
        if (!isAhead) trail.push_back({std::get<double>(cells[2]), std::get<double>(cells[3])});
    }
    for (Path& trail : trails) trail = continuous(trail);
    return trails;
}

}  // namespace fluxscope
