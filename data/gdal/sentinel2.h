// Sentinel-2 products of level 1C and 2A, as a SAFE folder or its zip.
#pragma once

#include <memory>

#include "data/dataset/dataset.h"

namespace fluxscope {

// By its name.
bool isSentinel2(const std::string& path);

// A variable for each band, at its finest resolution.
std::shared_ptr<const Dataset> openSentinel2(const std::string& path);

}  // namespace fluxscope
