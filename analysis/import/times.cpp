#include "analysis/import/times.h"

#include <format>
#include <regex>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/table/cells.h"
#include "data/table/dates.h"

namespace fluxscope {
namespace {

bool matches(const std::string& text, const char* pattern) {
    return text.size() < 60 && std::regex_search(text, std::regex(pattern, std::regex::icase));
}

constexpr const char* zonePattern = R"(:\d\d(\.\d+)? ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$)";

std::string clockOf(const std::string& text) {
    return std::format(
        "to_seconds(epoch(coalesce(CASE WHEN NOT regexp_matches({0}, '(?i)m$') THEN try_cast({0} AS TIME) "
        "END, "
        "try_strptime({0}, ['%I:%M %p', '%I:%M:%S %p', '%I:%M%p', '%H%M'])::TIME)))",
        text);
}

class Reader {
public:
    Reader(const Sheet& sheet, const Layout& layout, const ImportOptions& options, const Database& database,
           std::string cells)
        : sheet_(sheet), layout_(layout), options_(options), database_(database), cells_(std::move(cells)) {}

    TimeReading read() const {
        const auto [date, clock] = dateAndClock();
        const bool hasClock = layout_.has("hour") || layout_.has("hhmm");
        const bool hasParts =
            layout_.has("year") &&
            (date < 0 || (hasClock && (layout_.has("doy") || (layout_.has("month") && layout_.has("day")))));
        if (!hasParts && date < 0)
            throw Error("it has a time of day, but no date",
                        "add one, or name its column with --column 'HEADING=time'");
        TimeReading reading = hasParts ? fromParts() : fromColumn(date);
        const bool usesClock = reading.unit == "day" && (clock >= 0 || hasClock);
        if (usesClock && !hasClock && !matches(exampleOf(clock), R"(^\d\d?:\d\d)"))
            throw Error(
                "its time of day '" + exampleOf(clock) + "' could be read in several ways",
                "write it as 12:30, or give --column '" + layout_.columns[clock].heading + "=hhmm' or =hour");
        if (usesClock) {
            reading.stamp += " + " + (hasClock ? clockOfParts() : clockOf(std::format("trim(c{})", clock)));
            reading.spelled =
                std::format("concat_ws(' ', {}, c{})", reading.spelled,
                            hasClock ? std::max(layout_.find("hour"), layout_.find("hhmm")) : clock);
            reading.unit.clear();
        }
        if (const int end = layout_.find("end"); end >= 0) {
            const TimeReading last = fromColumn(end);
            reading.end = last.stamp;
            // Weekly files name their last day.
            reading.endIsLastDay =
                last.unit == "day" && date >= 0 &&
                (sheet_.sample.size() < 2 || sheet_.sample[0][end] != sheet_.sample[1][date]);
        }
        const int hour = std::max(layout_.find("hour"), layout_.find("hhmm"));
        if (isOneOf(layout_.network, {"socat", "mooring"}) || (!hasParts && saysUtc(date)) ||
            (usesClock && saysUtc(hasClock ? hour : clock)))
            reading.isUtc = "true";
        return reading;
    }

private:
    bool saysUtc(int column) const {
        const SheetColumn& own = layout_.columns[column];
        return matches(own.heading + " " + own.units,
                       "(^|[^a-z])(utc|gmt)([^-+a-z]|$)(?![-+])|^base_?date_?time");
    }

    // The columns, or -1. Of several dates, one with a time of day is best, and then one in UTC.
    std::pair<int, int> dateAndClock() const {
        std::vector<int> dates, clocks;
        for (int n = 0; n < std::ssize(layout_.columns); ++n) {
            if (layout_.columns[n].role == "time")
                (matches(exampleOf(n), R"(^\d\d?:\d\d)") ? clocks : dates).push_back(n);
        }
        const auto isShort = [&](int n) { return matches(exampleOf(n), R"(^(\d{1,6}|\d\d?[.,]\d+)$)"); };
        std::ranges::stable_sort(dates, std::greater(), [&](int n) {
            return std::tuple(!isShort(n), contains(exampleOf(n), ":") || matches(exampleOf(n), R"(^\d{10})"),
                              saysUtc(n));
        });
        if (dates.size() > 1 && isShort(dates.back())) clocks.push_back(dates.back());
        return {dates.empty() ? -1 : dates[0], clocks.empty() ? -1 : clocks[0]};
    }

