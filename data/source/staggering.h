// Brings the two components of a C-grid's vector to the centres of its cells.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "data/field/field.h"

namespace fluxscope {

// Each is the mean of the two faces of a cell. A missing face counts as zero, as no water goes through land;
// a cell with both missing is missing; at the grid's edge the one face stands for both.
//
// Where the faces lie is found from their positions, whatever the model's way of counting them. The centres
// are one of `others` if any fits, so that the result shares the grid of the source's scalars. Throws if the
// two are not staggered like that.
std::array<FieldPtr, 2> destaggered(const FieldPtr& u, const FieldPtr& v,
                                    std::span<const std::shared_ptr<const Grid>> others);

}  // namespace fluxscope
