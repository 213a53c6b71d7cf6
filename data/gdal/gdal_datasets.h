// The readers of the formats that GDAL decodes. Each reads the header, and throws, naming the file, if it
// cannot.
#pragma once

#include <memory>

#include "data/chunks/byte_source.h"
#include "data/dataset/dataset.h"
#include "data/gdal/lent_bytes.h"

namespace fluxscope {

std::shared_ptr<const Dataset> openGeoTiff(const BytesPtr& bytes, const Sidecars& sidecars = {});
std::shared_ptr<const Dataset> openGrib(const BytesPtr& bytes);
std::shared_ptr<const Dataset> openHdf4(const BytesPtr& bytes);

// For HDF-EOS5, and for what NetCDF-C cannot open.
std::shared_ptr<const Dataset> openHdf5(const BytesPtr& bytes);

}  // namespace fluxscope
