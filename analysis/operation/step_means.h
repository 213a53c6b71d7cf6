// For operations that make a list of numbers from each step, and give their means over groups of steps.
#pragma once

#include "analysis/operation/operation.h"
#include "data/align/time_means.h"

namespace fluxscope {

using Numbers = std::vector<double>;

// Appends 1 and the value for each that there is, and 0 and 0 for the others: the ratio of their means leaves
// gaps out.
void addWeighted(std::span<const float> values, Numbers& numbers);

// `finish` gets the weighted mean for each group.
Plan planStepMeans(std::vector<Blend> groups, std::function<Numbers(int step)> ofStep,
                   std::function<Result(const std::vector<Numbers>& means)> finish, double bytesToRead);

struct NamedGroups {
    std::vector<std::string> names;
    std::vector<Blend> groups;
    std::string note;  // if some are not whole
};

// `by` is step, month, season, year or mean-season; anything else makes one group of all.
NamedGroups groupsBy(const std::string& by, const FieldInfo& field);

}  // namespace fluxscope
