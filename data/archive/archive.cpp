#include "data/archive/archive.h"

#include <filesystem>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/remote/fetch.h"
#include "data/units/units.h"
#include "data/write/places.h"

namespace fluxscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LonLat, lon, lat)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NodeGrid, first, step, nx, ny)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimeStep, instant, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArchivedRaster, layer, date, name, scene, making, hasPixels, bytes, nodes,
                                   calendar, time, longName, standardName, units, positive, attributes)

namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Index = std::map<std::string, ArchivedRaster>;

constexpr int formatVersion = 1;
constexpr std::string_view layerPrefix = "layer=";

Error damaged(const std::string& place) {
    return Error(withoutSecrets(place) + " is damaged", "remove it, and ingest any of its scenes again");
}

// Within the archive.
std::string indexFile(const std::string& layer) { return "layer=" + layer + "/_index.json"; }
std::string recordsFolder(const std::string& layer) { return "layer=" + layer + "/_records"; }
std::string recordFile(const std::string& layer, const std::string& key) {
    return recordsFolder(layer) + "/" + key + ".json";
}

// Nothing if it is not there.
template <class Value>
std::optional<Value> valueAt(const std::string& place, const std::string& key) try {
    std::optional<std::string> text = isAddress(place) ? std::nullopt : textIn(place);
    if (const Fetched fetched =
            isAddress(place) ? fetchOrRecall(Address(place), {}) : Fetched{Fetched::Absent};
        fetched.outcome != Fetched::Absent)
        text.emplace(reinterpret_cast<const char*>(fetched.bytes.data()), fetched.bytes.size());
    return text ? std::optional(json::parse(*text).at(key).get<Value>()) : std::nullopt;
} catch (const json::exception&) {
    throw damaged(place);
}

void put(const std::string& place, const json& document) {
    putAt(place, document.dump(-1, ' ', false, json::error_handler_t::replace) + "\n");
}

bool isArchive(const std::string& markPlace) {
    const std::optional<int> version = valueAt<int>(markPlace, "fluxscopeArchive");
    if (version > formatVersion)
        throw Error(withoutSecrets(markPlace) + " was written by a newer Fluxscope", "update this one");
    return version.has_value();
}

}  // namespace

std::optional<Archive> Archive::at(const std::string& place) {
    Archive archive;
    archive.root_ = place.substr(0, place.find_last_not_of('/') + 1);
    const std::string name =
        isAddress(place) ? Address(archive.root_).name() : fs::path(archive.root_).filename().string();
    if (name.starts_with(layerPrefix) && name.find_first_of("*?[{") == std::string::npos) {
        archive.layer_ = name.substr(layerPrefix.size());
        archive.root_ = isAddress(place) ? Address(archive.root_).parent().text()
                                         : fs::absolute(archive.root_).parent_path().string();
    } else if (isAddress(place) && (!isInBucket(place) || name.find_first_of(".*?[{") != std::string::npos ||
                                    contains(place, "*"))) {
        return {};  // not worth a request
    }
    try {
        return isArchive(archive.markPlace()) ? std::optional(archive) : std::nullopt;
    } catch (const LinkFailure& failure) {
        if (!isRefusal(failure)) throw;
        return {};
    }
}

Archive Archive::made(const std::string& place) {
    if (isAddress(place) && !isInBucket(place))
        throw Error("an archive cannot be written to " + withoutSecrets(place),
                    "name a folder, or an address in a bucket");
    Archive archive;
    archive.root_ = place.substr(0, place.find_last_not_of('/') + 1);
    if (isArchive(archive.markPlace())) return archive;
    if (!isAddress(place)) checkFolderOf(archive.root_);
    // Another part of the same job may be making it.
    const bool holdsMore = std::ranges::any_of(
        namesIn(archive.root_), [](const std::string& name) { return !name.starts_with('.'); });
    if (holdsMore && !isArchive(archive.markPlace()))
        throw Error(place + " holds other files, and is no archive", "name a new folder");
    if (!holdsMore) put(archive.markPlace(), {{"fluxscopeArchive", formatVersion}});
    return archive;
}

