// Tables that describe sites.
#include <format>

#include "analysis/import/cells_sql.h"
#include "analysis/import/records.h"
#include "data/core/text.h"
#include "data/table/cells.h"

namespace fluxscope {
namespace {

// BADM gives a date to the year, the month, the day or the minute. An end is the last of those that holds.
constexpr const char* fromBadm = R"(
    WITH dated AS (
        SELECT platform, group_id, suffix(attribute, '_DATE_END') AS is_end, regexp_replace(attribute, '_DATE_(START|END)$', '') AS subject,
               try_strptime(left(value || substr('01010000', length(value) - 3), 12), '%Y%m%d%H%M') + CASE WHEN NOT is_end THEN INTERVAL 0 DAY
                   WHEN length(value) = 4 THEN INTERVAL 1 YEAR WHEN length(value) = 6 THEN INTERVAL 1 MONTH
                   WHEN length(value) = 8 THEN INTERVAL 1 DAY ELSE INTERVAL 0 DAY END AS moment
        FROM said WHERE regexp_matches(attribute, '_DATE_(START|END)$')),
    spans AS (
        SELECT platform, group_id, any_value(subject) AS subject, min(moment) FILTER (NOT is_end) AS since, max(moment) FILTER (is_end) AS until
        FROM dated GROUP BY platform, group_id)
    SELECT platform, attribute, value, since AS valid_from, group_id,
           coalesce(until, (SELECT min(later.since) FROM spans later WHERE later.platform = said.platform
                            AND (later.since > spans.since OR spans.since IS NULL) AND later.subject IN ('LOCATION', 'IGBP', 'UTC_OFFSET')
                            AND (said.attribute = later.subject OR prefix(said.attribute, later.subject || '_')))) AS valid_until
    FROM said LEFT JOIN spans USING (platform, group_id))";

std::string cellNamed(const Layout& layout, const std::string& name) {
    const auto found = std::ranges::find(layout.columns, name,
                                         [](const SheetColumn& column) { return plainName(column.name); });
    return std::format("trim(c{})", found - layout.columns.begin());
}

std::string attributeOf(const SheetColumn& column) {
    if (column.role == "lon") return "LOCATION_LONG";
    if (column.role == "lat") return "LOCATION_LAT";
    return plainName(column.name) == "utc_offset" ? "UTC_OFFSET" : column.name;
}

}  // namespace

Decoded decodeSites(const Sheet& sheet, const Layout& layout, const Database& database) {
    if (!layout.has("platform"))
        throw Error("it has no column of times, and none of sites",
                    "say which has the time, as in --column '" + sheet.headings[0] + "=time'");
    database.run(
        std::format("CREATE TABLE cells AS SELECT *, trim(c{0}) AS platform, row_number() OVER () AS line "
                    "FROM {1} WHERE trim(concat(*COLUMNS(*))) <> ''",
                    layout.find("platform"), cellsSql(sheet, layout, false)));
    if (database.number("SELECT count(*) FROM cells WHERE coalesce(platform, '') = ''") > 0)
        throw Error("a row names no site", "mend or remove it");
    std::vector<std::string> rows;
    if (layout.network == "badm") {
        rows.push_back(std::format("SELECT platform, {} AS attribute, {} AS value, {} AS group_id FROM cells",
                                   cellNamed(layout, "variable"), cellNamed(layout, "datavalue"),
                                   cellNamed(layout, "group_id")));
    } else {
        // Or a column of times that was not recognised would turn measurements into site data.
        if (database.number("SELECT count(*) - count(DISTINCT platform) FROM cells") > 0)
            throw Error("it has several rows for one site, but no column of times",
                        "say which has the time, as in --column 'When=time'");
        for (size_t n = 0; n < layout.columns.size(); ++n) {
            if (!isOneOf(layout.columns[n].role, {"platform", "skip"}))
                rows.push_back(std::format(
                    "SELECT platform, {} AS attribute, trim(c{}) AS value, '' AS group_id FROM cells",
                    sqlText(attributeOf(layout.columns[n])), n));
        }
    }
    if (rows.empty()) throw Error("it says nothing of its sites");
    database.run(std::format(
        R"(CREATE TABLE said AS SELECT * REPLACE (CASE WHEN regexp_full_match(value, '-?\d+,\d+') THEN replace(value, ',', '.') ELSE value END AS value)
                                FROM ({}) WHERE value <> '' AND value <> '-9999')",
        join(rows, " UNION ALL ")));
    return {.tables = {.sites = std::format("FROM ({})", fromBadm)},
            .rowCount = database.number("SELECT count(*) FROM cells")};
}

}  // namespace fluxscope
