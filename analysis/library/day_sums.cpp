#include "analysis/library/day_sums.h"

#include <algorithm>

#include "data/library/views.h"

namespace fluxscope {

DaySums::DaySums(const Slice& slice) : platforms_(slice.texts("platform")), groupOfRow_(slice.size()) {
    const Slice::Numbers &days = slice.numbers(day), &steps = slice.numbers(step);
    std::map<Group, uint32_t> numbers;
    // A platform's next row is mostly of the same day as its last.
    std::vector<uint32_t> lastOf(platforms_.words.size());
    for (size_t row = 0; row < slice.size(); ++row) {
        const Group group = {platforms_[row], static_cast<int>(days[row]), steps[row]};
        uint32_t& last = lastOf.at(group.platform);
        if (groups_.empty() || groups_[last] != group) {
            last = numbers.emplace(group, groups_.size()).first->second;
            if (last == groups_.size()) groups_.push_back(group);
        }
        groupOfRow_[row] = last;
    }
    open_.resize(3 * groups_.size());
}

void DaySums::add(const std::string& variable, const std::string& units, Slice::Rows rows,
                  const Slice::Numbers& values, const Slice::Numbers& good) {
    std::vector<size_t> begun;
    for (const uint32_t row : rows) {
        const size_t place = 3 * groupOfRow_[row] + (std::isnan(good[row]) ? 2 : good[row] != 0 ? 1 : 0);
        Sum& sum = open_[place];
        if (sum.count == 0)
            sum = {groupOfRow_[row], static_cast<int>(variables_.size()), good[row]}, begun.push_back(place);
        const double value = values[row];
        ++sum.count, sum.total += value, sum.least = std::min(sum.least, value),
                                         sum.most = std::max(sum.most, value);
    }
    for (const size_t place : begun) sums_.push_back(std::exchange(open_[place], {}));
    variables_.push_back(variable);
    units_.push_back(units);
}

bool DaySums::write(const std::string& path, const std::function<bool(int day)>& isWanted) const {
    std::vector<int> platforms, variables, units;
    std::vector<int64_t> days, counts;
    std::vector<double> steps, good, totals, least, most;
    for (const Sum& sum : sums_) {
        const Group& group = groups_[sum.group];
        if (!isWanted(group.day)) continue;
        platforms.push_back(group.platform), days.push_back(group.day), steps.push_back(group.step);
        variables.push_back(sum.variable), units.push_back(units_[sum.variable].empty() ? -1 : sum.variable);
        good.push_back(sum.good), counts.push_back(sum.count), totals.push_back(sum.total),
            least.push_back(sum.least), most.push_back(sum.most);
    }
    const size_t count = days.size();
    if (count == 0) return false;
    using namespace parquet;
    Writer file(path, parquetColumnsOf("days"));
    file.add({ofTexts(platforms_.words, platforms, count), ofIntegers(days, Type::Date),
              ofTexts(variables_, variables, count), ofTexts(units_, units, count), ofDoubles(steps, count),
              ofBooleans(good, count), ofIntegers(counts, Type::Integer), ofDoubles(totals, count),
              ofDoubles(least, count), ofDoubles(most, count)});
    file.close();
    return true;
}

}  // namespace fluxscope
