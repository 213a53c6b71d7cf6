// What the operations that make new grids share: their step, and the method that suits a variable.
#pragma once

#include "analysis/operation/operation.h"
#include "data/align/weights.h"

namespace fluxscope {

// Its value is in degrees, or ends in m or ' for minutes of arc, or in s or " for seconds.
Parameter stepParameter(const std::string& help);
double degreesIn(const Arguments& arguments, const std::string& name);

Parameter methodParameter(const std::string& byDefault);

// By its flags, or by a name such as SCL, QA or landcover.
bool holdsClasses(const FieldInfo& field);

// By --method, --order and --keep, where they are given.
Regridding regriddingFor(const FieldInfo& field, const Grid& grid, const Arguments& arguments);

std::string sentenceOn(const std::string& variable, const Regridding& how);

}  // namespace fluxscope
