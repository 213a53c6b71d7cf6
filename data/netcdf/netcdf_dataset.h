// The reader of NetCDF files, classic and NetCDF-4, and of plain HDF5.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "data/chunks/byte_source.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

// Reads the header. A variable or a dimension in a group is named "group/name", and the attributes of groups
// join the global ones. Throws, naming the file, if it is not NetCDF or is cut short.
std::shared_ptr<const Dataset> openNetcdf(const std::string& path);
std::shared_ptr<const Dataset> openNetcdf(const BytesPtr& file);

// NetCDF-C is not thread-safe. Hold this around every call to it, to HDF5 or to HDF4.
[[nodiscard]] std::unique_lock<std::mutex> lockNetcdf();

}  // namespace fluxscope
