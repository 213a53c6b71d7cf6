// Lets HDF5 read a remote file without ever waiting for the network under the NetCDF lock.
//
// HDF5 gets only the bytes that are at hand. A read of any others fails and is noted; they are then fetched
// all at once, outside the lock, and the work starts again. Work that goes on past a failure takes as many
// rounds as the file's structures are deep, however many of them it needs.
#pragma once

#include <hdf5.h>

#include <functional>
#include <map>

#include "data/chunks/byte_source.h"

namespace fluxscope {

class Hdf5Visit {
public:
    // Calls `work` with the open file, under the lock, until it has lacked nothing. An Error counts only
    // then.
    static void pay(const ByteSource& file, const std::function<void(hid_t file, Hdf5Visit& visit)>& work);

    // The samples that `call` would read. It reads none of them.
    std::vector<ByteRange> samplesReadBy(const std::function<void()>& call);

    // Has them at hand in the next round, if they are not in this one.
    void need(ByteRange range);
    bool lacksAny() const { return !lacking_.empty(); }

private:
    struct Driver;
    using Key = std::pair<uint64_t, uint64_t>;

    explicit Hdf5Visit(const ByteSource& file) : file_(file) {}
    bool read(ByteRange range, bool isSamples, std::byte* into);
    void fetchLacking();

    const ByteSource& file_;
    std::map<Key, Bytes> fetched_;
    std::map<Key, bool> lacking_;  // and whether they are samples
    std::vector<ByteRange>* noted_ = nullptr;
};

}  // namespace fluxscope
