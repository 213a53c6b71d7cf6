#include "data/time/periods.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/core/error.h"

namespace fluxscope {
namespace {

constexpr std::array seasonNames = {"DJF", "MAM", "JJA", "SON"};
constexpr std::array monthNames = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                   "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

// Periods are numbered from the first of year 0.
struct Counting {
    Calendar calendar;
    int months;
    int lead;  // how many of its months the first has before January

    Counting(const TimeAxis& axis, Period period)
        : calendar(axis.calendar),
          months(period == Period::Month    ? 1
                 : period == Period::Season ? 3
                                            : 12),
          lead(period == Period::Season ? 1 : 0) {
        if (!axis.hasEpoch)
            throw Error("the time axis has no starting date, and so no months or years",
                        "--set its units with a date");
    }

    int perYear() const { return 12 / months; }
    int numberAt(double seconds) const { return std::floor((toMonths(calendar, seconds) + lead) / months); }
    int placeInYear(int number) const { return (number % perYear() + perYear()) % perYear(); }
    Interval spanOf(int number) const {
        return {fromMonths(calendar, number * months - lead),
                fromMonths(calendar, (number + 1) * months - lead)};
    }
    std::string nameOf(int number) const {
        const std::string date = isoTime(calendar, fromMonths(calendar, number * months));
        const size_t afterYear = date.find('-', 1);
        if (months == 3) return date.substr(0, afterYear + 1) + seasonNames[placeInYear(number)];
        return date.substr(0, afterYear + (months == 1 ? 3 : 0));
    }
};

}  // namespace

Period periodNamed(std::string_view name) {
    return name == "month" ? Period::Month : name == "season" ? Period::Season : Period::Year;
}

std::vector<StepGroup> periodsOf(const TimeAxis& axis, StepRange steps, Period period, double from,
                                 double to) {
    const Counting counting(axis, period);
    std::vector<StepGroup> groups;
    for (int number = counting.numberAt(from), k = steps.first; number <= counting.numberAt(to); ++number) {
        StepGroup& group = groups.emplace_back(counting.nameOf(number), counting.spanOf(number));
        for (; k < steps.first + steps.count && axis.steps[k].instant < group.span.end; ++k)
            group.steps.push_back(k);
    }
    return groups;
}

std::vector<StepGroup> periodsOf(const TimeAxis& axis, StepRange steps, Period period) {
    return periodsOf(axis, steps, period, axis.steps[steps.first].instant,
                     axis.steps[steps.first + steps.count - 1].instant);
}

std::vector<StepGroup> meanYearOf(const TimeAxis& axis, StepRange steps, Period period) {
    const Counting counting(axis, period);
    const int first = toDate(axis.calendar, axis.steps[steps.first].instant).year * counting.perYear();
    std::vector<StepGroup> groups;
    groups.reserve(counting.perYear());
    for (int place = 0; place < counting.perYear(); ++place)
        groups.push_back({period == Period::Month ? monthNames[place] : seasonNames[place],
                          counting.spanOf(first + place)});
    for (int k = steps.first; k < steps.first + steps.count; ++k)
        groups[counting.placeInYear(counting.numberAt(axis.steps[k].instant))].steps.push_back(k);
    return groups;
}

int monthOf(Calendar calendar, double seconds) { return toDate(calendar, seconds).month - 1; }

double decimalYear(Calendar calendar, double seconds) {
    const int year = toDate(calendar, seconds).year;
    const double start = monthStart(calendar, year, 1);
    return year + (seconds - start) / (monthStart(calendar, year + 1, 1) - start);
}

double usualDurationSeconds(const TimeAxis& axis) {
    std::vector<double> durations(axis.steps.size());
    std::ranges::transform(axis.steps, durations.begin(), &TimeStep::durationSeconds);
    std::ranges::nth_element(durations, durations.begin() + durations.size() / 2);
    return durations[durations.size() / 2];
}

}  // namespace fluxscope
