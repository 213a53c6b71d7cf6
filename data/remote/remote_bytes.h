// A remote file, read by byte ranges, and a remote Zarr store.
#pragma once

#include <memory>

#include "data/remote/address.h"
#include "data/zarr/object_store.h"

namespace fluxscope {

// Null if there is no such file. If the file changes, reads throw.
std::shared_ptr<const ByteSource> openRemoteFile(const Address& address);

std::shared_ptr<const ObjectStore> remoteStore(const Address& address);

}  // namespace fluxscope
