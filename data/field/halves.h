// For work that is split until it is small enough.
#pragma once

#include "data/field/field.h"

namespace fluxscope {

inline std::array<IndexRange, 2> halvesOf(IndexRange range) {
    return {IndexRange{range.first, range.count / 2},
            {range.first + range.count / 2, range.count - range.count / 2}};
}

}  // namespace fluxscope
