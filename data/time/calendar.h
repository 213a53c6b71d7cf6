// The CF calendars. An instant is a count of seconds since 1970-01-01 00:00 of its own calendar.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fluxscope {

enum class Calendar { Standard, ProlepticGregorian, Julian, NoLeap, AllLeap, Day360 };

inline constexpr double secondsPerDay = 86400;

struct Date {
    int year = 1970;
    int month = 1;
    int day = 1;
    double second = 0;  // since midnight
    bool operator==(const Date&) const = default;
};

double toSeconds(Calendar calendar, const Date& date);
Date toDate(Calendar calendar, double seconds);

// ISO 8601, to the nearest second: 2016-02-01T12:00:00.
std::string isoTime(Calendar calendar, double seconds);

// By its CF name, in any case; nothing for a name that CF does not have.
std::optional<Calendar> calendarNamed(std::string_view name);
std::string calendarName(Calendar calendar);

// Whether the calendar has that day.
bool exists(Calendar calendar, const Date& date);

// The year of a rate "per year": 365.25 days, or the year of a model calendar.
double secondsPerYear(Calendar calendar);

// The start of a month. Months past 12 or below 1 carry into other years.
double monthStart(Calendar calendar, int year, int month);

// Calendar months since the start of year 0; a part of a month counts by that month's own length.
double toMonths(Calendar calendar, double seconds);
double fromMonths(Calendar calendar, double months);

}  // namespace fluxscope
