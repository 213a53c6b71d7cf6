// The mean year of a field, and what each step has beyond it.
#pragma once

#include "data/align/time_means.h"

namespace fluxscope {

// A step for each month or season that has any among `base`, dated in the first year of those.
FieldPtr climatologyOf(const FieldPtr& field, StepRange base, Period period, int leastCount = 1);

// The seasonal cycle of a field on its own steps: each month's mean, or for shorter steps a smooth curve with
// those means. Months that a cell lacks are interpolated round the year from those that it has.
FieldPtr usualValuesOf(const FieldPtr& field);

// The field less the seasonal cycle of `base`. Missing in a month of which that has too few values.
FieldPtr anomalyOf(const FieldPtr& field, const FieldPtr& base, int leastCount = 1);

// The field with its gaps filled, and a map of 0 where observed, 1 where the climatology has an interpolated
// anomaly added, and 2 where it stands alone. The anomaly comes from up to `reach` steps either way.
void readFilled(const Field& field, const Field& usual, int reach, const Box& box, std::span<float> values,
                std::span<float> flags);

}  // namespace fluxscope
