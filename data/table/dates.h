// Dates as tables spell them.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "data/time/time_axis.h"

namespace fluxscope {

// Of dates such as 01/02/2010.
enum class DayOrder { Unknown, DayFirst, MonthFirst };

// From any of them whose day is past the twelfth.
DayOrder dayOrderOf(std::span<const std::string> dates);

// ISO 8601, 2010/07/15, 20100715, 15.07.2010, 15/07/2010, 15 Jul 2010 or a decimal year. A year, a month or a
// day is an interval. Nothing if it is no date, or its order is needed and unknown.
std::optional<Interval> dateInTable(const std::string& text, DayOrder order);

// The steps of a series with those times, in order. Days that are further apart stand for the time between
// them.
TimeAxis axisOfTimes(std::vector<Interval> times);

}  // namespace fluxscope
