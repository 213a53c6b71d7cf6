// The reader of NetCDF-4 and plain HDF5.
#pragma once

#include <memory>

#include "data/chunks/byte_source.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

bool isHdf5(const ByteSource& file);

std::shared_ptr<const Dataset> openNetcdf4(BytesPtr file);

}  // namespace fluxscope
