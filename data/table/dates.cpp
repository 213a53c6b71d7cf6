#include "data/table/dates.h"

#include <algorithm>
#include <cmath>
#include <regex>

#include "data/core/text.h"
#include "data/time/time_units.h"

namespace fluxscope {
namespace {

constexpr size_t longestDate = 40;
const std::regex yearLast(R"((\d\d?)([-./])(\d\d?)[-./](\d{4})(.*))");

// "15 Jul 2010", "15-July-2010" and "Jul 2010" in ISO's order; anything else as it is.
std::string withoutMonthName(const std::string& text) {
    static const std::regex named(R"((?:(\d\d?)[-. ]+)?([a-z]{3})[a-z]*[-. ]+(\d{4})(.*))");
    const std::string lower = lowerCase(text);
    std::smatch match;
    if (!std::regex_match(lower, match, named)) return text;
    const size_t month =
        std::string_view("jan feb mar apr may jun jul aug sep oct nov dec").find(match.str(2));
    if (month == std::string_view::npos) return text;
    return match.str(3) + "-" + std::to_string(month / 4 + 1) +
           match.format(match[1].matched ? "-$1$4" : "$4");
}

}  // namespace

DayOrder dayOrderOf(std::span<const std::string> dates) {
    for (const std::string& date : dates) {
        std::smatch match;
        if (date.size() > longestDate || !std::regex_match(date, match, yearLast)) continue;
        if (std::stoi(match[1]) > 12 || match[2] == ".") return DayOrder::DayFirst;
        if (std::stoi(match[3]) > 12) return DayOrder::MonthFirst;
    }
    return DayOrder::Unknown;
}

std::optional<Interval> dateInTable(const std::string& text, DayOrder order) {
    static const std::regex decimalYear(R"([12]\d{3}[.,]\d+)");
    static const std::regex digits(R"(^(\d{4})(\d\d)(\d\d)$)");
    if (text.size() > longestDate || text.size() < 4) return {};
    std::string iso = withoutMonthName(text);
    if (std::regex_match(text, decimalYear)) {
        iso[4] = '.';
        const double years = *parseNumber(iso);
        const int year = static_cast<int>(years);
        const double seconds =
            std::round(std::lerp(monthStart(Calendar::Standard, year, 1),
                                 monthStart(Calendar::Standard, year + 1, 1), years - year));
        return Interval{seconds, seconds};
    }
    if (std::smatch match; std::regex_match(text, match, yearLast)) {
        if (order == DayOrder::Unknown && std::stoi(match[1]) != std::stoi(match[3])) return {};
        iso = match.format(order == DayOrder::DayFirst ? "$4-$3-$1$5" : "$4-$1-$3$5");
    }
    iso = std::regex_replace(iso, digits, "$1-$2-$3");
    std::ranges::replace(iso, '/', '-');
    if (iso.find_first_not_of("0123456789") > 4 && iso.size() > 4)
        return {};  // such as a spreadsheet's count of days
    return parseDate(Calendar::Standard, iso);
}

TimeAxis axisOfTimes(std::vector<Interval> times) {
    std::ranges::sort(times, {}, &Interval::begin);
    times.erase(std::ranges::unique(times, {}, &Interval::begin).begin(), times.end());
    TimeAxis axis;
    for (const auto [begin, end] : times) {
        const double middle = (begin + end) / 2;
        const bool isStamp = end - begin <= secondsPerDay && times.size() > 1;
        axis.steps.push_back({middle, isStamp ? middle : begin, isStamp ? middle : end});
    }
    inferIntervals(axis);
    return axis;
}

}  // namespace fluxscope
