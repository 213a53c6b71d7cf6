#include "data/time/time_units.h"

#include <array>
#include <charconv>
#include <cmath>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

// Takes one of `separators` and the unsigned number after it from the front of the text, or takes nothing.
template <class Number = int>
std::optional<Number> take(std::string_view& text, std::string_view separators) {
    size_t at = 0;
    if (!separators.empty()) {
        if (text.empty() || !contains(separators, text.substr(0, 1))) return std::nullopt;
        at = text.find_first_not_of(' ', 1);
    }
    if (at >= text.size() || text[at] < '0' || text[at] > '9') return std::nullopt;
    Number value = 0;
    const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), value);
    if (error != std::errc()) return std::nullopt;
    text.remove_prefix(end - text.data());
    return value;
}

// Seconds ahead of UTC.
std::optional<double> parseZone(std::string_view text) {
    const std::string zone = lowerCase(trimmed(text));
    if (zone.empty() || zone == "z" || zone == "utc" || zone == "gmt") return 0;
    std::string_view rest = zone;
    const int sign = rest.starts_with('-') ? -1 : 1;
    if (rest.starts_with('-') || rest.starts_with('+')) rest.remove_prefix(1);
    const bool packed = rest.size() > 2 && !contains(rest, ":");
    const auto first = take(rest, "");
    if (!first) return std::nullopt;
    const int hours = packed ? *first / 100 : *first;
    const int minutes = packed ? *first % 100 : take(rest, ":").value_or(0);
    if (!rest.empty() || hours > 14 || minutes > 59) return std::nullopt;
    return sign * (hours * 3600 + minutes * 60);
}

}  // namespace

std::optional<Interval> parseDate(Calendar calendar, std::string_view text) {
    text = trimmed(text);
    const bool negative = text.starts_with('-');
    const auto digits = take(text, negative ? "-" : "");
    if (!digits || *digits > 999999) return std::nullopt;
    const int year = negative ? -*digits : *digits;
    if (text.empty()) return Interval{monthStart(calendar, year, 1), monthStart(calendar, year, 13)};

    const auto month = take(text, "-");
    if (!month || *month < 1 || *month > 12) return std::nullopt;
    if (text.empty()) {
        return Interval{monthStart(calendar, year, *month), monthStart(calendar, year, *month + 1)};
    }

    const auto day = take(text, "-");
    if (!day || !exists(calendar, {year, *month, *day})) return std::nullopt;
    const auto hour = take(text, "Tt _");
    const auto minute = hour ? take(text, ":") : std::nullopt;
    const auto second = minute ? take<double>(text, ":") : std::nullopt;
    const auto zone = parseZone(text);
    if (!zone || hour > 24 || minute > 59 || second >= 61) return std::nullopt;
    const double clock = hour.value_or(0) * 3600 + minute.value_or(0) * 60 + second.value_or(0);
    const double begin = toSeconds(calendar, {year, *month, *day, clock}) - *zone;
    return Interval{begin, begin + (second ? 1 : minute ? 60 : hour ? 3600 : secondsPerDay)};
}

TimeUnits::TimeUnits(Calendar calendar, std::string_view text) : calendar_(calendar) {
    const std::string lower = lowerCase(text);
    const size_t since = lower.find(" since ");
    if (since == std::string::npos) throw Error("'" + std::string(text) + "' names no starting date");
    const auto epoch = parseDate(calendar, text.substr(since + 7));
    if (!epoch) {
        throw Error("'" + std::string(text) + "' names no date of the " + calendarName(calendar) +
                    " calendar");
    }
    epoch_ = epoch->begin;

    const std::string unit(trimmed(std::string_view(lower).substr(0, since)));
    const auto parsed = parseUnits(unit);
    if (parsed && parsed->monthPower + parsed->yearPower == 1) {
        months_ = parsed->monthPower == 1 ? 1 : 12;
    } else if (const auto seconds = conversionFactor(unit, "s")) {
        seconds_ = *seconds;
    } else {
        throw Error("'" + unit + "' is not a unit of time");
    }
}

double TimeUnits::toSeconds(double value) const {
    const double year = secondsPerYear(calendar_);
    if (!(std::abs(value * (seconds_ + months_ * year / 12)) < 1e6 * year)) {
        throw Error(std::isnan(value) ? "one of its values is missing"
                                      : numberText(value) + " is not a plausible time");
    }
    const double seconds = countsMonths()
                               ? fromMonths(calendar_, toMonths(calendar_, epoch_) + value * months_)
                               : epoch_ + value * seconds_;
    return std::round(seconds * 1000) / 1000;
}

}  // namespace fluxscope
