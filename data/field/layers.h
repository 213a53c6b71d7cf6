// A field as the layers that its model has, with their tops and bottoms.
#pragma once

#include "data/field/field.h"

namespace fluxscope {

// For levels that are only counted.
DepthAxis nominalLevels(int count);

// The top level stands for the water above it, if that is no thicker than the next layer.
double topOf(const DepthAxis& axis);

// Halfway between the centres. `ends` has two levels, the surface and the floor, and may be null. The first
// and the last layer reach to those if they are near, and else as far as to their other edge.
FieldPtr edgesBetween(const FieldPtr& depthsM, const FieldPtr& ends);

// The edges of layers of that thickness, stacked from a depth of zero.
FieldPtr edgesOfStack(const FieldPtr& thicknessM);

// Those of fixed levels, cut off at the floor. Where they are only midpoints, the deepest level above the
// floor also reaches down to it.
FieldPtr edgesOverFloor(const FieldInfo& like, const FieldPtr& floorM);

// Its native levels; or if those are fixed, itself with the depths and edges of its axis.
NativeLevels layersOf(const FieldPtr& field);

// As stored: on its native levels, if it has such.
inline FieldPtr storedLevels(const FieldPtr& field) {
    return field->nativeLevels() ? field->nativeLevels()->values : field;
}

// Values that were computed on the stored levels of `like`, at its depths.
FieldPtr onLevelsOf(const FieldPtr& values, const Field& like);

}  // namespace fluxscope
