#include "render/plot/marks.h"

#include "data/core/error.h"
#include "data/core/text.h"
#include "render/plot/dense.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

using Style = Series::Style;

// The first two are those of uptake and release. They can be told apart with any colour vision (Okabe and
// Ito).
const std::array<QColor, 8> colours = {QColor(0x4c8fd6), 0xd9694a, 0x009e73, 0xe69f00,
                                       0xcc79a7,         0x56b4e9, 0xb8a800, 0x888888};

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

// Around the points, and for bars zero too.
Range rangeOf(const std::vector<Series>& all, bool isX) {
    Range range = {INFINITY, -INFINITY};
    const auto take = [&](double value) {
        range = {std::fmin(range.low, value), std::fmax(range.high, value)};
    };
    for (const Series& series : all) {
        for (const QPointF point : series.points)
            take(std::isfinite(point.x() + point.y()) ? (isX ? point.x() : point.y()) : NAN);
        if (series.style == Style::Bars && !isX) take(0);
    }
    if (range.low > range.high) return {};
    const double size = std::max(-range.low, range.high);
    const double room = range.high - range.low > 1e-6 * size ? (range.high - range.low) / 20
                        : size > 0                           ? size / 10
                                                             : 1;
    const bool standsOnZero = !isX && all[0].style == Style::Bars && size > 0;
    return {standsOnZero && range.low == 0 ? 0 : range.low - room,
            standsOnZero && range.high == 0 ? 0 : range.high + room};
}

std::vector<Series> linesOf(const Plot& what, const Table& table, const Positions& x) {
    const auto groups = seriesOf(table, what.series);
    const bool areMany = groups.size() > 1;
    std::vector<Series> lines;
    for (size_t k = 0; const auto& [name, rows] : groups) {
        for (size_t n = 0; const std::string& y : what.y) {
            lines.push_back({areMany             ? (n == 0 ? name : "")
                             : what.y.size() > 1 ? nameOf(y)
                                                 : "",
                             pointsOf(table, x, y, rows), colours[(areMany ? k : n) % colours.size()],
                             y == "trend" || (areMany && n > 0) ? Style::Dashes : Style::Line});
            for (QPointF& point : lines.back().points) point = x.name == "depth" ? point.transposed() : point;
            ++n;
        }
        ++k;
    }
    return lines;
}

std::vector<Series> barsOf(const Plot& what, const Table& table, const Positions& x) {
    const auto groups = seriesOf(table, what.series);
    const double width = 0.75 * x.spacing / groups.size();
    std::vector<Series> bars;
    for (size_t k = 0; const auto& [name, rows] : groups) {
        const auto points = [&](size_t n) {
            return pointsOf(table, x, what.y[n], rows, (k - (groups.size() - 1) / 2.0) * width);
        };
        if (what.kind == Plot::Kind::Bars) {
            bars.push_back({groups.size() > 1 ? name : "", points(0), colours[k], Style::Bars, width});
        } else {
            for (const size_t n : {2, 1})
                bars.push_back({nameOf(what.y[n]), points(n), colours[n - 1], Style::Bars, width});
            bars.push_back({"Net",
                            points(0),
                            {},
                            x.kind == Positions::Kind::Names ? Style::Bars : Style::Line,
                            width / 3});
        }
        ++k;
    }
    return bars;
}

// With the line where they would be equal.
std::vector<Series> dotsOf(const Plot& what, const Table& table) {
    const int name = columnOf(table, what.series), x = columnOf(table, what.x),
              y = columnOf(table, what.y[0]);
    std::map<std::string, QPolygonF> groups;
    Range range = {INFINITY, -INFINITY};
    for (const std::vector<Cell>& row : table.rows) {
        const QPointF point(std::get<double>(row[x]), std::get<double>(row[y]));
        groups[std::get<std::string>(row[name])] << point;
        range = {std::min({range.low, point.x(), point.y()}), std::max({range.high, point.x(), point.y()})};
    }
    std::vector<Series> dots;
    dots.reserve(groups.size() + 1);
    const bool hasKey = groups.size() > 1 && groups.size() <= colours.size();
    for (const auto& [platform, points] : groups)
        dots.push_back({hasKey ? QString::fromStdString(platform) : "", points,
                        colours[hasKey ? dots.size() : 0], Style::Dots});
    dots.push_back({"", QList<QPointF>{{range.low, range.low}, {range.high, range.high}}, {}, Style::Hair});
    return dots;
}