    // The longest of the first: a spreadsheet leaves midnight out.
    std::string exampleOf(int column) const {
        std::string longest;
        for (const auto& row : std::span(sheet_.sample).first(std::min<size_t>(sheet_.sample.size(), 100))) {
            if (row[column].size() > longest.size() && row[column].find_first_of("0123456789") < 12 &&
                row[column].size() < 40 && !row[column].starts_with('-'))
                longest = row[column];
        }
        return longest;
    }

    std::string part(const std::string& role, const char* absent) const {
        return layout_.has(role)
                   ? std::format("try_cast(replace(c{}, ',', '.') AS DOUBLE)", layout_.find(role))
                   : absent;
    }

    std::string clockOfParts() const {
        const std::string seconds =
            layout_.has("hhmm") ? std::format("floor({0} / 100) * 3600 + {0} % 100 * 60", part("hhmm", ""))
            : matches(exampleOf(layout_.find("hour")), ":")
                ? "epoch(" + clockOf(std::format("c{}", layout_.find("hour"))) + ")"
                : std::format("round({} * 3600) + {} * 60 + {}", part("hour", "0"), part("minute", "0"),
                              part("second", "0"));
        return std::format("to_seconds(CASE WHEN {0} BETWEEN 0 AND 86460 THEN {0} END)", seconds);
    }

    TimeReading fromParts() const {
        std::vector<std::string> cells;
        for (const char* role : {"year", "month", "day", "doy"}) {
            if (layout_.has(role)) cells.push_back(std::format("c{}", layout_.find(role)));
        }
        TimeReading reading = {.spelled = "concat_ws(' ', " + join(cells) + ")", .isUtc = "false"};
        if (cells.size() == 1) return fromColumn(layout_.find("year"));
        const bool hasDay = layout_.has("month") && layout_.has("day");
        // A day of the year counts from 1, and its fraction is the time of day unless that is given too.
        const std::string doy = part(layout_.has("doy") ? "doy" : "day", "");
        const bool isByDoy = !hasDay && (layout_.has("doy") || layout_.has("day"));
        const bool hasFraction =
            isByDoy && !layout_.has("hour") && !layout_.has("hhmm") &&
            matches(exampleOf(std::max(layout_.find("doy"), layout_.find("day"))), "[.,]0*[1-9]");
        reading.stamp = isByDoy ? std::format(
                                      "try(make_date({}::INT, 1, 1) + to_seconds(CASE WHEN {} BETWEEN 1 AND "
                                      "367 THEN round(({}({}) - 1) * 1440) * 60 END))",
                                      part("year", ""), doy, hasFraction ? "" : "floor", doy)
                                : std::format("try(make_date({}::INT, {}::INT, {}::INT)::TIMESTAMP)",
                                              part("year", ""), part("month", ""), part("day", "1"));
        reading.unit = hasFraction ? "" : hasDay || isByDoy ? "day" : "month";
        return reading;
    }

    bool isDayFirst(int column) const {
        if (options_.contains("day-order")) return options_.at("day-order") == "day-first";
        if (layout_.network == "mooring") return false;
        const std::vector<std::string> dates = database_.texts(std::format(
            R"(SELECT DISTINCT regexp_extract(c{}, '^ *(\d\d?[-./]\d\d?[-./])', 1) || '2000' FROM {} WHERE c{} IS NOT NULL)",
            column, cells_, column));
        const DayOrder order = dayOrderOf(dates);
        if (order == DayOrder::Unknown)
            throw Error("in '" + exampleOf(column) + "' the day may come first, or the month",
                        "give --day-order day-first or month-first",
                        {{"", "day-order", {"day-first", "month-first"}}});
        return order == DayOrder::DayFirst;
    }

    // Of a date whose parts have dashes between them.
    std::string formatsOf(const std::string& date, int column) const {
        const std::string year = matches(date, R"(\d{4})") ? "%Y" : "%y";
        if (matches(date, R"(^\d{8}$)")) return "'%Y%m%d'";
        if (matches(date, R"(^\d{4}\D)")) return "'%Y-%m-%d', '%Y-%m', '%Y-%b-%d'";
        if (matches(date, "[a-z]{3}"))
            return std::format("'%d-%b-{0}', '%d-%B-{0}', '%b-%d-{0}', '%B-%d-{0}', '%b-%Y', '%B-%Y'", year);
        if (matches(date, R"(^\d\d?\D\d{4}$)")) return "'%m-%Y'";
        if (!matches(date, R"(^\d\d?\D\d\d?\D\d\d)")) return "'%Y-%m-%d'";
        if (year == "%y" && contains(date, "-") && !options_.contains("day-order"))
            throw Error("in '" + date + "' the year may come first, or last",
                        "write it with four digits, or give --day-order if it is last");
        return isDayFirst(column) ? "'%d-%m-" + year + "'" : "'%m-%d-" + year + "'";
    }

