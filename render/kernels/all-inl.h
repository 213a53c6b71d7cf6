// Every kernel of this library, for one back end, in the order that they build on each other.

#include "data/device/lanes_math-inl.h"

#include "analysis/kernels/advect-inl.h"
#include "render/kernels/geometry-inl.h"
#include "render/kernels/volume-inl.h"

#include "render/kernels/march-inl.h"
#include "render/kernels/particles-inl.h"

#include "render/kernels/half_angle-inl.h"

#include "data/device/launch-inl.h"
