// Puts one scene into an archive.
#pragma once

#include "analysis/operation/operation.h"
#include "data/archive/archive.h"

namespace fluxscope {

struct Ingested {
    ArchivedRaster raster;
    bool isSkipped = false;  // it was there already
};

// A raster for each of its layers and steps. `arguments` are those of `ingest`.
std::vector<Ingested> ingestScene(const SourceSpec& scene, const Archive& archive, const Arguments& arguments,
                                  const Progress& progress);

}  // namespace fluxscope