    TimeReading fromColumn(int column) const {
        const std::string cell = std::format("trim(c{})", column), example = exampleOf(column);
        TimeReading reading = {.spelled = std::format("c{}", column), .isUtc = "false"};
        if (matches(example, R"(^\d[.,]\d+e\+\d+$|^\d{5}([.,]\d+)?$)"))
            throw Error("its time '" + example + "' is a number that a spreadsheet has made of a date",
                        "format the column as a date or as text, and save it again");
        if (matches(example, R"(^(\d\d){2,7}([.,]0+)?$)") && !matches(example, R"(^\d{4}[.,]0\d)")) {
            const size_t digits = std::min(example.find_first_of(".,"), example.size());
            if (digits == 10 && (example.substr(0, 2) < "19" || example.substr(4, 2) > "12")) {
                reading.stamp =
                    std::format("try(make_timestamp((try_cast({} AS DOUBLE) * 1e6)::BIGINT))", cell);
                reading.isUtc = "true";
                return reading;
            }
            reading.stamp = std::format(
                "try_strptime(CASE WHEN strlen(c{0}) = {1} THEN c{0} ELSE regexp_extract(c{0}, '^ "
                "*(\\d{{{1}}})([.,]0+)? *$', 1) END, '{2}')",
                column, digits, std::string("%Y%m%d%H%M%S").substr(0, digits - 2));
            reading.unit = digits == 4 ? "year" : digits == 6 ? "month" : digits == 8 ? "day" : "";
        } else if (matches(example, R"(^\d{4}[.,]\d{3,}$|^\d{4}[.,]\d$)")) {
            reading.stamp = std::format("time_of_year(try_cast(replace({}, ',', '.') AS DOUBLE))", cell);
        } else if (matches(example, R"(^\d{4}-\d\d-\d\d([T ]\d\d:[^m]*)?$)")) {
            reading.stamp = std::format("try_cast(c{} AS TIMESTAMP)", column);
            if (matches(example, zonePattern)) {
                reading.isUtc = std::format("regexp_matches({}, '{}')", cell, zonePattern);
                reading.stamp = std::format(
                    R"(coalesce(CASE WHEN suffix(c{0}, 'Z') THEN {1} END,
                    try_cast(regexp_replace({2}, '([T ]\d\d:\d\d) ?([-+ZUG])', '\1:00\2') AS TIMESTAMPTZ)::TIMESTAMP))",
                    column, reading.stamp, cell);
            }
            reading.unit = example.size() == 10 ? "day" : "";
        } else {
            spelledOut(column, reading);
        }
        return reading;
    }

    void spelledOut(int column, TimeReading& reading) const {
        const std::string example = exampleOf(column),
                          cell = std::format("regexp_replace(trim(c{}), ' ?(Z|UTC|GMT|\\+00(:?00)?)$', '')",
                                             column);
        const std::string date = std::regex_replace(example, std::regex(R"([ T,]*\d\d?:\d\d.*)"), "");
        const std::string clock = std::format(R"(regexp_extract({}, '\d\d?:\d\d.*'))", cell);
        reading.stamp = std::format(
            R"(try_strptime(regexp_replace(regexp_replace({}, '[ T,]*\d\d?:\d\d.*', ''), '[-/., ]+', '-', 'g'), [{}]) + CASE WHEN {} = '' THEN INTERVAL 0 SECOND WHEN NOT regexp_matches({}, '[-+]') THEN {} END)",
            cell, formatsOf(date, column), clock, clock, clockOf(clock));
        reading.unit = date != example ? "" : split(date, "-/., ").size() == 2 ? "month" : "day";
        if (matches(example, R"((Z|UTC|GMT|\+00(:?00)?)$)")) reading.isUtc = "true";
    }

    const Sheet& sheet_;
    const Layout& layout_;
    const ImportOptions& options_;
    const Database& database_;
    std::string cells_;
};

}  // namespace

TimeReading readingOfTimes(const Sheet& sheet, const Layout& layout, const ImportOptions& options,
                           const Database& database, const std::string& cells) {
    database.run(
        "CREATE OR REPLACE MACRO time_of_year(y) AS try(make_date(floor(y)::INT, 1, 1) + "
        "to_seconds(round((y - floor(y)) * 86400 * dayofyear(make_date(floor(y)::INT, 12, 31)))))");
    return Reader(sheet, layout, options, database, cells).read();
}

}  // namespace fluxscope