std::vector<Series> pathsOf(const Table& table, Calendar calendar) {
    const std::vector<Path> trails = trailsOf(table, calendar, std::nullopt);
    std::vector<Series> paths;
    for (const Path& trail : trails) {
        const double turn = wrapLongitude(trail[0].lon, trails[0][0].lon - 180) - trail[0].lon;
        QPolygonF points;
        for (const LonLat place : trail) points << QPointF(place.lon + turn, place.lat);
        paths.insert(paths.end(),
                     {{"", points, colours[0], Style::Hair}, {"", {points.front()}, colours[1]}});
    }
    return paths;
}

}  // namespace

FieldInfo meaningOf(const Plot& plot) {
    // A single word may be a variable's name, which keeps its case.
    return {.name = contains(plot.title, " ") && plot.title.size() <= 70 ? "" : plot.title,
            .longName = plot.title,
            .units = plot.units};
}

Marks::Marks(const Plot& plot, const Table& table, Calendar calendar) {
    if (plot.kind == Plot::Kind::Paths) {
        series = pathsOf(table, calendar);
        x = degreeAxis(rangeOf(series, true), true);
        y = degreeAxis(rangeOf(series, false), false);
        return;
    }
    const QString values = plot.title.empty() ? typesetUnits(plot.units) : titleOf(meaningOf(plot), 70);
    if (plot.kind == Plot::Kind::Dense) {
        series = denseSeriesOf(plot, table);
        for (size_t k = 0; k < series.size(); ++k) {
            series[k].colour = colours[k % colours.size()];
            if (series.size() == 1 || series.size() > colours.size()) series[k].name.clear();
        }
        const Range all = rangeOf(series, true);
        const double middle = (all.low + all.high) / 2;
        x = timeAxis(table.rows.size() > 1 && all.high - all.low < 2400 && all.low > 0
                         ? all
                         : Range{middle - 0.1, middle + 0.1});
        y = numberAxis(rangeOf(series, false), values);
        runsInTime = true;
        return;
    }
    if (plot.kind == Plot::Kind::Scatter) {
        series = dotsOf(plot, table);
        x = numberAxis(rangeOf(series, true),
                       "Observed" + (plot.units.empty() ? "" : " (" + typesetUnits(plot.units) + ")"));
        y = numberAxis(x.range, values);
        return;
    }
    const Positions along(table, plot.x, calendar);
    x = along.axis();
    runsInTime = along.kind == Positions::Kind::Times && along.distinct.size() > 1;
    if (plot.kind == Plot::Kind::Image) {
        const Positions up(table, plot.y[0], calendar);
        if (along.distinct.empty() || up.distinct.empty()) throw Error("the result has nothing to plot");
        cells.emplace(table, columnOf(table, plot.value), along, up);
        y = up.axis();
        x.range = cells->extent(0), y.range = cells->extent(1);
        runsDown = up.name == "depth";
    } else if (plot.kind == Plot::Kind::Histogram) {
        series = {{"", pointsOf(table, along, plot.y[0], seriesOf(table, "")[0].second, along.spacing / 2),
                   colours[0], Style::Bars, 0.92 * along.spacing}};
        x = numberAxis({x.range.low, x.range.high + along.spacing}, values);
        y = numberAxis(rangeOf(series, false), "Share");
    } else {
        series = (plot.kind == Plot::Kind::Lines ? linesOf : barsOf)(plot, table, along);
        runsDown = along.name == "depth" && plot.kind == Plot::Kind::Lines;
        y = numberAxis(rangeOf(series, runsDown), values);
        if (runsDown) std::swap(x, y);
    }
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
