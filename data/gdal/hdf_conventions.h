// Restates in CF's terms what HDF and HDF-EOS products say in their own.
#pragma once

#include "data/dataset/dataset.h"

namespace fluxscope {

// Adds time_coverage_start and time_coverage_end, where other global attributes give them.
void addTimeCoverage(Attributes& globals);

struct HdfOrigin {
    bool hdf4 = false;     // where a value is scale_factor * (stored - add_offset)
    bool eosGrid = false;  // where the scale may be a divisor
};

// Leaves the variable with CF's units, missing_value, valid_range, scale_factor and add_offset.
void restateAsCf(Variable& variable, HdfOrigin origin);

}  // namespace fluxscope
