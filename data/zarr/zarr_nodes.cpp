#include "data/zarr/zarr_nodes.h"

#include <algorithm>

#include "data/core/error.h"
#include "data/device/parallel.h"
#include "data/zarr/packed_format.h"

namespace fluxscope {
namespace {

using nlohmann::json;

constexpr size_t mostMetadataBytes = size_t{256} << 20;
constexpr size_t mostNodes = 100'000;
constexpr int mostGroupDepth = 32;
constexpr int mostJsonDepth = 64;

// Python writes NaN and Infinity bare, which is not JSON.
std::string withQuotedNonFinite(std::string_view text) {
    std::string result;
    bool quoted = false;
    for (size_t at = 0; at < text.size();) {
        size_t length = quoted && text[at] == '\\' ? 2 : 1;
        bool bare = false;
        for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
            if (quoted || !text.substr(at).starts_with(word)) continue;
            length = word.size();
            bare = true;
        }
        quoted ^= text[at] == '"';
        const char* quote = bare ? "\"" : "";
        result.append(quote).append(text.substr(at, length)).append(quote);
        at += length;
    }
    return result;
}

// Null if there is no such object.
json readJson(const ObjectStore& store, const std::string& key) {
    const auto source = store.open(key);
    if (!source) return {};
    if (source->size() > mostMetadataBytes) throw Error(source->name() + " has over 256 MiB of metadata");
    std::string text(source->size(), '\0');
    source->read(0, std::as_writable_bytes(std::span(text)));
    const auto shallow = [](int depth, json::parse_event_t, json&) { return depth < mostJsonDepth; };
    json parsed = json::parse(text, shallow, false);
    if (!parsed.is_object()) parsed = json::parse(withQuotedNonFinite(text), shallow, false);
    if (!parsed.is_object()) throw Error(source->name() + " is damaged", "copy or download it again");
    return parsed;
}

ZarrNode fromVersion3(const json& document) {
    ZarrNode node;
    if (document.value("node_type", "") == "array") node.array = document;
    if (document.value("attributes", json()).is_object()) node.attributes = document["attributes"];
    return node;
}

std::optional<ZarrNode> readNode(const ObjectStore& store, const std::string& prefix, int version) {
    if (version == 3) {
        const json document = readJson(store, prefix + "zarr.json");
        return document.is_null() ? std::nullopt : std::optional(fromVersion3(document));
    }
    ZarrNode node{readJson(store, prefix + ".zarray")};
    if (node.array.is_null() && !store.open(prefix + ".zgroup")) return std::nullopt;
    if (json own = readJson(store, prefix + ".zattrs"); own.is_object()) node.attributes = std::move(own);
    return node;
}

void addChildren(const ObjectStore& store, const std::string& prefix, int version, ZarrNodes& nodes) {
    if (std::ranges::count(prefix, '/') > mostGroupDepth || nodes.size() > mostNodes) {
        throw Error(store.name() + " has over 100,000 arrays, or groups over 32 deep",
                    "open one of its groups");
    }
    const std::vector<std::string> names = store.folders(prefix);
    std::vector<std::optional<ZarrNode>> children(names.size());
    parallelEach(names.size(), [&](int k) {
        try {
            children[k] = readNode(store, prefix + names[k] + "/", version);
        } catch (const Error& error) {
            if (store.isRemote()) throw;  // it may be the transfer that is at fault
            children[k] = {.fault = error.cause};
        }
    });
    for (size_t k = 0; k < names.size(); ++k) {
        const std::string path = prefix + names[k];
        std::optional<ZarrNode>& node = children[k];
        if (!node) continue;
        if (node->array.is_null() && node->fault.empty()) addChildren(store, path + "/", version, nodes);
        nodes[path] = std::move(*node);
    }
}

ZarrNodes fromConsolidated2(const json& documents) {
    ZarrNodes nodes{{"", {}}};
    for (const auto& [key, document] : documents.items()) {
        const size_t slash = key.rfind('/');
        ZarrNode& node = nodes[slash == std::string::npos ? "" : key.substr(0, slash)];
        if (key.ends_with(".zarray")) node.array = document;
        if (key.ends_with(".zattrs") && document.is_object()) node.attributes = document;
    }
    return nodes;
}

void addConsolidated3(const json& group, const std::string& prefix, ZarrNodes& nodes) {
    const auto consolidated = group.find("consolidated_metadata");
    if (consolidated == group.end() || !consolidated->is_object()) return;
    for (const auto& [path, document] : consolidated->at("metadata").items()) {
        nodes[prefix + path] = fromVersion3(document);
        addConsolidated3(document, prefix + path + "/", nodes);
    }
}

ZarrNodes findNodes(const ObjectStore& store) {
    try {
        if (const json all = readJson(store, ".zmetadata"); all.contains("metadata"))
            return fromConsolidated2(all["metadata"]);
    } catch (const LinkFailure& failure) {
        if (!failure.isDenial || !store.open("zarr.json")) throw;
    }
    const json root3 = readJson(store, "zarr.json");
    const int version = root3.is_null() ? 2 : 3;
    const auto root = version == 3 ? fromVersion3(root3) : readNode(store, "", version);
    if (!root && !store.isRemote() && std::ranges::count(store.folders(""), packed::workFolder) > 0) {
        throw Error(store.name() + " is unfinished", "run the same `fluxscope pack` again to finish it");
    }
    if (!root)
        throw Error(store.name() + " is not a Zarr store", "name the folder that holds .zgroup or zarr.json");
    ZarrNodes nodes{{"", *root}};
    if (version == 3) addConsolidated3(root3, "", nodes);
    if (nodes.size() == 1 && root->array.is_null()) addChildren(store, "", version, nodes);
    return nodes;
}

}  // namespace

ZarrNodes readZarrNodes(const ObjectStore& store) try {
    ZarrNodes nodes = findNodes(store);
    // Paths become keys, and must not lead out of the store.
    std::erase_if(nodes, [](const auto& entry) {
        return entry.first.starts_with('/') || ("/" + entry.first + "/").find("/../") != std::string::npos;
    });
    return nodes;
} catch (const json::exception&) {
    throw Error("the metadata of " + store.name() + " is damaged", "copy or download it again");
}

const json* packedRecord(const ZarrNodes& nodes, const std::string& storeName) {
    const auto found = nodes.find(packed::group);
    if (found == nodes.end() || !found->second.attributes.contains(packed::versionKey)) return nullptr;
    const json& version = found->second.attributes[packed::versionKey];
    if (!version.is_number_integer() || version > packed::formatVersion) {
        throw Error(storeName + " is packed in format " + version.dump() +
                        ", and this Fluxscope reads up to " + std::to_string(packed::formatVersion),
                    "install a newer Fluxscope");
    }
    return &found->second.attributes;
}

}  // namespace fluxscope
