// From an https, s3, gs or WebHDFS address to the files it stands for.
#pragma once

#include <string>
#include <vector>

#include "data/remote/address.h"

namespace fluxscope {

// As expandPaths() does for a local path. A store's address ends in ".zarr" or a slash.
std::vector<std::string> expandAddress(const std::string& address);

bool isNamedAsStore(const std::string& name);

// As THREDDS, Hyrax, GrADS and ERDDAP name their paths.
bool isNamedAsOpendap(const Address& address);

}  // namespace fluxscope
