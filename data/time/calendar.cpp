#include "data/time/calendar.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <tuple>

#include "data/core/text.h"

namespace fluxscope {
namespace {

// The first name of each calendar is the one we write.
constexpr std::array<std::pair<std::string_view, Calendar>, 10> names{{
    {"standard", Calendar::Standard},
    {"gregorian", Calendar::Standard},
    {"proleptic_gregorian", Calendar::ProlepticGregorian},
    {"julian", Calendar::Julian},
    {"noleap", Calendar::NoLeap},
    {"no_leap", Calendar::NoLeap},
    {"365_day", Calendar::NoLeap},
    {"all_leap", Calendar::AllLeap},
    {"366_day", Calendar::AllLeap},
    {"360_day", Calendar::Day360},
}};

int64_t floorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

// Days since 1 March of year 0. Starting years in March puts the leap day last, and the lengths of the
// months then follow a line of slope 153/5.
int64_t daysSinceMarch(Calendar calendar, const Date& date) {
    const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
    const int month = (date.month + 9) % 12;
    if (calendar == Calendar::Day360) return year * 360 + month * 30 + date.day - 1;
    const int64_t days = year * 365 + (153 * month + 2) / 5 + date.day - 1;
    if (calendar == Calendar::NoLeap) return days;
    if (calendar == Calendar::AllLeap) return days + year;
    const bool beforeReform = std::tuple(date.year, date.month, date.day) < std::tuple(1582, 10, 15);
    if (calendar == Calendar::Julian || (calendar == Calendar::Standard && beforeReform)) {
        return days + floorDivide(year, 4) - 2;  // so that Julian 1582-10-05 is Gregorian 1582-10-15
    }
    return days + floorDivide(year, 4) - floorDivide(year, 100) + floorDivide(year, 400);
}

}  // namespace

double toSeconds(Calendar calendar, const Date& date) {
    return (daysSinceMarch(calendar, date) - daysSinceMarch(calendar, {})) * secondsPerDay + date.second;
}

double monthStart(Calendar calendar, int year, int month) {
    const int carry = floorDivide(month - 1, 12);
    return toSeconds(calendar, {year + carry, month - 12 * carry, 1});
}

Date toDate(Calendar calendar, double seconds) {
    int month = std::floor(seconds / secondsPerYear(calendar) * 12) + 1;  // counted from January 1970
    while (monthStart(calendar, 1970, month) > seconds) --month;
    while (monthStart(calendar, 1970, month + 1) <= seconds) ++month;
    const double intoMonth = seconds - monthStart(calendar, 1970, month);
    const int days = std::floor(intoMonth / secondsPerDay);
    const int years = floorDivide(month - 1, 12);
    Date date{1970 + years, month - 12 * years, days + 1, intoMonth - days * secondsPerDay};
    if (calendar == Calendar::Standard && date.year == 1582 && date.month == 10 && date.day > 4) {
        date.day += 10;
    }
    return date;
}

std::string isoTime(Calendar calendar, double seconds) {
    const Date date = toDate(calendar, std::round(seconds));
    const int second = date.second;
    std::array<char, 80> text{};
    std::snprintf(text.data(), text.size(), "%s%04d-%02d-%02dT%02d:%02d:%02d", date.year < 0 ? "-" : "",
                  std::abs(date.year), date.month, date.day, second / 3600, second / 60 % 60, second % 60);
    return text.data();
}

std::optional<Calendar> calendarNamed(std::string_view name) {
    const std::string wanted = lowerCase(trimmed(name));
    for (const auto& [known, calendar] : names) {
        if (known == wanted) return calendar;
    }
    return std::nullopt;
}

std::string calendarName(Calendar calendar) {
    return std::string(std::ranges::find(names, calendar, &decltype(names)::value_type::second)->first);
}

bool exists(Calendar calendar, const Date& date) {
    if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31) return false;
    const Date midnight{date.year, date.month, date.day};
    return toDate(calendar, toSeconds(calendar, midnight)) == midnight;
}

double secondsPerYear(Calendar calendar) {
    switch (calendar) {
        case Calendar::NoLeap:
            return 365 * secondsPerDay;
        case Calendar::AllLeap:
            return 366 * secondsPerDay;
        case Calendar::Day360:
            return 360 * secondsPerDay;
        default:
            return 365.25 * secondsPerDay;
    }
}

double toMonths(Calendar calendar, double seconds) {
    const Date date = toDate(calendar, seconds);
    const double begin = monthStart(calendar, date.year, date.month);
    const double end = monthStart(calendar, date.year, date.month + 1);
    return 12.0 * date.year + date.month - 1 + (seconds - begin) / (end - begin);
}

double fromMonths(Calendar calendar, double months) {
    const int whole = std::floor(months);
    return std::lerp(monthStart(calendar, 0, whole + 1), monthStart(calendar, 0, whole + 2), months - whole);
}

}  // namespace fluxscope
