// A Zarr store inside a zip archive.
#pragma once

#include "data/zarr/object_store.h"

namespace fluxscope {

// The store is the archive itself, or a folder in it. Throws unless there is exactly one.
std::shared_ptr<const ObjectStore> zipStore(const std::string& path);

}  // namespace fluxscope
