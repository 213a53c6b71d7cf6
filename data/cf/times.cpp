#include "data/cf/times.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <regex>

#include "data/core/text.h"
#include "data/time/time_units.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

bool isMonthAxis(const Variable& time, const std::vector<double>& stamps) {
    const std::string units = lowerCase(time.text("units"));
    const bool named = units.starts_with("month") ||
                       (isOneOf(units, {"", "1"}) && lowerCase(baseName(time.name)) == "month");
    return named && !contains(units, "since") && std::ranges::min(stamps) >= 0 &&
           std::ranges::max(stamps) <= 12;
}

// CDO's absolute time: 20100715.5 is noon of that day.
double secondsOfDigits(Calendar calendar, double stamp) {
    const int digits = stamp > 0 && stamp < 1e9 ? static_cast<int>(stamp) : 0;
    const Date date = {digits / 10000, digits / 100 % 100, digits % 100,
                       std::round((stamp - digits) * secondsPerDay)};
    if (digits == 0 || !exists(calendar, {date.year, date.month, date.day}))
        throw Unplaceable("its time, " + numberText(stamp) + ", is not a date");
    return toSeconds(calendar, date);
}

// A float holds 4160 days only to 42 s, which would turn 01:00 into 00:59:46. The roundest time that the
// stored value can stand for is taken.
double unrounded(const TimeUnits& units, double stamp, SampleType type) {
    const double seconds = units.toSeconds(stamp);
    if (type != SampleType::Float32) return seconds;
    const double precision = units.toSeconds(std::nextafter(static_cast<float>(stamp), INFINITY)) - seconds;
    for (const double unit : {secondsPerDay, 3600.0, 600.0, 60.0}) {
        if (std::abs(std::remainder(seconds, unit)) <= precision / 2)
            return seconds - std::remainder(seconds, unit);
    }
    return seconds;
}

// Whole years of monthly stamps from 1 February to 1 January can only be the ends of their months.
bool endsWholeYears(const TimeAxis& axis) {
    for (size_t k = 0; k < axis.steps.size(); ++k) {
        const double month = toMonths(axis.calendar, axis.steps[k].instant);
        if (month != toMonths(axis.calendar, axis.steps[0].instant) + k || std::fmod(month - k, 12) != 1)
            return false;
    }
    return axis.steps.size() % 12 == 0;
}

// Each step stands for the time since the one before.
void takeStampsAsEnds(const Variable& time, FileTimes& times) {
    const Calendar calendar = times.axis.calendar;
    std::vector<TimeStep>& steps = times.axis.steps;
    const bool monthly = std::ranges::all_of(
        steps, [&](const TimeStep& step) { return std::fmod(toMonths(calendar, step.instant), 1) == 0; });
    double spacing = INFINITY;
    for (size_t k = 1; k < steps.size(); ++k) {
        const auto counted = [&](size_t n) {
            return monthly ? toMonths(calendar, steps[n].instant) : steps[n].instant;
        };
        if (counted(k) != counted(k - 1)) spacing = std::min(spacing, std::abs(counted(k) - counted(k - 1)));
    }
    if (steps.size() == 1 && !monthly)
        throw Error("a lone stamp that is not the first of a month does not say when its mean began");
    for (TimeStep& step : steps) {
        const double begin =
            monthly ? fromMonths(calendar, toMonths(calendar, step.end) - (steps.size() > 1 ? spacing : 1))
                    : step.end - spacing;
        step = {(begin + step.end) / 2, begin, step.end};
    }
    times.assumptions.push_back("The stamps of " + time.name + " are taken as the ends of their means.");
}

std::optional<Interval> coverageDate(const Attributes& attributes, const char* name) {
    const auto found = attributes.find(name);
    if (found == attributes.end()) return {};
    static const std::regex basicDate(R"(^(\d{4})(\d\d)(\d\d))");
    static const std::regex basicClock(R"(T(\d\d)(\d\d)(\d\d))");
    return parseDate(Calendar::Standard,
                     std::regex_replace(std::regex_replace(found->second.text, basicDate, "$1-$2-$3"),
                                        basicClock, "T$1:$2:$3"));
}

