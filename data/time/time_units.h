// Dates as people write them, and CF's "UNIT since DATE".
#pragma once

#include <optional>
#include <string_view>

#include "data/time/time_axis.h"

namespace fluxscope {

// The year, month, day, hour, minute or second that an ISO 8601 date names, by how much of it is given.
// Also takes the forms of UDUNITS, such as "1-1-1 0:0:0 -6:00". Nothing if the calendar has no such date.
std::optional<Interval> parseDate(Calendar calendar, std::string_view text);

class TimeUnits {
public:
    // Throws if the text is not "UNIT since DATE".
    TimeUnits(Calendar calendar, std::string_view text);

    // Whether the unit is the month or the year, which are taken as the calendar's.
    bool countsMonths() const { return months_ != 0; }

    // To the millisecond, so that rounding in the file cannot move midnight into the day before. Throws if
    // the value is not a time within a million years of the epoch.
    double toSeconds(double value) const;

private:
    Calendar calendar_;
    double epoch_ = 0;
    double seconds_ = 0;
    int months_ = 0;
};

}  // namespace fluxscope
