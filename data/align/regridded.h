// A field on another grid, computed tile by tile as it is read, so that either may be of any size.
#pragma once

#include "data/align/weights.h"

namespace fluxscope {

// It keeps its levels and steps. No value depends on the box that it is read in. Throws if the grids do not
// overlap.
FieldPtr regridded(const FieldPtr& field, const std::shared_ptr<const Grid>& grid, const Regridding& how);

}  // namespace fluxscope
