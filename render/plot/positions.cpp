#include "render/plot/positions.h"

#include <QLocale>
#include <map>

#include "data/core/text.h"
#include "data/time/time_units.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

// Twelve months or fewer, all of one year, go by their names.
bool areMonthsOfAYear(const Positions& times) {
    return times.kind == Positions::Kind::Times && times.spacing > 0.9 && times.spacing < 1.1 &&
           times.distinct.size() > 1 &&
           std::floor(times.distinct.front() / 12) == std::floor(times.distinct.back() / 12) &&
           !times.labels[0].startsWith('P');
}

QString timeLabel(const Positions& times, size_t k) {
    const QString& time = times.labels[k];
    if (areMonthsOfAYear(times))
        return QLocale::c().monthName(static_cast<int>(times.distinct[k]) % 12 + 1, QLocale::ShortFormat);
    if (times.kind == Positions::Kind::Names || times.distinct.size() == 1 || !time.contains('T'))
        return QString(time)
            .remove("T00:00:00")
            .replace('/', times.kind == Positions::Kind::Names ? "/" : " to ");
    return time.left(times.spacing > 0.9 ? 7 : times.spacing > 0.03 ? 10 : 16).replace('T', ' ');
}

// Round years if it spans a few, and else some of its own times or names.
std::vector<Tick> ticksAmong(const Positions& positions, Range range, int count) {
    std::vector<Tick> ticks;
    if (positions.kind == Positions::Kind::Times && range.high - range.low >= 36 &&
        !positions.labels[0].startsWith('P')) {
        for (const double year : roundTicks({range.low / 12, range.high / 12}, count)) {
            if (year == std::round(year))
                ticks.push_back({12 * year + (positions.spacing > 11 ? 6 : 0), QString::number(year)});
        }
        return ticks;
    }
    const std::vector<double>& all = positions.distinct;
    const size_t first = std::ranges::lower_bound(all, range.low) - all.begin(),
                 end = std::ranges::upper_bound(all, range.high) - all.begin();
    for (size_t k = first; k < end;
         k += (end - first - 1) / (areMonthsOfAYear(positions) ? 2 * count : count) + 1)
        ticks.push_back({all[k], timeLabel(positions, k)});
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

Axis Positions::axis() const {
    const Range range =
        distinct.empty() ? Range() : Range{distinct.front() - 0.6 * spacing, distinct.back() + 0.6 * spacing};
    if (kind != Kind::Numbers) {
        Positions own = *this;
        own.ofRow.clear();
        return {.range = range,
                .title = areMonthsOfAYear(*this) ? labels[0].left(4) : "",
                .ticksOf = std::bind_front(ticksAmong, std::move(own)),
                .isOfNames = kind == Kind::Names};
    }
    if (name == "lon" || name == "lat") return degreeAxis(range, name == "lon");
    if (name != "depth") return numberAxis(range, columnTitle(name));
    return numberAxis({range.high, !distinct.empty() && distinct.front() >= 0 ? 0 : range.low}, "Depth (m)");
}

}  // namespace fluxscope
