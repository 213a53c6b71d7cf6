// The CF calendars. An instant is a count of seconds since 1970-01-01 00:00 of its own calendar.
#pragma once

#include <string>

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

}  // namespace fluxscope
