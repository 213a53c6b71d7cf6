#include "render/plot/dense.h"

#include <charconv>

#include "render/scene/labels.h"

namespace fluxscope {
namespace {

constexpr Calendar calendar = Calendar::ProlepticGregorian;

// Of YYYY-MM-DDThh:mm:ss.
double secondsOf(const std::string& time) {
    const auto part = [&](size_t at, size_t length) {
        int number = 0;
        if (time.size() >= at + length) std::from_chars(&time[at], &time[at + length], number);
        return number;
    };
    return toSeconds(calendar, {part(0, 4), part(5, 2), part(8, 2),
                                3600.0 * part(11, 2) + 60 * part(14, 2) + part(17, 2)});
}

std::vector<Tick> timeTicks(Range months, int count) {
    const double from = fromMonths(calendar, months.low), to = fromMonths(calendar, months.high),
                 least = (to - from) / count;
    std::vector<Tick> ticks;
    const auto add = [&](double seconds, int length) {
        ticks.push_back({toMonths(calendar, seconds),
                         QString::fromStdString(isoTime(calendar, seconds)).left(length).replace('T', ' ')});
    };
    for (const double step :
         {1, 10, 60, 300, 900, 3600, 10800, 21600, 43200, 86400, 2 * 86400, 7 * 86400, 14 * 86400}) {
        if (step < least) continue;
        for (auto k = static_cast<int64_t>(std::ceil(from / step)); k * step <= to; ++k)
            add(k * step, step < 60 ? 19 : step < secondsPerDay ? 16 : 10);
        return ticks;
    }
    for (const int step : {1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 12000}) {
        if (step < (months.high - months.low) / count) continue;
        for (int k = static_cast<int>(std::ceil(months.low / step)); k * step <= months.high; ++k)
            add(fromMonths(calendar, k * step), step < 12 ? 7 : 4);
        break;
    }
    return ticks;
}

}  // namespace

std::vector<Series> denseSeriesOf(const Plot& plot, const Table& table) {
    const int name = columnOf(table, plot.series), x = columnOf(table, plot.x),
              y = columnOf(table, plot.y[0]);
    std::vector<Series> all;
    double last = 0, step = 0;
    for (size_t row = 0; row < table.rows.size(); ++row) {
        const std::vector<Cell>& cells = table.rows[row];
        const bool isNew = row == 0 || cells[name] != table.rows[row - 1][name];
        if (isNew)
            all.push_back({.name = QString::fromStdString(std::get<std::string>(cells[name])),
                           .style = Series::Style::Dense}),
                step = INFINITY;
        const double seconds = secondsOf(std::get<std::string>(cells[x])),
                     gap = seconds - std::exchange(last, seconds);
        const double months = toMonths(calendar, seconds);
        if (!isNew && gap > 1.9 * step) all.back().points << QPointF(months, NAN);
        if (!isNew && gap > 0) step = std::min(gap, 1.2 * step);
        all.back().points << QPointF(months, std::get<double>(cells[y]));
    }
    return all;
}

Axis timeAxis(Range months) { return {.range = months, .ticksOf = timeTicks}; }

QPolygonF thinned(const QPolygonF& points, Range x, int columns) {
    const auto from = [&](double at) { return std::ranges::lower_bound(points, at, {}, &QPointF::x); };
    const auto first = from(x.low) - (from(x.low) == points.begin() ? 0 : 1),
               end = from(x.high) + (from(x.high) == points.end() ? 0 : 1);
    if (end - first <= 4L * columns) return QList<QPointF>(first, end);
    QPolygonF kept;
    for (auto begin = first; begin != end;) {
        const double width = (x.high - x.low) / columns,
                     edge = x.low + (std::floor((begin->x() - x.low) / width) + 1) * width;
        const auto stop = std::clamp(from(edge), begin + 1, end);
        QPointF least = {0, INFINITY}, most = {0, -INFINITY};
        for (auto point = begin; point != stop; ++point) {
            if (point->y() < least.y()) least = *point;
            if (point->y() > most.y()) most = *point;
        }
        // A gap within a column does not show, but one that leads to it does.
        kept << *begin;
        if (least.y() <= most.y())
            kept << (least.x() < most.x() ? least : most) << (least.x() < most.x() ? most : least)
                 << stop[-1];
        begin = stop;
    }
    return kept;
}

}  // namespace fluxscope
