#include "data/library/views.h"

#include <format>

#include "data/core/text.h"

namespace fluxscope {
namespace {

const std::map<std::string, std::string> schemas = {
    {"measurements",
     "platform VARCHAR, time TIMESTAMP, lon DOUBLE, lat DOUBLE, depth DOUBLE, variable VARCHAR, value "
     "DOUBLE, "
     "units VARCHAR, quality DOUBLE, good BOOLEAN, seconds DOUBLE, utc_offset DOUBLE"},
    {"positions", "platform VARCHAR, time TIMESTAMP, lon DOUBLE, lat DOUBLE"},
    {"days",
     "platform VARCHAR, day DATE, variable VARCHAR, units VARCHAR, step DOUBLE, good BOOLEAN, n BIGINT, "
     "total DOUBLE, minimum DOUBLE, maximum DOUBLE"},
    {"sites",
     "platform VARCHAR, attribute VARCHAR, value VARCHAR, valid_from TIMESTAMP, valid_until TIMESTAMP, "
     "group_id VARCHAR"}};

std::string measurementsOf(const std::vector<Batch>& batches, const std::string& data) {
    std::vector<Batch> placed, others;
    const bool hasSites = std::ranges::any_of(batches, [](const Batch& batch) { return batch.has("sites"); });
    for (const Batch& batch : batches) (batch.hasPlaces || !hasSites ? placed : others).push_back(batch);
    if (std::ranges::none_of(others, [](const Batch& batch) { return batch.has("measurements"); }))
        return "FROM " + storedTable("measurements", placed, data);
    // Apart, so that a filter by place reaches the files that have places.
    return std::format(R"(FROM {} UNION ALL
        SELECT m.* REPLACE (l.lon AS lon, l.lat AS lat) FROM {} m LEFT JOIN locations l ON m.platform = l.platform
            AND m.time >= coalesce(l.valid_from, '-infinity') AND m.time < coalesce(l.valid_until, 'infinity'))",
                       storedTable("measurements", placed, data), storedTable("measurements", others, data));
}

// Of the batches that give an attribute of a platform, the newest counts.
std::string sitesOf(const std::vector<Batch>& batches, const std::string& data) {
    const std::string table = storedTable("sites", batches, data);
    return table.starts_with('(')
               ? "FROM " + table
               : "FROM " + table +
                     " QUALIFY file_index = max(file_index) OVER (PARTITION BY platform, attribute)";
}

// Each holds until the next, and the first also before its own date.
constexpr const char* locations = R"(
    SELECT platform, lon, lat, CASE WHEN row_number() OVER site > 1 THEN since END AS valid_from, lead(since) OVER site AS valid_until
    FROM (SELECT platform, try_cast(x.value AS DOUBLE) AS lon, try_cast(y.value AS DOUBLE) AS lat,
                 coalesce(x.valid_from, '-infinity') AS since
          FROM sites x JOIN sites y USING (platform, group_id) WHERE x.attribute = 'LOCATION_LONG' AND y.attribute = 'LOCATION_LAT'
          QUALIFY row_number() OVER (PARTITION BY platform, since ORDER BY group_id) = 1)
    WINDOW site AS (PARTITION BY platform ORDER BY since))";

std::string variablesOf(const std::vector<Batch>& batches) {
    std::array<std::vector<std::string>, 5> columns;
    for (const Batch& batch : batches) {
        for (const auto& [variable, heading, quantity, position] : batch.headings) {
            for (size_t n = 0;
                 const std::string& cell : {variable, heading, quantity, position, batch.origin.key})
                columns.at(n++).push_back(cell);
        }
    }
    std::vector<std::string> lists;
    for (const char* name : {"variable", "heading", "quantity", "\"position\"", "source"})
        lists.push_back(
            std::format("nullif(unnest({}::VARCHAR[]), '') AS {}", sqlList(columns.at(lists.size())), name));
    return "SELECT " + join(lists);
}

}  // namespace

std::string columnsOfTable(const std::string& table) {
    std::vector<std::string> columns;
    for (const std::string& column : split(schemas.at(table), ","))
        columns.push_back(std::format("\"{0}\"::{1} AS \"{0}\"", split(column)[0], split(column)[1]));
    return join(columns);
}

std::vector<parquet::Column> parquetColumnsOf(const std::string& table) {
    using enum parquet::Type;
    static const std::map<std::string, parquet::Type> types = {{"BOOLEAN", Boolean}, {"DATE", Date},
                                                               {"BIGINT", Integer},  {"TIMESTAMP", Timestamp},
                                                               {"DOUBLE", Double},   {"VARCHAR", Text}};
    std::vector<parquet::Column> columns;
    for (const std::string& column : split(schemas.at(table), ","))
        columns.push_back({split(column)[0], types.at(split(column)[1])});
    return columns;
}

std::string storedTable(const std::string& table, std::span<const Batch> batches, const std::string& within) {
    std::vector<std::string> paths;
    for (const Batch& batch : batches) {
        for (const std::string& file : batch.has(table) ? batch.files.at(table) : std::vector<std::string>())
            paths.push_back(withoutPatterns(std::format("{}/{}/{}", within, batch.id, file)));
    }
    if (!paths.empty()) return std::format("read_parquet({}, hive_partitioning = false)", sqlList(paths));
    std::vector<std::string> nothing;
    for (const std::string& column : split(schemas.at(table), ","))
        nothing.push_back(std::format("NULL::{1} AS \"{0}\"", split(column)[0], split(column)[1]));
    return "(SELECT " + join(nothing) + " WHERE false)";
}

void defineMacros(const Database& database) {
    for (const char* macro :
         {"local_time(moment, hours) AS make_timestamp(epoch_us(moment) + (hours * 3.6e9)::BIGINT)",
          // Months and years differ in length, and a year's last week is longer.
          "step_of(seconds) AS CASE WHEN seconds <= 86400 THEN seconds WHEN seconds BETWEEN 604800 AND "
          "777600 THEN 604800 "
          "WHEN seconds BETWEEN 2419200 AND 2678400 THEN 2629800 WHEN seconds BETWEEN 31536000 AND 31622400 "
          "THEN 31557600 ELSE seconds END",
          "step_name(step) AS CASE step WHEN 0 THEN 'instant' WHEN 3600 THEN 'hour' WHEN 86400 THEN 'day' "
          "WHEN 604800 THEN 'week' "
          "WHEN 2629800 THEN 'month' WHEN 31557600 THEN 'year' ELSE format('{:g} min', step / 60) END"})
        database.run(std::string("CREATE MACRO ") + macro);
}

void defineViews(const Database& database, const Library& library, int version, const std::string& query) {
    const std::vector<Batch> batches = library.batchesOf(version);
    const std::string data = library.folder() + "/data", wanted = lowerCase(query);
    const auto define = [&](const std::string& name, const std::function<std::string()>& definition,
                            const std::string& users = {}) {
        if (query.empty() || std::ranges::any_of(split(name + " " + users), [&](const std::string& user) {
                return contains(wanted, user);
            }))
            database.run(std::format("CREATE OR REPLACE VIEW {} AS {}", name, definition()));
    };
    define("sites", [&] { return sitesOf(batches, data); }, "locations measurements");
    define("locations", [] { return locations; }, "measurements");
    define("measurements", [&] { return measurementsOf(batches, data); });
    define("variables", [&] { return variablesOf(batches); });
    for (const char* table : {"positions", "days"})
        define(table, [&] { return "FROM " + storedTable(table, batches, data); });
}

}  // namespace fluxscope
