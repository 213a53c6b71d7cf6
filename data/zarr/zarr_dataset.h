// The reader of Zarr stores, versions 2 and 3.
#pragma once

#include <memory>
#include <string>

#include "data/dataset/dataset.h"
#include "data/zarr/object_store.h"

namespace fluxscope {

// Whether the path is a folder with Zarr metadata at its top, or one that `fluxscope pack` has begun.
bool isZarrStore(const std::string& path);

// Reads the metadata. A variable in a group is named "group/name", and so is a dimension that the group
// does not share with its parent. Throws, naming the store, if it is damaged or unfinished.
std::shared_ptr<const Dataset> openZarr(const std::string& path);
std::shared_ptr<const Dataset> openZarr(const std::shared_ptr<const ObjectStore>& store);

}  // namespace fluxscope
