// Finds the chunks of a Zarr array, each in its own object or in a shard.
#pragma once

#include "data/zarr/object_store.h"
#include "data/zarr/zarr_layout.h"

namespace fluxscope {

// `prefix` is the array's path and a slash. Where the writer is known to leave out no chunk, say
// `complete`: an absent one is then damage, not fill.
ChunkFinder zarrChunkFinder(std::shared_ptr<const ObjectStore> store, std::string prefix, ZarrLayout layout,
                            bool complete);

}  // namespace fluxscope
