// An archive of scenes, in a folder or a bucket. docs/archive.md gives its format.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/field/field.h"
#include "data/grid/node_grid.h"

namespace fluxscope {

// One variable of one scene at one time.
struct ArchivedRaster {
    std::string layer;
    std::string date;  // YYYYMMDD
    std::string name;
    std::string scene;   // its path, when it was ingested
    std::string making;  // changes with the scene and with the options that it was ingested by
    bool hasPixels = false;
    uint64_t bytes = 0;  // of its files

    NodeGrid nodes;
    Calendar calendar = Calendar::Standard;
    TimeStep time;
    std::string longName;
    std::string standardName;
    std::string units;
    Positive positive = Positive::Unknown;
    std::map<std::string, std::string> attributes;

    // Within the archive.
    std::string file() const { return "layer=" + layer + "/date=" + date + "/" + name + ".tif"; }
    std::string pixelsFile() const {
        return "pixels/layer=" + layer + "/date=" + date + "/" + name + ".parquet";
    }
};

class Archive {
public:
    // That of a path or an address which names it or one of its layers; else nothing.
    static std::optional<Archive> at(const std::string& place);

    // Makes it if need be. Throws if a folder holds anything else.
    static Archive made(const std::string& place);

    std::string placeOf(const std::string& file) const;
    // Of the file that says what it is.
    std::string markPlace() const { return placeOf("archive.json"); }

    // The one that it was named by, or else all.
    std::vector<std::string> layers() const;

    // By the layer's index, in order of time.
    std::vector<ArchivedRaster> rastersOf(const std::string& layer) const;

    // Throws unless it can be one series with the layer's first.
    void admit(const ArchivedRaster& raster) const;

    // A raster has its record once its files are whole. Nothing until then.
    std::optional<ArchivedRaster> recordOf(const ArchivedRaster& raster) const;
    void record(const ArchivedRaster& raster) const;

    // Puts every raster of the layer that has a record into its index. Those named may have changed.
    void index(const std::string& layer, std::span<const std::string> changed) const;

private:
    std::string root_;
    std::string layer_;
};

// Throws unless their units can be converted, and they have one sign and one calendar.
void checkAlike(const ArchivedRaster& raster, const ArchivedRaster& other);

// Names a raster within its layer.
inline std::string keyOf(const ArchivedRaster& raster) { return raster.date + "-" + raster.name; }

}  // namespace fluxscope
