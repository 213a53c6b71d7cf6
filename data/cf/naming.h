// What a variable is, by its attributes.
#pragma once

#include "data/dataset/dataset.h"
#include "data/field/field.h"

namespace fluxscope {

// Its names, units and sign; no axes.
FieldInfo describe(const Variable& variable);

}  // namespace fluxscope
