// Puts one scene into an archive.
#pragma once

#include "analysis/operation/operation.h"
#include "data/archive/archive.h"

namespace fluxscope {

// It is told of each raster, from any thread, and of whether it was written, replaced or skipped.
using RasterListener = std::function<void(const ArchivedRaster& raster, const std::string& outcome)>;

// A raster for each of its layers and steps. `arguments` are those of `ingest`. Returns the variables that it
// left out.
std::vector<std::string> ingestScene(const SourceSpec& scene, const Archive& archive,
                                     const Arguments& arguments, const RasterListener& tell,
                                     const Progress& progress);

}  // namespace fluxscope
