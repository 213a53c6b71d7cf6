// Named objects, as a Zarr store consists of.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/chunks/byte_source.h"

namespace fluxscope {

// Keys are paths with "/". Safe to use from many threads at once.
class ObjectStore {
public:
    virtual ~ObjectStore() = default;

    virtual const std::string& name() const = 0;

    // Null only if the store is reachable and truly has no such object. Any other failure throws.
    virtual std::shared_ptr<const ByteSource> open(const std::string& key) const = 0;

    // The same, for an object of which only parts will be read.
    virtual std::shared_ptr<const ByteSource> openForParts(const std::string& key) const { return open(key); }

    virtual bool isRemote() const { return false; }

    // The names of the folders directly under a prefix, sorted.
    virtual std::vector<std::string> folders(const std::string& prefix) const = 0;
};

std::shared_ptr<const ObjectStore> folderStore(const std::string& path);

}  // namespace fluxscope
