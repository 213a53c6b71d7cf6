// The steps of a field in time.
#pragma once

#include <string_view>
#include <vector>

#include "data/time/calendar.h"

namespace fluxscope {

// In seconds of the axis's calendar.
struct TimeStep {
    double instant = 0;  // the middle of the file's bounds, or its stamp where it has no bounds
    double begin = 0;    // the interval that the step stands for; empty if that cannot be known
    double end = 0;
};

// Steps are in order of time.
struct TimeAxis {
    Calendar calendar = Calendar::Standard;
    std::vector<TimeStep> steps;
};

// The steps first..first + count - 1.
struct StepRange {
    int first = 0;
    int count = 0;
};

// What --time selects: a step, a date or an inclusive range; everything if the text is empty. Throws if
// it selects nothing.
StepRange selectSteps(const TimeAxis& axis, std::string_view text);

}  // namespace fluxscope
