// Finds the groups and arrays of a Zarr store, and their metadata.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "data/zarr/object_store.h"

namespace fluxscope {

struct ZarrNode {
    nlohmann::json array;  // .zarray or zarr.json; null for a group
    nlohmann::json attributes = nlohmann::json::object();
    std::string fault;  // why its metadata cannot be read, if it cannot
};

// By path; the root's is empty.
using ZarrNodes = std::map<std::string, ZarrNode>;

// Consolidated metadata is preferred: it takes one read, and it is what a writer commits last.
ZarrNodes readZarrNodes(const ObjectStore& store);

// The record that `fluxscope pack` left, or null. Throws if its format is newer than this program.
const nlohmann::json* packedRecord(const ZarrNodes& nodes, const std::string& storeName);

}  // namespace fluxscope
