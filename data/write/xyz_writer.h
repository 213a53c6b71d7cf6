// The writer of XYZ text.
#pragma once

#include "data/core/progress.h"
#include "data/write/cf_layout.h"

namespace fluxscope {

// After a comment with the command, a line of longitude, latitude and value for each cell that has one.
// Throws unless the fields are one map.
void writeXyz(std::span<const FieldPtr> fields, const std::string& path, const Provenance& provenance,
              const Progress& progress);

}  // namespace fluxscope
