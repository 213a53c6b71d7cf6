// An archive's layers as fields.
#pragma once

#include "data/archive/archive.h"
#include "data/source/source.h"

namespace fluxscope {

// Each layer is a variable on one grid that holds all of its scenes, at the step of the finest. Where those
// of one time overlap, the latest that has a value counts. It reads only the layers' indexes.
void addLayers(const Archive& archive, Source& source);

}  // namespace fluxscope
