// Sorts the steps of an axis into months, seasons or years.
#pragma once

#include <string>
#include <vector>

#include "data/time/time_axis.h"

namespace fluxscope {

// A season is DJF, MAM, JJA or SON. December counts with the next year's winter.
enum class Period { Month, Season, Year };

// "month", "season" or "year".
Period periodNamed(std::string_view name);

struct StepGroup {
    std::string name;  // such as 2010-07, 2010-JJA or 2010; in a mean year, Jul or JJA
    Interval span;
    std::vector<int> steps;  // those whose middles lie in it
};

// Each period from the one that holds `from` to the one that holds `to`, with its share of the steps. Throws
// if the axis has no dates.
std::vector<StepGroup> periodsOf(const TimeAxis& axis, StepRange steps, Period period, double from,
                                 double to);

// From the first step's to the last's.
std::vector<StepGroup> periodsOf(const TimeAxis& axis, StepRange steps, Period period);

// The twelve months or four seasons, each with its steps of all years. They are dated in the first step's
// year.
std::vector<StepGroup> meanYearOf(const TimeAxis& axis, StepRange steps, Period period);

// From 0 for January.
int monthOf(Calendar calendar, double seconds);

// Such as 2010.5, in years that are each as long as the calendar has them.
double decimalYear(Calendar calendar, double seconds);

// Of the median step.
double usualDurationSeconds(const TimeAxis& axis);

}  // namespace fluxscope
