// Asks HDF5 where the chunks of a NetCDF-4 variable lie. Call all of it with the NetCDF lock held.
#pragma once

#include <optional>

#include "data/chunks/chunked_array.h"
#include "data/netcdf/hdf5_visit.h"

namespace fluxscope {

// The filters that we decode ourselves. A chunk's mask has a bit set for each that was skipped.
struct Hdf5Pipeline {
    Compression compression = Compression::None;
    unsigned compressionBit = 0;
    unsigned shuffleBit = 0;

    StoredChunk chunkAt(ByteRange place, unsigned skipped) const {
        return {place.offset, place.length, compressionBit & ~skipped ? compression : Compression::None,
                (shuffleBit & ~skipped) != 0};
    }
};

struct Hdf5Chunking {
    Hdf5Pipeline pipeline;
    ChunkIndex index;  // lists no chunks
};

// Nothing if the variable is stored in a way that only the library decodes.
std::optional<Hdf5Chunking> readHdf5Chunking(hid_t file, hid_t dataset, const Variable& variable);

// Adds all chunks to the index, and returns whether it could.
bool listHdf5Chunks(hid_t dataset, Hdf5Chunking& chunking);

// Of one chunk, by a search that reads only a path through the file's index: all of that, for a large remote
// run, is thousands of requests.
struct Hdf5Place {
    enum Kind { Written, Unwritten, Unknown } kind = Unknown;
    ByteRange range;
    unsigned skipped = 0;
};
Hdf5Place findHdf5Chunk(hid_t dataset, const ChunkOrigin& origin, Hdf5Visit& visit);

// HDF5 prints a trace of each error, even those that NetCDF-C expects, unless each thread tells it not to.
void silenceHdf5();

}  // namespace fluxscope
