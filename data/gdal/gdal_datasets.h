// The readers of the formats that GDAL decodes. Each reads the header, and throws, naming the file, if it
// cannot.
#pragma once

#include <memory>
#include <string>

#include "data/dataset/dataset.h"

namespace fluxscope {

std::shared_ptr<const Dataset> openGeoTiff(const std::string& path);
std::shared_ptr<const Dataset> openGrib(const std::string& path);
std::shared_ptr<const Dataset> openHdf4(const std::string& path);

// For HDF-EOS5, and for what NetCDF-C cannot open.
std::shared_ptr<const Dataset> openHdf5(const std::string& path);

}  // namespace fluxscope
