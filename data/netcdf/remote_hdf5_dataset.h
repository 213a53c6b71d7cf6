// The reader of NetCDF-4 and plain HDF5 by byte ranges.
#pragma once

#include "data/chunks/byte_source.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

std::shared_ptr<const Dataset> openRemoteNetcdf4(BytesPtr file);

}  // namespace fluxscope
