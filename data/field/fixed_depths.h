// Values at a true depth, from levels whose depths differ from place to place and from step to step.
#pragma once

#include "data/field/field.h"

namespace fluxscope {

// Linear between the two levels around the depth. The top level stands for the water above it up to the
// surface, and the bottom one for half its spacing below. The box's own level is ignored.
void interpolateToDepth(const NativeLevels& native, Box box, double depthM, std::span<float> values);

// Closer toward the surface, as the levels themselves are, and down to the deepest of them at the first step.
DepthAxis fixedDepthsFor(const NativeLevels& native);

// A field on that axis, whose nativeLevels() are these.
FieldPtr onFixedDepths(NativeLevels native, const DepthAxis& axis);

}  // namespace fluxscope
