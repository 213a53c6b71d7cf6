// Means over time as lazy fields: composites, climatologies, and a field on the steps of another.
#pragma once

#include "data/field/field.h"
#include "data/time/periods.h"

namespace fluxscope {

struct WeightedStep {
    int step = 0;
    double weight = 1;
};
using Blend = std::vector<WeightedStep>;

// Each by its duration, or all alike if they have none.
Blend byDuration(const FieldInfo& field, std::span<const int> steps);
Blend byDuration(const FieldInfo& field, StepRange steps);

// Reads the steps of a box a few at a time, on all cores, and hands each batch to `take`: for each field, its
// steps in order. The box's own step is ignored.
using Batch = std::vector<std::vector<std::span<const float>>>;
void readInBatches(std::span<const FieldPtr> fields, Box box, std::span<const int> steps,
                   const std::function<void(size_t first, const Batch& maps)>& take);

// A step for each blend: the weighted mean of the values that a cell has, if it has that many. `time` is the
// new axis.
FieldPtr blended(const FieldPtr& field, std::optional<TimeAxis> time, std::vector<Blend> blends,
                 int leastCount = 1);

// The same, and how many values each mean has.
std::vector<FieldPtr> blendedAndCounted(const FieldPtr& field, std::optional<TimeAxis> time,
                                        std::vector<Blend> blends, int leastCount);

// The groups that have steps, as an axis and its blends.
std::pair<TimeAxis, std::vector<Blend>> stepsOfGroups(const FieldInfo& field,
                                                      std::span<const StepGroup> groups);

// The mean of those steps, as one step that spans them.
FieldPtr meanOver(const FieldPtr& field, StepRange steps);

// Whether it is a climatology, which stands for any year.
bool repeatsYearly(const FieldInfo& field);

// On the steps of `like`, each the mean of the time that it stands for. One that is less than half covered is
// missing. Throws if all are.
FieldPtr onStepsOf(const FieldPtr& field, const FieldInfo& like);

// The same, but a cell is missing unless it has values for nearly all of the step.
FieldPtr onWholeStepsOf(const FieldPtr& field, const FieldInfo& like);

// For each step of `like`, those of the field that stand for it: none unless they cover that share of it.
inline constexpr double nearlyAll = 0.95;
std::vector<Blend> overlapsInTime(const FieldInfo& field, const FieldInfo& like, double leastShare = 0.499);

}  // namespace fluxscope
