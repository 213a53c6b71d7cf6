// The Zarr metadata of a packed store: a JSON object of documents by key, as .zmetadata holds them.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "data/write/cf_layout.h"

namespace fluxscope {

enum class Chunking { Maps, Series };

// What the store says of itself, as the attributes of its own group.
struct PackRecord {
    std::vector<std::string> variables;  // by their names in the source, in order
    Chunking chunking = Chunking::Maps;
    std::string job;  // the last that wrote to it
};

nlohmann::json describeStore(const CfLayout& layout, const PackRecord& record);
PackRecord recordOf(const nlohmann::json& documents);

// Takes the lengths of time from `layout`, and keeps the chunks and levels that the store was made with.
void describeAppend(nlohmann::json& documents, const CfLayout& layout, const std::string& job,
                    const std::string& command);

// One array of the store.
struct PackedArray {
    std::string path;
    std::vector<size_t> chunkShape;
    int factor = 1;  // how many of the field's cells each of its own spans, each way
};

// The variable's own array, then its coarse levels from the finest.
std::vector<PackedArray> arraysOf(const nlohmann::json& documents, const std::string& name);

}  // namespace fluxscope
