#include "data/archive/pixel_views.h"

#include <filesystem>
#include <format>

#include "data/core/text.h"
#include "data/grid/geohash.h"
#include "data/remote/buckets.h"

namespace fluxscope {
namespace {

// DuckDB knows a partition by its =, which need not be escaped.
std::string pathForDuckdb(const std::string& place) {
    if (!isAddress(place)) return withoutPatterns(std::filesystem::absolute(place));
    std::optional<std::string> url = isBucket(Address(place)) ? signedUrlOf(Address(place)) : place;
    if (!url)
        throw Error("this Google login cannot sign addresses, which a query needs",
                    "use a service account or HMAC keys");
    for (size_t at = 0; (at = url->find("%3D", at)) < url->find('?');) url->replace(at, 3, "=");
    return *url;
}

}  // namespace

std::vector<std::string> defineViews(const Database& database, const Archive& archive) {
    std::vector<std::string> files, scenes;
    for (const std::string& layer : archive.layers()) {
        for (const ArchivedRaster& raster : archive.rastersOf(layer)) {
            if (raster.hasPixels) files.push_back(pathForDuckdb(archive.placeOf(raster.pixelsFile())));
            const NodeGrid& nodes = raster.nodes;
            const LonLat low = nodes.at(-0.5, -0.5), high = nodes.at(nodes.nx - 0.5, nodes.ny - 0.5);
            scenes.push_back(
                std::format("({}, {}, {}, {}, {}::DOUBLE, {}::DOUBLE, {}::DOUBLE, {}::DOUBLE, {}::DOUBLE)",
                            sqlText(layer), sqlText(raster.date), sqlText(raster.file()),
                            sqlText(raster.units), low.lon, low.lat, high.lon, high.lat, nodes.step.lat));
        }
    }
    if (files.empty())
        throw Error("the archive has no pixel tables", "ingest its scenes again with --pixels");
    const bool isRemote = isAddress(files[0]);
    if (isRemote) database.run("LOAD httpfs");
    constexpr const char* date = "try_strptime(date, '%Y%m%d')::DATE AS date";
    database.run(
        std::format("CREATE VIEW scenes AS SELECT * REPLACE ({}) FROM (VALUES {}) own(layer, date, file, "
                    "units, west, south, east, north, step)",
                    date, join(scenes)));
    database.run(
        std::format("CREATE VIEW pixels AS SELECT layer, {}, time, lon, lat, geohash, value FROM "
                    "read_parquet({}, hive_partitioning = true, hive_types_autocast = false)",
                    date, sqlList(files)));
    database.run(
        std::format("CREATE MACRO geohash_at(geohash, bits) AS geohash >> ({} - bits)", geohashBits));
    database.run(
        "CREATE MACRO geohash_text(geohash, letters) AS "
        "array_to_string([substr('0123456789bcdefghjkmnpqrstuvwxyz', 1 + (geohash_at(geohash, 5 * n) & 31), "
        "1) for n in range(1, letters + 1)], '')");
    database.run(
        "CREATE MACRO cells(name, bits, west := -180, south := -90, east := 180, north := 90) AS TABLE "
        "SELECT date, geohash_at(geohash, bits) AS cell, avg(lon) AS lon, avg(lat) AS lat, avg(value) AS "
        "value, mode(value) AS class, count(*) AS n "
        "FROM pixels WHERE layer = name AND CASE WHEN west <= east THEN pixels.lon BETWEEN west AND east "
        "ELSE pixels.lon >= west OR pixels.lon <= east END AND pixels.lat BETWEEN south "
        "AND north GROUP BY ALL");
    const std::string folder =
        files[0].substr(0, files[0].rfind("/layer=", isRemote ? files[0].find('?') : std::string::npos) + 1);
    return {folder, isRemote ? folder : std::filesystem::absolute(archive.placeOf("pixels/")).string()};
}

}  // namespace fluxscope
