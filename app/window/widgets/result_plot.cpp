#include "app/window/widgets/result_plot.h"

#include <qwt_legend.h>
#include <qwt_plot.h>
#include <qwt_plot_curve.h>
#include <qwt_plot_grid.h>
#include <qwt_plot_histogram.h>
#include <qwt_scale_draw.h>
#include <qwt_symbol.h>
#include <qwt_text.h>

#include <QBoxLayout>
#include <algorithm>
#include <cmath>
#include <map>

#include "app/window/widgets/result_table.h"
#include "data/grid/lon_lat.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

const QColor uptakeColour(0x4c8fd6);
const QColor releaseColour(0xd9694a);

int columnOf(const Table& table, const std::string& name) {
    const auto found = std::ranges::find(table.columns, name);
    return found == table.columns.end() ? -1 : static_cast<int>(found - table.columns.begin());
}

// Labels its ticks with a function.
class Labels : public QwtScaleDraw {
public:
    explicit Labels(std::function<QString(double)> text) : text_(std::move(text)) {}
    QwtText label(double value) const override { return {text_(value), QwtText::PlainText}; }

private:
    std::function<QString(double)> text_;
};

// Of a year, a time, or a period's start, as operations write them.
double daysOf(const QString& time, Calendar calendar) {
    if (time.startsWith('P')) return time.mid(1).section('D', 0, 0).toDouble();
    const QStringList date =
        time.section('/', 0, 0).section('T', 0, 0).mid(time.startsWith('-') ? 1 : 0).split('-');
    const QStringList clock = time.section('/', 0, 0).section('T', 1).split(':');
    const Date parsed = {date[0].toInt() * (time.startsWith('-') ? -1 : 1), date.value(1, "1").toInt(),
                         date.value(2, "1").toInt(),
                         clock[0].toInt() * 3600.0 + clock.value(1).toInt() * 60 + clock.value(2).toInt()};
    return toSeconds(calendar, parsed) / secondsPerDay;
}

void setTitle(QwtPlot& plot, QwtAxisId axis, const QString& title) {
    QwtText text(title, QwtText::PlainText);
    text.setFont(plot.font());
    plot.setAxisTitle(axis, text);
}