std::string Archive::placeOf(const std::string& file) const {
    return isAddress(root_) ? (Address(root_) / file).text() : root_ + "/" + file;
}

std::vector<std::string> Archive::layers() const {
    if (!layer_.empty()) return {layer_};
    std::set<std::string> layers;
    for (const std::string& name : namesIn(root_)) {
        if (name.starts_with(layerPrefix)) layers.insert(name.substr(layerPrefix.size()));
    }
    return {layers.begin(), layers.end()};
}

std::vector<ArchivedRaster> Archive::rastersOf(const std::string& layer) const {
    std::vector<ArchivedRaster> rasters;
    const std::string place = placeOf(indexFile(layer));
    for (auto& [key, raster] : valueAt<Index>(place, "rasters").value_or(Index())) {
        // An archive from someone else must not lead to other files.
        if (contains(raster.date + raster.name, "/") ||
            !(raster.nodes.step.lon > 0 && raster.nodes.step.lat > 0 && raster.nodes.nx > 0 &&
              raster.nodes.ny > 0))
            throw damaged(place);
        raster.layer = layer;
        rasters.push_back(std::move(raster));
    }
    std::ranges::stable_sort(rasters, {}, [](const ArchivedRaster& raster) { return raster.time.instant; });
    return rasters;
}

void checkAlike(const ArchivedRaster& raster, const ArchivedRaster& other) {
    const std::string opening = "the layer " + raster.layer + " would have ",
                      remedy = "give one of them another --layer";
    if (raster.units != other.units && !conversionFactor(raster.units, other.units))
        throw Error(opening + "scenes in '" + other.units + "' and in '" + raster.units + "'", remedy);
    if (raster.calendar != other.calendar || raster.positive != other.positive)
        throw Error(opening + "two signs or two calendars", remedy);
}

void Archive::admit(const ArchivedRaster& raster) const {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const std::string place = placeOf("layer=" + raster.layer + "/_first.json");
    const std::optional<ArchivedRaster> first = valueAt<ArchivedRaster>(place, "raster");
    // The first itself may be put right.
    if (!first || keyOf(*first) == keyOf(raster)) return put(place, {{"raster", raster}});
    checkAlike(raster, *first);
}

std::optional<ArchivedRaster> Archive::recordOf(const ArchivedRaster& raster) const {
    return valueAt<ArchivedRaster>(placeOf(recordFile(raster.layer, keyOf(raster))), "raster");
}

void Archive::record(const ArchivedRaster& raster) const {
    put(placeOf(recordFile(raster.layer, keyOf(raster))), {{"raster", raster}});
}

// Another ingest may add records meanwhile, and have its index replaced by ours, so this ends only when there
// are none new.
void Archive::index(const std::string& layer, std::span<const std::string> changed) const {
    Index index = valueAt<Index>(placeOf(indexFile(layer)), "rasters").value_or(Index());
    for (const std::string& key : changed) index.erase(key);
    for (bool isNews = true; isNews;) {
        std::set<std::string> keys;
        for (const std::string& name : namesIn(placeOf(recordsFolder(layer)))) {
            if (name.ends_with(".json") && !name.starts_with('.')) keys.insert(fs::path(name).stem());
        }
        isNews = std::erase_if(index, [&](const auto& entry) { return !keys.contains(entry.first); }) > 0 ||
                 keys.size() > index.size();
        std::vector<std::string> fresh;
        for (const std::string& key : keys) {
            if (index.try_emplace(key).second) fresh.push_back(key);
        }
        overlapEach(fresh.size(), 8, [&](int n) {
            index.at(fresh[n]) =
                valueAt<ArchivedRaster>(placeOf(recordFile(layer, fresh[n])), "raster").value();
        });
        if (isNews) put(placeOf(indexFile(layer)), {{"rasters", index}});
    }
}

}  // namespace fluxscope
