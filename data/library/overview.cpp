#include "data/library/overview.h"

#include <format>

#include "data/field/derived.h"
#include "data/grid/make_grid.h"
#include "data/library/views.h"

namespace fluxscope {
namespace {

// A track is broken where it rests for over 15 days.
void addTracks(const Database& database, const std::string& positions,
               std::map<std::string, std::vector<Path>>& runs) {
    const std::string query = std::format(R"(
        WITH spans AS (SELECT platform, min(time) AS first, greatest(epoch(max(time) - min(time)), 1) / least(2000, 30000 / count(*) OVER () + 1) AS slot FROM {0} GROUP BY platform)
        SELECT platform, epoch(min(time)), arg_min(lon, time), arg_min(lat, time), any_value(slot) FROM {0} JOIN spans USING (platform)
        GROUP BY platform, floor(epoch(time - first) / slot) ORDER BY 1, 2)",
                                          positions);
    double last = 0;
    database.stream(query, [&](const Rows& rows) {
        for (size_t row = 0; row < rows.size(); ++row) {
            std::vector<Path>& own = runs[std::string(rows.text(0, row))];
            const LonLat place = {rows.number(2, row), rows.number(3, row)};
            const double gap = rows.number(1, row) - std::exchange(last, rows.number(1, row));
            if (!own.empty() && own.back().back() == place) continue;
            if (own.empty() || gap > std::max(15 * secondsPerDay, 3 * rows.number(4, row)))
                own.emplace_back();
            own.back().push_back(place);
        }
    });
}

}  // namespace

FieldPtr Overview::field() const {
    std::vector<double> lons;
    double south = 90, north = -90;
    for (const Platform& platform : platforms) {
        for (const Path& run : platform.runs) {
            for (const LonLat place : run)
                lons.push_back(wrapLongitude(place.lon)), south = std::min(south, place.lat),
                                                          north = std::max(north, place.lat);
        }
    }
    // It begins after the widest gap between them.
    std::ranges::sort(lons);
    double west = -180, width = 360;
    for (size_t n = 0; n < lons.size(); ++n) {
        const double spanned = n == 0 ? lons.back() - lons[0] : 360 - (lons[n] - lons[n - 1]);
        if (spanned < width) west = lons[n], width = spanned;
    }
    const double size = std::max(width, north - south), room = size == 0 ? 3 : std::max(0.12 * size, 0.02);
    const bool isGlobal = size > 150;
    const GeoBox box = isGlobal ? GeoBox()
                                : GeoBox{west - room, std::max(south - room, -90.0), west + width + room,
                                         std::min(north + room, 90.0)};
    constexpr int side = 32;
    GridCoordinates grid = {side, side};
    for (int k = 0; k < side; ++k)
        grid.lon.push_back(std::lerp(box.west, box.east, (k + 0.5) / side)),
            grid.lat.push_back(std::lerp(box.south, box.north, (k + 0.5) / side));
    FieldInfo info = {
        .name = "platforms", .longName = "Stations and tracks", .grid = makeRectilinearGrid(grid).grid};
    if (lacksTracks) info.assumptions.emplace_back("Only the tracks of the newest imports are drawn.");
    return constantField(info, NAN);
}

Overview overviewOf(const std::string& folder) {
    const Library library(folder);
    const int version = library.numberOf(mainBranch);
    const Database database;
    defineViews(database, library, version, "days locations");
    Overview overview;
    for (const auto& [name, number] : library.names()) overview.versionNames.push_back(name);
    for (const std::vector<Cell>& row :
         database
             .table(
                 "SELECT variable, arg_max(units, n), arg_max(platform, n), sum(n) FROM (SELECT variable, "
                 "units, platform, sum(n) AS n FROM days GROUP BY ALL) GROUP BY 1 ORDER BY lower(variable)")
             .rows)
        overview.variables.push_back({std::get<std::string>(row[0]), std::get<std::string>(row[1]),
                                      std::get<std::string>(row[2]), std::get<double>(row[3])});

    std::vector<Batch> batches = library.batchesOf(version), tracked;
    double count = 0;
    std::ranges::reverse(batches);
    for (const Batch& batch : batches) {
        if (!batch.has("positions")) continue;
        overview.lacksTracks = count > 1e8;
        if (!overview.lacksTracks) tracked.push_back(batch), count += batch.measurementCount;
    }
    std::map<std::string, std::vector<Path>> runs;
    addTracks(database, storedTable("positions", tracked, library.folder() + "/data"), runs);
    for (const std::string& name : database.texts("SELECT DISTINCT platform FROM days")) runs[name];
    // Site data often cover a whole network, of which few have measurements here.
    const bool hasOnlySites = runs.empty();
    for (const std::vector<Cell>& row :
         database
             .table("SELECT platform, lon, lat FROM locations WHERE valid_until IS NULL AND abs(lat) <= 90 "
                    "AND abs(lon) <= 360")
             .rows) {
        const auto& name = std::get<std::string>(row[0]);
        if ((hasOnlySites || runs.contains(name)) && runs[name].empty())
            runs[name] = {{{std::get<double>(row[1]), std::get<double>(row[2])}}};
    }
    for (auto& [name, own] : runs) {
        for (Path& run : own) run = continuous(std::move(run));
        overview.platforms.push_back({name, std::move(own)});
    }
    return overview;
}

}  // namespace fluxscope
