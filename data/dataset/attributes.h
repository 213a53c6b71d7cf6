// Makes attributes in the one form that every reader gives them.
#pragma once

#include <string_view>
#include <vector>

#include "data/dataset/dataset.h"

namespace fluxscope {

// Where a reader says, in whole sentences, what it had to assume of a variable.
inline constexpr const char* assumptionAttribute = "fluxscope_assumption";

Attribute textAttribute(std::string_view text);
Attribute numberAttribute(std::vector<double> numbers, SampleType type = SampleType::Float64);

}  // namespace fluxscope
