// Recognises carbon fluxes, and finds out what their units and sign leave open.
#pragma once

#include <vector>

#include "data/core/error.h"
#include "data/field/field.h"

namespace fluxscope {

// Whether the units, the standard name or, lacking both, the name suggest a CO2 flux through a surface.
// This only chooses defaults and when to ask: no number depends on it.
bool looksLikeCarbonFlux(const FieldInfo& field);

// What must be supplied before the field can be summed as a carbon flux; empty if nothing.
std::vector<Question> openFluxQuestions(const FieldInfo& field);

}  // namespace fluxscope
