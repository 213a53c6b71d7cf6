#include "data/time/time_axis.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/time/time_units.h"

namespace fluxscope {
namespace {

// One end of a --time range: a step, or else a date.
struct End {
    std::optional<int> step;
    Interval dates;
};

End parseEnd(const TimeAxis& axis, std::string_view text) {
    text = trimmed(text);
    const bool prefixed = text.starts_with("step:");
    const std::string_view digits = text.substr(prefixed ? 5 : 0);
    const bool whole = !digits.empty() && digits.find_first_not_of("0123456789") == std::string_view::npos;
    if (whole && (prefixed || digits.size() != 4)) {
        const double step = parseNumber(digits).value_or(INFINITY);
        if (step >= axis.steps.size()) {
            throw Error("there is no step " + std::string(digits),
                        "steps run from 0 to " + std::to_string(axis.steps.size() - 1));
        }
        return {static_cast<int>(step), {}};
    }
    if (!axis.hasEpoch)
        throw Error("the time axis has no starting date",
                    "choose steps by number, or --set its units with a date");
    // Left to parseDate, "-1" would be a year.
    const auto dates = text.size() >= 4 ? parseDate(axis.calendar, text) : std::nullopt;
    if (!dates) {
        throw Error("'" + std::string(text) + "' is neither a step nor a date of the " +
                        calendarName(axis.calendar) + " calendar",
                    "write a time as 3, 2010, 2010-07, 2010-07-15T12:00 or 2000/2014");
    }
    return {std::nullopt, *dates};
}

std::pair<End, End> parseRange(const TimeAxis& axis, std::string_view text) {
    const size_t slash = text.find('/');
    const End from = parseEnd(axis, text.substr(0, slash));
    return {from, slash == std::string_view::npos ? from : parseEnd(axis, text.substr(slash + 1))};
}

// Compares to the second, as times are printed, so that a printed time selects its step.
int firstStepFrom(const TimeAxis& axis, double seconds) {
    const auto printed = [](const TimeStep& step) { return std::round(step.instant); };
    return std::ranges::lower_bound(axis.steps, seconds, {}, printed) - axis.steps.begin();
}

// Days, months or years, numbered in order.
struct Periods {
    std::string name;
    double seconds;  // roughly
    std::function<double(double instant)> numberOf;
    std::function<double(double number)> startOf;
};

std::vector<Periods> calendarPeriods(Calendar calendar) {
    const auto months = [calendar](const std::string& name, int count) {
        return Periods{name, secondsPerYear(calendar) / 12 * count,
                       [=](double instant) { return std::floor(toMonths(calendar, instant) / count); },
                       [=](double number) { return fromMonths(calendar, number * count); }};
    };
    return {{"day", secondsPerDay, [](double instant) { return std::floor(instant / secondsPerDay); },
             [](double number) { return number * secondsPerDay; }},
            months("month", 1),
            months("year", 12)};
}

// Whether each stamp has a period to itself, and they come about once a period apart from any gaps.
bool oneToEach(const Periods& periods, const std::vector<TimeStep>& steps, bool evenlySpaced) {
    double neighbours = 0;
    double neighbourSeconds = 0;
    for (size_t k = 1; k < steps.size(); ++k) {
        const double apart = periods.numberOf(steps[k].instant) - periods.numberOf(steps[k - 1].instant);
        if (apart == 0) return false;
        if (apart > 1) continue;
        neighbours += 1;
        neighbourSeconds += steps[k].instant - steps[k - 1].instant;
    }
    if (neighbours == 0) return false;
    // Even stamps 45 days apart are not months with gaps; uneven ones may fall on any day of their month.
    return std::abs(neighbourSeconds / neighbours / periods.seconds - 1) < (evenlySpaced ? 0.085 : 0.5);
}

std::string durationText(double seconds) {
    if (seconds >= 2 * secondsPerDay) return numberText(seconds / secondsPerDay, 4) + " days";
    return seconds >= 3600 ? numberText(seconds / 3600, 4) + " h" : numberText(seconds, 4) + " s";
}

}  // namespace

std::string timeText(const TimeAxis& axis, double seconds) {
    return axis.hasEpoch ? isoTime(axis.calendar, seconds)
                         : "P" + numberText(seconds / secondsPerDay, 10) + "D";
}

StepRange selectSteps(const TimeAxis& axis, std::string_view text) {
    if (axis.steps.empty()) throw Error("the time axis has no steps");
    if (trimmed(text).empty()) return {0, static_cast<int>(axis.steps.size())};
    const auto [from, to] = parseRange(axis, text);
    const int first = from.step ? *from.step : firstStepFrom(axis, from.dates.begin);
    const int end = to.step ? *to.step + 1 : firstStepFrom(axis, to.dates.end);
    if (end > first) return {first, end - first};

    if (!from.step && !to.step && from.dates.begin < to.dates.end) {
        // A date finer than the steps means the step that stands for it.
        const auto holder = std::ranges::find_if(axis.steps, [&](const TimeStep& step) {
            return step.begin <= from.dates.begin && to.dates.end <= step.end;
        });
        if (holder != axis.steps.end()) return {static_cast<int>(holder - axis.steps.begin()), 1};
    }
    throw Error("no step lies in " + std::string(text),
                "choose a time from " + timeText(axis, axis.steps.front().instant) + " to " +
                    timeText(axis, axis.steps.back().instant));
}

std::optional<Interval> requestedInterval(const TimeAxis& axis, std::string_view text) {
    if (trimmed(text).empty()) return std::nullopt;
    const auto [from, to] = parseRange(axis, text);
    if (from.step || to.step) return std::nullopt;
    return Interval{from.dates.begin, to.dates.end};
}

std::vector<Interval> timeGaps(const TimeAxis& axis) {
    std::vector<Interval> gaps;
    for (size_t k = 1; k < axis.steps.size(); ++k) {
        const TimeStep& before = axis.steps[k - 1];
        const TimeStep& after = axis.steps[k];
        // Bounds that stop at 23:59:59, or that were rounded to single precision, leave no real gap.
        const double slack = 1e-3 * std::min(before.durationSeconds(), after.durationSeconds());
        if (after.begin - before.end > slack) gaps.push_back({before.end, after.begin});
    }
    return gaps;
}

std::optional<std::string> inferIntervals(TimeAxis& axis) {
    std::vector<TimeStep>& steps = axis.steps;
    const auto open = [](const TimeStep& step) { return step.durationSeconds() <= 0; };
    if (steps.size() < 2 || std::ranges::none_of(steps, open)) return std::nullopt;

    std::vector<double> spacings;
    for (size_t k = 1; k < steps.size(); ++k) spacings.push_back(steps[k].instant - steps[k - 1].instant);
    std::vector<double> sorted = spacings;
    std::ranges::sort(sorted);
    const double usual = sorted[(sorted.size() - 1) / 2];
    const bool even = sorted.back() - sorted.front() < 1e-3 * usual;

    for (const Periods& periods : calendarPeriods(axis.calendar)) {
        if (!oneToEach(periods, steps, even)) continue;
        for (TimeStep& step : steps) {
            const double number = periods.numberOf(step.instant);
            if (open(step)) step = {step.instant, periods.startOf(number), periods.startOf(number + 1)};
        }
        return "Time has no bounds: each step stands for the calendar " + periods.name + " of its stamp.";
    }

    // A step reaches halfway to its neighbour, but never far across a gap.
    const auto reach = [&](size_t k) {
        return (k < spacings.size() && spacings[k] <= 1.5 * usual ? spacings[k] : usual) / 2;
    };
    for (size_t k = 0; k < steps.size(); ++k) {
        if (!open(steps[k])) continue;
        steps[k].begin = steps[k].instant - (k == 0 ? usual / 2 : reach(k - 1));
        steps[k].end = steps[k].instant + reach(k);
    }
    return "Time has no bounds: each step stands for the " + durationText(usual) + " around its stamp.";
}

}  // namespace fluxscope
