// Every kernel of this library, for one back end, in the order that they build on each other.

#include "data/device/lanes_math-inl.h"

#include "analysis/kernels/advect-inl.h"

#include "data/device/launch-inl.h"
