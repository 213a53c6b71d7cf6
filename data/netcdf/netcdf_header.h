// The header of whatever NetCDF-C has open: a classic file, or a dataset of an OPeNDAP server.
#pragma once

#include <string>

#include "data/dataset/dataset.h"

namespace fluxscope {

// Throws, naming the file, unless NetCDF-C's status is success.
void checkNetcdf(int status, const std::string& path);

// Call with the NetCDF lock held.
Header readNetcdfHeader(int file, const std::string& path);

}  // namespace fluxscope
