// Tells a file's format from its content, and picks its reader.
#pragma once

#include <memory>
#include <string>

#include "data/chunks/byte_source.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

// From Zarr on, each holds many files.
enum class Format { Unknown, ClassicNetcdf, Hdf5, Hdf4, Tiff, Grib, Zarr, Zip, Sentinel2 };

// Throws if the file cannot be read.
Format formatOf(const std::string& path);
Format formatOf(const ByteSource& file);

// Reads the header. Throws, naming the file, if it cannot.
std::shared_ptr<const Dataset> openDataset(const std::string& path, Format format);
std::shared_ptr<const Dataset> openDataset(const BytesPtr& file, Format format);

}  // namespace fluxscope
