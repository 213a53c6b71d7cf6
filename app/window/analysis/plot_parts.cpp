#include "app/window/analysis/plot_parts.h"

#include <qwt_plot.h>
#include <qwt_scale_draw.h>
#include <qwt_text.h>

#include <map>

#include "app/window/analysis/result_table.h"
#include "data/core/text.h"
#include "data/time/time_units.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

// Labels its ticks with a function.
class Labels : public QwtScaleDraw {
public:
    explicit Labels(std::function<QString(double)> text) : text_(std::move(text)) {}
    QwtText label(double value) const override { return {text_(value), QwtText::PlainText}; }

private:
    std::function<QString(double)> text_;
};

// Round years if it spans a few, and else some of its own times.
std::map<double, QString> timeTicks(const Positions& times) {
    std::map<double, QString> ticks;
    const double first = times.distinct.front();
    const double last = times.distinct.back();
    if (last - first >= 36 && !times.labels[0].startsWith('P')) {
        for (const double year :
             roundTicks({(first - times.spacing / 2) / 12, (last + times.spacing / 2) / 12}, 6)) {
            if (year == std::round(year))
                ticks[12 * year + (times.spacing > 11 ? 6 : 0)] = QString::number(year);
        }
        return ticks;
    }
    for (size_t k = 0; k < times.distinct.size(); k += times.distinct.size() / 5 + 1) {
        const QString& time = times.labels[k];
        const qsizetype length = !time.contains('T')    ? time.size()
                                 : times.spacing > 0.9  ? 7
                                 : times.spacing > 0.03 ? 10
                                                        : 16;
        ticks[times.distinct[k]] = times.distinct.size() == 1 ? QString(time).remove("T00:00:00")
                                                              : time.left(length).replace('T', ' ');
    }
    return ticks;
}

}  // namespace

std::optional<double> monthsOf(const std::string& text, Calendar calendar) {
    if (const size_t slash = text.find('/'); slash != std::string::npos) {
        const auto from = monthsOf(text.substr(0, slash), calendar),
                   to = monthsOf(text.substr(slash + 1), calendar);
        return from && to ? std::optional((*from + *to) / 2) : std::nullopt;
    }
    if (text.starts_with('P') && text.ends_with('D')) {
        const auto days = parseNumber(text.substr(1, text.size() - 2));
        return days ? std::optional(toMonths(calendar, *days * secondsPerDay)) : std::nullopt;
    }
    for (const auto& [season, middle] :
         {std::pair("-DJF", "-01"), {"-MAM", "-04"}, {"-JJA", "-07"}, {"-SON", "-10"}}) {
        if (text.ends_with(season)) return monthsOf(text.substr(0, text.size() - 4) + middle, calendar);
    }
    // An input from another file may have days that this calendar lacks.
    for (const Calendar own : {calendar, Calendar::AllLeap, Calendar::Day360}) {
        const auto span = text.size() >= 4 ? parseDate(own, text) : std::nullopt;
        if (span)
            return (toMonths(own, span->begin) +
                    toMonths(own, span->end - span->begin > 1 ? span->end : span->begin)) /
                   2;
    }
    return {};
}

Positions::Positions(const Table& table, const std::string& column, Calendar calendar, bool asNames)
    : name(column) {
    const int index = columnOf(table, column);
    std::map<std::string, double> known;
    std::map<double, QString> named;
    if (const auto* text = std::get_if<std::string>(&table.rows[0][index]))
        kind = !asNames && isOneOf(column, {"time", "period"}) && monthsOf(*text, calendar) ? Kind::Times
                                                                                            : Kind::Names;
    const Cell* last = nullptr;
    for (const auto& row : table.rows) {
        const Cell& cell = row[index];
        if (last && cell == *last) {
            ofRow.push_back(ofRow.back());
        } else if (kind == Kind::Numbers) {
            const double value = std::get<double>(cell);
            ofRow.push_back(column == "lon" && last ? wrapLongitude(value, ofRow[0] - 1e-6) : value);
        } else {
            const auto& text = std::get<std::string>(cell);
            const auto [entry, isNew] = known.emplace(text, known.size());
            if (isNew && kind == Kind::Times) entry->second = monthsOf(text, calendar).value_or(NAN);
            if (isNew && !std::isnan(entry->second)) named[entry->second] = QString::fromStdString(text);
            ofRow.push_back(entry->second);
        }
        last = &cell;
        if (!std::isnan(ofRow.back()) && !std::ranges::binary_search(distinct, ofRow.back()))
            distinct.insert(std::ranges::upper_bound(distinct, ofRow.back()), ofRow.back());
    }
    for (const auto& [place, label] : named) labels.push_back(label);
    if (distinct.size() > 1) spacing = INFINITY;
    for (size_t k = 1; k < distinct.size(); ++k) spacing = std::min(spacing, distinct[k] - distinct[k - 1]);
}

void Positions::setAxis(QwtPlot& plot, int side, double margin) const {
    if (distinct.empty()) return;
    const double low = distinct.front() - margin * spacing;
    const double high = distinct.back() + margin * spacing;
    if (kind == Kind::Numbers) {
        name == "depth" ? plot.setAxisScale(side, high, distinct.front() >= 0 ? 0 : low)
                        : plot.setAxisScale(side, low, high);
        if (name == "lon" || name == "lat") return labelWithDegrees(plot, side, name == "lon");
        labelWithNumbers(plot, side);
        return setTitle(plot, side, name == "depth" ? "Depth (m)" : columnTitle(name));
    }
    std::map<double, QString> ticks = kind == Kind::Times ? timeTicks(*this) : std::map<double, QString>();
    qsizetype letters = 0;
    for (size_t k = 0; k < distinct.size() && kind == Kind::Names; k += distinct.size() / 30 + 1) {
        ticks[distinct[k]] = plot.fontMetrics().elidedText(QString(labels[k]).remove("T00:00:00"),
                                                           Qt::ElideRight, distinct.size() == 1 ? 300 : 110);
        letters += ticks[distinct[k]].size();
    }
    QList<double> places;
    for (const auto& [place, label] : ticks) places << place;
    plot.setAxisScaleDiv(side, QwtScaleDiv(low, high, {}, {}, places));
    plot.setAxisScaleDraw(
        side, new Labels([ticks](double place) { return ticks.contains(place) ? ticks.at(place) : ""; }));
    if (letters <= 36) return;
    plot.setAxisLabelRotation(side, -35);
    plot.setAxisLabelAlignment(side, Qt::AlignLeft | Qt::AlignBottom);
}

void setTitle(QwtPlot& plot, int side, const QString& title) {
    QwtText text(title, QwtText::PlainText);
    text.setFont(plot.font());
    plot.setAxisTitle(side, text);
}

void labelWithNumbers(QwtPlot& plot, int side) {
    plot.setAxisScaleDraw(side, new Labels([](double value) { return numberLabel(value, 7); }));
}

void labelWithDegrees(QwtPlot& plot, int side, bool isLongitude) {
    plot.setAxisScaleDraw(side, new Labels([=](double degrees) {
                              return isLongitude ? longitudeLabel(degrees) : latitudeLabel(degrees);
                          }));
}

QString valueTitle(const Plot& plot) {
    // A side of a plot has little room.
    const QString full = titleOf({.name = plot.title, .longName = plot.title, .units = plot.units}).trimmed();
    return (plot.title.empty() || full.size() > 28) && !plot.units.empty() ? typesetUnits(plot.units) : full;
}

}  // namespace fluxscope