// A missing value breaks the line.
void addCurve(QwtPlot& plot, const QString& title, const QPolygonF& points, const QColor& colour) {
    bool isFirst = true;
    for (auto from = points.begin(); from != points.end();) {
        const auto to = std::find_if(from, points.end(), [](QPointF point) { return std::isnan(point.y()); });
        if (to != from) {
            auto* curve = new QwtPlotCurve(title);
            curve->setSamples(QPolygonF(QList<QPointF>(from, to)));
            curve->setPen(colour, 1.6);
            curve->setRenderHint(QwtPlotItem::RenderAntialiased);
            curve->setItemAttribute(QwtPlotItem::Legend, std::exchange(isFirst, false) && !title.isEmpty());
            if (points.size() <= 60 || to - from == 1)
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
    auto* histogram = new QwtPlotHistogram(title);
    histogram->setSamples(bars);
    histogram->setPen(QPen(Qt::NoPen));
    histogram->setBrush(colour);
    histogram->setZ(15);  // under the curves
    histogram->attach(&plot);
}

}  // namespace

ResultPlot::ResultPlot() {
    setObjectName("plot");
    setMinimumSize(240, 120);
    (new QVBoxLayout(this))->setContentsMargins(4, 8, 4, 0);
}

void ResultPlot::display(const Table& table, Calendar calendar) {
    delete std::exchange(plot_, nullptr);
    if (table.rows.empty() || (columnOf(table, "time") < 0 && columnOf(table, "period") < 0)) return;
    plot_ = new QwtPlot;
    plot_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    plot_->setCanvasBackground(palette().base());
    static_cast<QFrame*>(plot_->canvas())->setFrameShape(QFrame::NoFrame);
    for (const QwtAxisId axis : {QwtAxis::XBottom, QwtAxis::YLeft}) {
        plot_->setAxisFont(axis, font());
        plot_->setAxisMaxMinor(axis, 0);
        plot_->setAxisMaxMajor(axis, 5);
    }
    auto* grid = new QwtPlotGrid;
    grid->setPen(QColor(128, 128, 128, 60));
    grid->attach(plot_);
    columnOf(table, "lon") >= 0 ? plotPaths(table) : plotSeries(table, calendar);
    layout()->addWidget(plot_);
    plot_->replot();
}

void ResultPlot::plotSeries(const Table& table, Calendar calendar) {
    std::vector<double> days;
    double spacing = table.rows.size() > 1 ? INFINITY : 1;
    for (const auto& row : table.rows) {
        days.push_back(daysOf(QString::fromStdString(std::get<std::string>(row[0])), calendar));
        if (days.size() > 1) spacing = std::min(spacing, days.back() - days.end()[-2]);
    }
    std::map<double, QString> ticks;
    for (size_t row = 0; row < days.size(); row += days.size() / 4 + 1) {
        const QString time = QString::fromStdString(std::get<std::string>(table.rows[row][0]));
        ticks[days[row]] = days.size() == 1 ? QString(time).remove("T00:00:00")
                                            : time.left(spacing > 27   ? 7
                                                        : spacing >= 1 ? 10
                                                                       : 16)
                                                  .replace('T', ' ');
    }
    QList<double> places;
    for (const auto& [day, label] : ticks) places << day;
    plot_->setAxisScaleDiv(QwtAxis::XBottom, QwtScaleDiv(days.front() - 0.6 * spacing,
                                                         days.back() + 0.6 * spacing, {}, {}, places));
    plot_->setAxisScaleDraw(QwtAxis::XBottom, new Labels([ticks](double day) {
                                return ticks.contains(day) ? ticks.at(day) : "";
                            }));
    plot_->setAxisScaleDraw(QwtAxis::YLeft, new Labels([](double value) { return numberLabel(value, 6); }));

    const auto points = [&](int column) {
        QPolygonF series;
        for (size_t row = 0; row < days.size(); ++row)
            series << QPointF(days[row], std::get<double>(table.rows[row][column]));
        return series;
    };
    const int net = columnOf(table, "net_TgC");
    if (net >= 0 && std::ranges::any_of(points(net), [](QPointF point) { return !std::isnan(point.y()); })) {
        plot_->insertLegend(new QwtLegend, QwtPlot::RightLegend);
        addBars(*plot_, "Release", points(columnOf(table, "release_TgC")), 0.75 * spacing, releaseColour);
        addBars(*plot_, "Uptake", points(columnOf(table, "uptake_TgC")), 0.75 * spacing, uptakeColour);
        addCurve(*plot_, "Net", points(net), palette().text().color());
        setTitle(*plot_, QwtAxis::YLeft, "Tg C into the air");
        return;
    }
    const int column = net >= 0 ? columnOf(table, "net_TgC_per_yr") : 1;
    const int units = columnOf(table, "units");
    addCurve(*plot_, "", points(column), uptakeColour);
    setTitle(*plot_, QwtAxis::YLeft,
             units >= 0 ? typesetUnits(std::get<std::string>(table.rows[0][units]))
                        : columnTitle(table.columns[column]));
}

void ResultPlot::plotPaths(const Table& table) {
    constexpr size_t mostPaths = 200;
    const int lon = columnOf(table, "lon");
    std::map<double, QPolygonF> paths;
    for (const auto& row : table.rows) {
        const double id = std::get<double>(row[0]);
        if (paths.size() == mostPaths && !paths.contains(id)) break;
        QPolygonF& path = paths[id];
        const double near = path.empty() ? std::get<double>(table.rows[0][lon]) : path.back().x();
        path << QPointF(wrapLongitude(std::get<double>(row[lon]), near - 180),
                        std::get<double>(row[lon + 1]));
    }
    for (const auto& [id, path] : paths) addCurve(*plot_, "", path, uptakeColour);
    plot_->setAxisScaleDraw(QwtAxis::XBottom,
                            new Labels([](double degrees) { return longitudeLabel(degrees); }));
    plot_->setAxisScaleDraw(QwtAxis::YLeft,
                            new Labels([](double degrees) { return latitudeLabel(degrees); }));
}

}  // namespace fluxscope
