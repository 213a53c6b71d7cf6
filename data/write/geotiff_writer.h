// The writer of GeoTIFF.
#pragma once

#include "data/core/progress.h"
#include "data/write/cf_layout.h"

namespace fluxscope {

// One band for each field, level and step (fastest), north up. Throws, with the remedy, unless the fields
// share one evenly spaced grid.
void writeGeoTiff(std::span<const FieldPtr> fields, const std::string& path, const Provenance& provenance,
                  const Progress& progress);

}  // namespace fluxscope
