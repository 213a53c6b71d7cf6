// The writer of XYZ text.
#pragma once

#include "data/core/progress.h"
#include "data/write/cf_layout.h"

namespace fluxscope {

// A line of longitude, latitude and value for each cell that has one. No kind of comment suits all readers,
// so the command goes into GDAL's sidecar. Throws unless the fields are one map.
void writeXyz(std::span<const FieldPtr> fields, const std::string& path, const Provenance& provenance,
              const Progress& progress);

}  // namespace fluxscope
