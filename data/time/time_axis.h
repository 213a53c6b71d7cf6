// The steps of a field in time.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/time/calendar.h"

namespace fluxscope {

// In seconds of the axis's calendar.
struct TimeStep {
    double instant = 0;  // the middle of the file's bounds, or its stamp where it has no bounds
    double begin = 0;    // the interval that the step stands for; empty if that cannot be known
    double end = 0;
    bool operator==(const TimeStep&) const = default;

    double durationSeconds() const { return end - begin; }
};

// Steps are in order of time, and no two have the same instant.
struct TimeAxis {
    Calendar calendar = Calendar::Standard;
    std::vector<TimeStep> steps;
    bool hasEpoch = true;  // if not, its seconds count from a start that is not known
    bool operator==(const TimeAxis&) const = default;
};

struct Interval {
    double begin = 0;
    double end = 0;
};

// ISO 8601: a time, or without an epoch a duration such as P2.5D.
std::string timeText(const TimeAxis& axis, double seconds);

// The steps first..first + count - 1.
struct StepRange {
    int first = 0;
    int count = 0;
};

// What --time selects: a step, a date or an inclusive range; everything if the text is empty. Throws if
// it selects nothing.
StepRange selectSteps(const TimeAxis& axis, std::string_view text);

// The time that a --time of dates asks for, whether or not steps fill it. Nothing if it names steps.
std::optional<Interval> requestedInterval(const TimeAxis& axis, std::string_view text);

// The stretches between the first step and the last that no step stands for.
std::vector<Interval> timeGaps(const TimeAxis& axis);

// Gives an interval to each step that has none, from the spacing of the stamps. Returns a sentence that
// says how, or nothing if it changed nothing.
std::optional<std::string> inferIntervals(TimeAxis& axis);

}  // namespace fluxscope
