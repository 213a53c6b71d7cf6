// How large a header may be. A file beyond these is damaged, and would take all the memory there is.
#pragma once

#include <string>

#include "data/dataset/dataset.h"

namespace fluxscope {

struct Limit {
    const char* what;
    double most;

    // Throws, naming the file, if the count is over the limit.
    void check(double count, const std::string& path) const;
};

inline constexpr Limit variableLimit{"variables, dimensions or groups", 65536};
inline constexpr Limit groupDepthLimit{"groups within each other", 32};
inline constexpr Limit rankLimit{"dimensions to a variable", 32};
inline constexpr Limit lengthLimit{"values along a dimension", 0x1p31 - 1};
inline constexpr Limit sampleLimit{"values in a variable", 0x1p56};
inline constexpr Limit attributeLimit{"attributes to a variable", 65536};
inline constexpr Limit attributeLengthLimit{"values in an attribute", 0x1p24};

void checkShape(const Variable& variable, const std::string& path);

}  // namespace fluxscope
