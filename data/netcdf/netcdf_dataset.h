// The reader of NetCDF files, classic and NetCDF-4.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "data/dataset/dataset.h"

namespace fluxscope {

// Reads the header. Throws, naming the file, if it is not NetCDF or is cut short.
std::shared_ptr<const Dataset> openNetcdf(const std::string& path);

// NetCDF-C is not thread-safe. Hold this around every call to it or to HDF5.
[[nodiscard]] std::unique_lock<std::mutex> lockNetcdf();

}  // namespace fluxscope
