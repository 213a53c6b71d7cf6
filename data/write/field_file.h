// Writes any fields as CF NetCDF, GeoTIFF or XYZ text, block by block.
#pragma once

#include "data/core/progress.h"
#include "data/write/cf_layout.h"

namespace fluxscope {

enum class FieldFormat { Netcdf, GeoTiff, Xyz };

inline std::vector<std::string> fieldEndings() { return {".nc", ".nc4", ".tif", ".tiff", ".xyz"}; }

// By the extension. Throws if it names none, or if the folder is not there. Ask before long work.
FieldFormat fieldFormatOf(const std::string& path);

// Writes through a temporary name, and returns notes for the user.
std::vector<std::string> writeFields(std::span<const FieldPtr> fields, const std::string& path,
                                     const Provenance& provenance, const Progress& progress = {});

}  // namespace fluxscope
