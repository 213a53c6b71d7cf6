// How one Zarr array is stored, in the same terms for versions 2 and 3.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "data/chunks/chunked_array.h"

namespace fluxscope {

// Several chunks in one object, with an index of where each lies.
struct Sharding {
    std::vector<size_t> shape;
    bool indexAtEnd = true;
    bool indexEndsInCrc32c = false;
};

struct ZarrLayout {
    SampleType type = SampleType::Other;
    ChunkIndex index;     // lists no chunks
    StoredChunk filters;  // of every chunk
    std::optional<Sharding> sharding;
    char separator = '.';
    bool keysStartWithC = false;
    std::string timeUnits;  // if the type is NumPy's datetime64

    // Of the object at this place among the array's chunks or shards.
    std::string key(std::span<const size_t> position) const;
};

// From .zarray or zarr.json. Throws, with a clause about "it", if the array cannot be read.
ZarrLayout parseZarrLayout(const nlohmann::json& array);

// Also takes "NaN", "Infinity" and "-Infinity".
std::optional<double> zarrNumber(const nlohmann::json& value);

}  // namespace fluxscope
