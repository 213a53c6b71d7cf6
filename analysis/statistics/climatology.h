// The mean year of a field, and what each step has beyond it.
#pragma once

#include "data/align/time_means.h"

namespace fluxscope {

// A step for each month or season that has any among `base`, dated in the first year of those.
FieldPtr climatologyOf(const FieldPtr& field, StepRange base, Period period, int leastCount = 1);

// On the field's own steps: the climatology of each one's month, or missing if it has none.
FieldPtr usualValuesOf(const FieldPtr& field, const FieldPtr& monthlyClimatology);

// The field less that.
FieldPtr anomalyOf(const FieldPtr& field, const FieldPtr& monthlyClimatology);

// The field with its gaps filled, and a map of 0 where observed, 1 where the climatology has an interpolated
// anomaly added, and 2 where it stands alone. The anomaly comes from up to `reach` steps either way.
void readFilled(const Field& field, const Field& usual, int reach, const Box& box, std::span<float> values,
                std::span<float> flags);

// Months that a cell lacks are interpolated round the year from those that it has.
FieldPtr withAllMonths(const FieldPtr& monthlyClimatology);

}  // namespace fluxscope