// A composite's coverage runs from its first overpass to its last, and so overlaps its neighbours'.
Interval nominalPeriod(Interval coverage) {
    const double middle = (coverage.begin + coverage.end) / 2;
    const double day = std::floor(middle / secondsPerDay) * secondsPerDay;
    if (std::abs((coverage.end - coverage.begin) / secondsPerDay - 1.1) < 0.35)
        return {day, day + secondsPerDay};
    for (const double months : {1, 12}) {
        const double first = std::floor(toMonths(Calendar::Standard, middle) / months) * months;
        const Interval period = {fromMonths(Calendar::Standard, first),
                                 fromMonths(Calendar::Standard, first + months)};
        if (std::max(std::abs(period.begin - coverage.begin), std::abs(period.end - coverage.end)) <=
            secondsPerDay)
            return period;
    }
    return coverage;
}

}  // namespace

FileTimes monthsOfTheYear(const std::vector<double>& months) {
    FileTimes times = {{Calendar::NoLeap},
                       {"Its months have no year: they are dated in year 0, of 365 days."}};
    for (const double month : months) {
        const double begin = monthStart(Calendar::NoLeap, 0, static_cast<int>(month));
        const double end = monthStart(Calendar::NoLeap, 0, static_cast<int>(month) + 1);
        times.axis.steps.push_back({(begin + end) / 2, begin, end});
    }
    return times;
}

FileTimes readTimes(const CfFile& file, const Variable& time) {
    // GFDL's models write calendar_type.
    const std::string named = time.text(time.attribute("calendar") ? "calendar" : "calendar_type");
    const auto calendar = named.empty() ? Calendar::Standard : calendarNamed(named);
    if (!calendar) {
        throw ask("the calendar of " + time.name + ", '" + named + "', is not one of CF's", time.name,
                  "calendar", {"standard", "noleap", "360_day", "all_leap", "julian", "proleptic_gregorian"});
    }
    std::vector<double> stamps = file.values(time);
    if (isMonthAxis(time, stamps)) {
        const bool countsFromZero = std::ranges::min(stamps) < 1;
        for (double& stamp : stamps) stamp += countsFromZero ? 1 : 0;
        return monthsOfTheYear(stamps);
    }
    std::vector<double> bounds = file.bounds(time, 2);
    std::string spelling = time.text("units");
    if (spelling.starts_with("day as %Y%m%d")) {
        for (auto* values : {&stamps, &bounds})
            std::ranges::transform(*values, values->begin(), std::bind_front(secondsOfDigits, *calendar));
        spelling = "seconds since 1970-01-01";
    } else if (isOneOf(lowerCase(spelling), {"year", "years", "yr", "decimal year", "decimal years"}) &&
               std::ranges::min(stamps) >= 1000 && std::ranges::max(stamps) < 3000) {
        spelling = "years since 0000-01-01";
    }
    FileTimes times{.axis = {.calendar = *calendar, .hasEpoch = !conversionFactor(spelling, "s")}};
    if (!times.axis.hasEpoch)
        times.assumptions.push_back(time.name +
                                    " has no starting date, so times are given as days from its zero.");
    try {
        const TimeUnits units(*calendar, spelling + (times.axis.hasEpoch ? "" : " since 1970-01-01"));
        if (units.countsMonths()) times.assumptions.emplace_back("Time counts calendar months or years.");
        bool boundsFit = !bounds.empty();
        for (size_t k = 0; k < stamps.size() && boundsFit; ++k) {
            // Bounds left behind by a change of epoch lie far from their stamps.
            const auto [low, high] = std::minmax(bounds[2 * k], bounds[2 * k + 1]);
            boundsFit = std::abs(stamps[k] - (low + high) / 2) <= 1.5 * (high - low);
        }
        if (!boundsFit) noteUnusedBounds(time, times.assumptions);
        for (size_t k = 0; k < stamps.size(); ++k) {
            const double a = unrounded(units, boundsFit ? bounds[2 * k] : stamps[k], time.type);
            const double b = unrounded(units, boundsFit ? bounds[2 * k + 1] : stamps[k], time.type);
            times.axis.steps.push_back({(a + b) / 2, std::min(a, b), std::max(a, b)});
        }
        const std::string stamp = lowerCase(time.text("stamp"));
        if (!boundsFit && (stamp == "end" || (stamp.empty() && endsWholeYears(times.axis))))
            takeStampsAsEnds(time, times);
    } catch (const Error& error) {
        throw ask("its time, " + time.name + ", cannot be read: " + error.cause, time.name, "units",
                  {"days since 2000-01-01"});
    }
    return times;
}

