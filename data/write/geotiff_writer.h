// The writer of GeoTIFF.
#pragma once

#include "data/core/progress.h"
#include "data/write/cf_layout.h"

namespace fluxscope {

// One band for each field, level and step (fastest), north up. Throws, with the remedy, unless the fields
// share one evenly spaced grid.
void writeGeoTiff(std::span<const FieldPtr> fields, const std::string& path, const Provenance& provenance,
                  const Progress& progress);

// One map, as a cloud-optimised GeoTIFF. If it has flag_values, it holds classes: they are stored as
// integers, and its overviews do not mix them.
void writeCog(const FieldPtr& map, const std::string& path, const Provenance& provenance);

}  // namespace fluxscope
