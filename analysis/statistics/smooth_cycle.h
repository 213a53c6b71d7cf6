// A smooth seasonal cycle through the means of the months, for steps that are shorter than a month.
#pragma once

#include "data/align/time_means.h"

namespace fluxscope {

// For each step of `wanted`, the weights of the monthly means of `base`, in the order of climatologyOf(). The
// cycle is the smoothest sum of six harmonics that has those means, so a sine comes back whole.
std::vector<Blend> smoothCycleWeights(const FieldInfo& base, const TimeAxis& wanted);

}  // namespace fluxscope