std::optional<FileTimes> timeOfAttributes(const Attributes& attributes) {
    const auto start = coverageDate(attributes, "time_coverage_start");
    const auto end = coverageDate(attributes, "time_coverage_end");
    if (!start) return {};
    // An end that names only a day includes that day.
    const bool hasLength = end && end->end > start->begin &&
                           (end->begin > start->begin || end->end - end->begin >= secondsPerDay);
    const Interval period =
        hasLength
            ? nominalPeriod({start->begin, end->end - end->begin >= secondsPerDay ? end->end : end->begin})
            : Interval{start->begin, start->begin};
    return FileTimes{{.steps = {{(period.begin + period.end) / 2, period.begin, period.end}}},
                     {"Its time is that of the attributes time_coverage_start and time_coverage_end."}};
}

FileTimes timeOfName(const std::string& path, const std::string& pattern) {
    static const std::map<char, size_t> widths = {{'Y', 4}, {'m', 2}, {'d', 2}, {'j', 3}, {'H', 2}, {'M', 2}};
    const std::string name = std::filesystem::path(path).filename();
    // The first place in the name where the pattern spells a real date.
    for (size_t start = 0; start < name.size(); ++start) {
        std::map<char, int> parts = {{'m', 1}, {'d', 1}, {'j', 1}};
        bool fits = true;
        for (size_t at = start, k = 0; k < pattern.size() && fits; ++k) {
            const bool isField = pattern[k] == '%' && widths.contains(pattern[k + 1]);
            const std::string piece = name.substr(at, isField ? widths.at(pattern[++k]) : 1);
            fits = isField ? piece.size() == widths.at(pattern[k]) &&
                                 piece.find_first_not_of("0123456789") == std::string::npos
                           : piece == pattern.substr(k, 1);
            if (fits && isField) parts[pattern[k]] = std::stoi(piece);
            at += piece.size();
        }
        const Date date = {parts['Y'], parts['m'], parts['d'], parts['H'] * 3600.0 + parts['M'] * 60};
        if (!fits || date.year == 0 || !exists(Calendar::Standard, date) || parts['j'] < 1 ||
            parts['j'] > 366 || parts['H'] > 23)
            continue;
        const double begin = toSeconds(Calendar::Standard, date) + (parts['j'] - 1) * secondsPerDay;
        const bool namesADay = contains(pattern, "%d") || contains(pattern, "%j");
        const double end = namesADay ? begin
                                     : monthStart(Calendar::Standard, date.year,
                                                  date.month + (contains(pattern, "%m") ? 1 : 12));
        return {{.steps = {{(begin + end) / 2, begin, end}}}, {"Its time is read from the file's name."}};
    }
    throw ask("the name " + name + " holds no date like " + pattern, "*", "date_pattern",
              {"%Y%m%d", "%Y-%m-%d", "%Y%m", "%Y%j"});
}

}  // namespace fluxscope
