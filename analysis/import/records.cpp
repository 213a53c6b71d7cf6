#include "analysis/import/records.h"

#include <format>
#include <regex>

#include "analysis/import/cells_sql.h"
#include "analysis/import/times.h"
#include "data/core/text.h"
#include "data/table/cells.h"
#include "data/time/calendar.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

std::string firstMatch(const std::vector<std::string>& texts, const char* pattern) {
    const std::regex wanted(pattern);
    for (const std::string& text : texts) {
        if (std::smatch found; text.size() < 2000 && std::regex_search(text, found, wanted)) return found[1];
    }
    return "";
}

// FLUXNET's coarser files have carbon by the day or the year, but not their means of day and night.
std::string unitsAtStep(const SheetColumn& column, const std::string& network, double seconds) {
    if (network != "fluxnet" || seconds < secondsPerDay || !nameAndUnits(column.heading).second.empty())
        return column.units;
    const std::string per = seconds > 300 * secondsPerDay ? "yr-1" : "d-1", name = lowerCase(column.name);
    if (column.units == "mm") return "mm " + per;
    const bool isCarbon = column.units == "umol m-2 s-1" && isOneOf(name.substr(0, 3), {"nee", "gpp", "rec"});
    return isCarbon && !contains(name, "_night") && !contains(name, "_day") ? "g C m-2 " + per : column.units;
}

class Decoder {
public:
    Decoder(const Sheet& sheet, Layout layout, const ImportOptions& options, const Database& database)
        : sheet_(sheet), layout_(std::move(layout)), options_(options), database_(database) {}

    Decoded decode(const std::string& fileName) && {
        decideEmptyColumns();
        choosePlatform(fileName);
        times_ = readingOfTimes(sheet_, layout_, options_, database_, cellsSql(sheet_, layout_, false));
        chooseIntervals();
        made_.hasPlaces = layout_.has("lon") || layout_.has("lat");
        const std::string offset = offsetSql();
        try {
            load(offset, true);
        } catch (const Error&) {
            load(offset, false);
        }
        checkTimes();
        checkPlaces();
        describeVariables();
        keepSiteData();
        return std::move(made_);
    }

private:
    std::string option(const std::string& name) const {
        return options_.contains(name) ? options_.at(name) : "";
    }
    void note(const std::string& text) { made_.notes.push_back(text); }
    double count(const std::string& condition) const {
        return database_.number("SELECT count(*) FROM records WHERE " + condition);
    }

    void decideEmptyColumns() {
        std::vector<std::string> looks;
        for (size_t n = 0; n < layout_.columns.size(); ++n) {
            if (layout_.columns[n].isUndecided)
                looks.push_back(std::format(
                    R"(CASE WHEN count_if(regexp_matches(c{0}, '^[-+−\d.,eE ]*\d *$')) < count_if(NOT list_contains({1}, lower(trim(c{0})))) / 2 THEN {0} END)",
                    n, sqlList(std::vector<std::string>(missingWords.begin(), missingWords.end()))));
        }
        if (looks.empty()) return;
        const Table found =
            database_.table(std::format("SELECT {} FROM {}", join(looks), cellsSql(sheet_, layout_, false)));
        for (const Cell& index : found.rows[0]) {
            if (std::get<double>(index) >= 0)
                layout_.columns[static_cast<size_t>(std::get<double>(index))].role = "text";
        }
    }

    void choosePlatform(const std::string& fileName) {
        std::string name = option("platform");
        const int column = name.empty() ? layout_.find("platform") : -1;
        if (name.empty())
            name = firstMatch(sheet_.titles, R"(^\W*(?:Site|Expocode|expocode): *([^,;\t"]*[^,;\t" ]))");
        if (name.empty()) name = firstMatch({fileName}, R"((?:^|_)([A-Z]{2}-[A-Za-z0-9]{3})(?:_|$))");
        if (name.empty() && std::regex_search(fileName, std::regex("^AMF_[A-Z]{2}[A-Za-z0-9]{3}_")))
            name = fileName.substr(4, 2) + "-" + fileName.substr(6, 3);
        made_.isNamedByFile = name.empty() && column < 0;
        if (made_.isNamedByFile)
            note("Its platform is named " + fileName + "; --platform gives another name.");
        platform_ = sqlText(name.empty() ? fileName : name);
        if (column < 0) return;
        const bool isDecimal =
            sheet_.sample[0][column].ends_with(".0") && parseNumber(sheet_.sample[0][column]);
        const std::string cell = std::format(
            R"(CASE WHEN prefix(c{0}, ' ') OR suffix(c{0}, ' ') THEN nullif(trim(c{0}), '') ELSE c{0} END)",
            column);
        platform_ = std::format("coalesce({}, {})",
                                isDecimal ? "regexp_replace(" + cell + R"(, '\.0$', ''))" : cell, platform_);
    }

    // REddyProc's hours mark the ends of intervals and AmeriFlux's level 2 their starts, unless the first
    // says otherwise.
    void chooseIntervals() {
        std::string stamp = option("stamp");
        if (!times_.end.empty() || layout_.has("seconds") || stamp == "instant") return;
        // A spreadsheet makes FLUXNET's months and years into their first days.
        if (times_.unit == "day" && layout_.network == "fluxnet")
            times_.unit = database_.texts(
                std::format("SELECT CASE WHEN count(DISTINCT t) < 2 OR max(day(t)) > 1 THEN 'day' WHEN "
                            "max(month(t)) > 1 THEN 'month' ELSE 'year' END FROM (SELECT {} AS t FROM {})",
                            times_.stamp, cellsSql(sheet_, layout_, false)))[0];
        if (stamp.empty() && layout_.network == "fluxnet") stamp = "start";
        if (!times_.unit.empty()) return void(times_.end = std::format("stamp + INTERVAL 1 {}", times_.unit));
        if (stamp.empty() && layout_.network != "tower") return;
        database_.run(
            std::format("CREATE TABLE stamps AS SELECT DISTINCT {} AS platform, epoch({}) AS at FROM {}",
                        platform_, times_.stamp, cellsSql(sheet_, layout_, false)));
        step_ = database_.number(
            R"(SELECT gap FROM (SELECT "at" - lag("at") OVER (PARTITION BY platform ORDER BY "at") AS gap FROM stamps)
                                    WHERE gap > 0 GROUP BY gap ORDER BY count(*) DESC, gap)");
        if (std::isnan(step_))
            throw Error("it has too few times to tell how long a record lasts", "give --stamp instant");
        if (stamp.empty()) {
            const double first = database_.number(
                R"(SELECT min("at") - epoch(date_trunc('year', to_timestamp(min("at")))) FROM stamps)");
            stamp = first == 0                             ? "start"
                    : first == step_                       ? "end"
                    : std::fmod(first, step_) == step_ / 2 ? "middle"
                    : layout_.has("hhmm")                  ? "start"
                                                           : "end";
            note(std::format(
                "Its times are taken for the {} of intervals of {} minutes; --stamp says otherwise.", stamp,
                numberText(step_ / 60)));
        }
        lead_ = stamp == "end" ? step_ : stamp == "middle" ? step_ / 2 : 0;
    }

    std::string offsetSql() {
        const std::string given = option("utc-offset");
        if (times_.isUtc == "true" && !given.empty() && parseNumber(given) != 0)
            note("It says that its times are UTC, so --utc-offset does not move them.");
        if (!given.empty()) return numberText(*parseNumber(given)) + "::DOUBLE";
        std::string offset = "CASE";
        if (times_.isUtc != "false") offset += " WHEN is_utc THEN 0";
        const Table known = database_.table(
            "SELECT platform, max(try_cast(value AS DOUBLE)) FROM sites WHERE attribute = 'UTC_OFFSET' GROUP "
            "BY ALL HAVING count(DISTINCT value) = 1 AND abs(max(try_cast(value AS DOUBLE))) <= 14");
        for (const std::vector<Cell>& row : known.rows)
            offset += std::format(" WHEN platform = {} THEN {}", sqlText(std::get<std::string>(row[0])),
                                  numberText(std::get<double>(row[1])));
        return offset == "CASE" ? "NULL::DOUBLE" : "(" + offset + " END)::DOUBLE";
    }

    std::string valueOf(const std::string& role) const {
        return layout_.has(role) ? std::format("v{}", layout_.find(role)) : "NULL::DOUBLE";
    }

    // From pressure by UNESCO's formula (Fofonoff and Millard 1983).
    std::string depthSql() const {
        if (!layout_.has("depth") && layout_.has("pressure"))
            return std::format(
                "(((-1.82e-15 * {0} + 2.279e-10) * {0} - 2.2512e-5) * {0} + 9.72659) * {0} / (9.780318 * (1 "
                "+ (5.2788e-3 + 2.36e-5 * {1}) * {1}) + 1.092e-6 * {0})",
                valueOf("pressure"),
                std::format("sin(radians(coalesce({}, 45))) ** 2", valueOf("lat")).insert(0, "(") + ")");
        if (const std::vector<double> place = parseNumbers(option("at"));
            place.size() == 3 && !layout_.has("depth"))
            return numberText(place[2]) + "::DOUBLE";
        const std::string units = layout_.has("depth") ? layout_.columns[layout_.find("depth")].units : "";
        const std::optional<double> factor = units.empty() ? 1 : conversionFactor(units, "m");
        if (!factor)
            throw Error("its depth is in " + units + ", which is no length", "say what it is with --column");
        return valueOf("depth") + " * " + numberText(*factor);
    }

    void load(const std::string& offset, bool isTyped) {
        std::vector<std::string> read, kept, filled = {"NULL"},
                                             spent = {"stamp", "spelled", "is_utc", "stamp_end"};
        std::vector<size_t> odd;
        for (size_t n = 0; n < layout_.columns.size(); ++n) {
            const SheetColumn& column = layout_.columns[n];
            const bool isText = isOneOf(column.role, {"text", "variable", "units"});
            if (!isText && !column.isVariable() &&
                !isOneOf(column.role, {"lon", "lat", "depth", "flag", "seconds"}))
                continue;
            const bool isAsRead = isText || (isTyped && isPlainNumber(sheet_, layout_, n));
            read.push_back(isAsRead ? std::format("c{0} AS n{0}", n) : numberSql(layout_, n));
            if (!isAsRead) odd.push_back(n);
            kept.push_back(std::format(
                "{} AS v{}",
                isText ? std::format("n{}", n) : presentSql(std::format("n{}", n), column, options_), n));
            if (isOneOf(column.role, {"lon", "lat", "depth"})) spent.push_back(std::format("v{}", n));
            if (!isText) filled.push_back(std::format("v{}", n));
        }
        const std::string seconds = layout_.has("seconds") ? "coalesce(" + valueOf("seconds") + ", 0)"
                                    : times_.end.empty()
                                        ? numberText(step_) + "::DOUBLE"
                                        : std::format("(epoch_us(stamp_end) - epoch_us(stamp)) / 1e6 + {}",
                                                      times_.endIsLastDay ? secondsPerDay : 0);
        read.insert(read.end(), {platform_ + " AS platform", times_.stamp + " AS stamp",
                                 times_.spelled + " AS spelled", times_.isUtc + " AS is_utc",
                                 (times_.end.empty() ? "NULL" : times_.end) + " AS stamp_end"});
        kept.insert(kept.end(),
                    {"platform", "stamp", "spelled", "is_utc", "stamp_end", offset + " AS utc_offset"});
        std::string cells =
            std::format("(SELECT {} FROM {})", join(read), cellsSql(sheet_, layout_, isTyped));
        if (!odd.empty()) {
            database_.run("CREATE OR REPLACE TABLE cells AS " + std::exchange(cells, "cells"));
            readOddNumbers(database_, cells, layout_, odd, options_);
        }
        database_.run(std::format(R"(CREATE OR REPLACE TABLE records AS
            SELECT * EXCLUDE ({}), {} AS seconds, {} AS lon, {} AS lat, {} AS depth,
                   local_time(stamp, -{} / 3600 - CASE WHEN is_utc THEN 0 ELSE utc_offset END) AS time,
                   CASE WHEN stamp IS NULL OR NOT stamp BETWEEN '1600-01-01' AND current_date + 3660 THEN
                        CASE WHEN coalesce({}) IS NULL THEN '!' ELSE coalesce(trim(spelled), '') END END AS unread
            FROM (SELECT {} FROM {}))",
                                  join(spent), seconds, valueOf("lon"), valueOf("lat"), depthSql(),
                                  numberText(lead_), join(filled), join(kept), cells));
        database_.run("DROP TABLE IF EXISTS cells");
    }

    void checkTimes() {
        const std::string isMarked = sheet_.folder && !sheet_.network.empty()
                                         ? "unread = ''"
                                         : "lower(unread) IN ('-9999', 'nan', 'na')";
        for (const std::string& cell : database_.texts(
                 "SELECT unread FROM records WHERE unread <> '!' AND NOT " + isMarked + " LIMIT 1"))
            throw Error(cell.empty() ? "a row has values but no time"
                                     : "'" + cell + "' is not a time like those of its first rows",
                        "mend or remove that row");
        if (const double untimed = count(isMarked); untimed > 0)
            note("Left out " + counted(untimed, "row") + " whose time is marked as missing.");
        if (count("unread IS NOT NULL") > 0) database_.run("DELETE FROM records WHERE unread IS NOT NULL");
        for (const std::string& platform :
             database_.texts("SELECT platform FROM records WHERE utc_offset IS NULL LIMIT 1"))
            throw Error("the times of " + platform + " do not say how they stand to UTC",
                        "give --utc-offset, such as -5 for New York's standard time or 0 for UTC, or import "
                        "its site data first",
                        {{"", "utc-offset", {}}});
        for (const std::string& time : database_.texts("SELECT local_time(time, utc_offset) FROM records "
                                                       "WHERE NOT coalesce(seconds >= 0, false) LIMIT 1"))
            throw Error("the record of " + time + " has no end, or ends before it starts",
                        "mend or remove that row");
        made_.rowCount = count("true");
        const std::vector<Cell> ends =
            database_
                .table(
                    "SELECT epoch(min(local_time(first, utc_offset))), epoch(max(local_time(last, "
                    "utc_offset))) FROM "
                    "(SELECT utc_offset, min(time) AS first, max(time) AS last FROM records GROUP BY ALL)")
                .rows[0];
        made_.firstStamp = std::get<double>(ends[0]), made_.lastStamp = std::get<double>(ends[1]);
        if (made_.rowCount == 0) throw Error("none of its rows has a time");
    }

    // AIS has 181 and 91 for a place that is not known.
    void checkPlaces() {
        if (!made_.hasPlaces) return;
        if (count("lon = 181 AND lat = 91") > 0)
            database_.run("UPDATE records SET lon = NULL, lat = NULL WHERE lon = 181 AND lat = 91");
        for (const std::string& place :
             database_.texts("SELECT concat(lon, ', ', lat) FROM records WHERE lat > 90 OR lat < -90 OR lon "
                             "> 360 OR lon < -360 LIMIT 1"))
            throw Error(place + " is not a longitude and a latitude",
                        "give them in decimal degrees, and check that they are not swapped");
        for (const auto& [role, side] : {std::pair("lon", "w(est)?"), {"lat", "s(outh)?"}}) {
            if (layout_.has(role) && std::regex_search(lowerCase(layout_.columns[layout_.find(role)].units),
                                                       std::regex(std::format("(^|°|[^a-z]|deg){}$", side))))
                database_.run(std::format("UPDATE records SET {0} = -{0}", role));
        }
        if (count("lon >= 180 OR lon < -180") > 0)
            database_.run(
                "UPDATE records SET lon = round(lon - 360 * sign(lon), 10) WHERE lon >= 180 OR lon < -180");
        if (const double unplaced = count("lon + lat IS NULL"); unplaced > 0 && layout_.has("lon"))
            note(counted(unplaced, "row") + " came without a place.");
    }

    // NULL where a flag's meaning is not known.
    std::string isGood(const std::string& flag) const {
        std::vector<std::string> good;
        for (const double value :
             options_.contains("good-flags") ? parseNumbers(option("good-flags")) : sheet_.goodFlags)
            good.push_back(numberText(value));
        if (good.empty() && options_.contains("good-flags"))
            throw Error("--good-flags cannot be '" + option("good-flags") + "'", "give numbers, such as 1,2");
        if (good.empty() && isOneOf(layout_.network, {"socat", "mooring"})) good = {"2", "6"};
        const std::string rule =
            !good.empty() ? flag + " IN (" + join(good) + ")"
            : layout_.network == "fluxnet"
                ? std::format("CASE WHEN seconds < 86400 THEN {0} <= 1 ELSE {0} >= 0.8 END", flag)
                : "NULL::BOOLEAN";
        return std::format("({} IS NULL OR {})", flag, rule);
    }

    Measured measuredIn(size_t index, double seconds) const {
        const SheetColumn& column = layout_.columns[index];
        std::vector<std::string> flags, conditions = {"true"};
        for (size_t n = 0; n < layout_.columns.size(); ++n) {
            const std::vector<size_t>& of = layout_.columns[n].flagOf;
            if (layout_.columns[n].role != "flag" || (!of.empty() && std::ranges::count(of, index) == 0))
                continue;
            flags.insert(of.empty() ? flags.end() : flags.begin(), std::format("v{}", n));
            conditions.push_back(isGood(std::format("v{}", n)));
        }
        const bool isLong = layout_.has("variable") && plainName(column.name) == "value";
        return {isLong ? Label{"coalesce(nullif(trim(" + valueOf("variable") + "), ''), 'value')", true}
                       : Label{column.name},
                isLong && layout_.has("units") ? Label{"trim(" + valueOf("units") + ")", true}
                                               : Label{unitsAtStep(column, layout_.network, seconds)},
                std::format("v{}", index), flags.empty() ? "NULL" : flags[0], join(conditions, " AND ")};
    }

    void describeVariables() {
        std::vector<std::string> counts = {layout_.network == "fluxnet" ? "median(seconds)" : "0"};
        for (size_t n = 0; n < layout_.columns.size(); ++n)
            counts.push_back(layout_.columns[n].isVariable() ? std::format("count(v{})", n) : "0");
        const std::vector<Cell> found = database_.table("SELECT " + join(counts) + " FROM records").rows[0];
        for (size_t n = 0; n < layout_.columns.size(); ++n) {
            const SheetColumn& column = layout_.columns[n];
            if (std::get<double>(found[n + 1]) == 0) continue;
            made_.tables.measurementCount += std::get<double>(found[n + 1]);
            made_.headings.push_back({column.name, column.heading, column.quantity, column.position});
            made_.tables.series.push_back(measuredIn(n, std::get<double>(found[0])));
        }
        if (made_.tables.series.empty() && !made_.hasPlaces) throw Error("it has no column with a value");
        if (layout_.has("flag") && contains(isGood("flag"), "NULL::BOOLEAN"))
            note("It does not say which of its flags are good; --good-flags does.");
        made_.tables.records = "records";
        made_.tables.measurementCount = std::max(made_.tables.measurementCount, made_.rowCount);
    }

    // Text that hardly changes for a platform, such as a vessel's name, describes it.
    void keepSiteData() {
        database_.run("CREATE TABLE site_rows AS FROM " + storedTable("sites", {}, ""));
        database_.run("CREATE VIEW platforms AS SELECT DISTINCT platform FROM records");
        std::vector<std::string> lost;
        for (size_t n = 0; n < layout_.columns.size(); ++n) {
            if (layout_.columns[n].role != "text") continue;
            database_.run(
                std::format("CREATE OR REPLACE TABLE said AS SELECT platform, v{0} AS value, min(time) AS "
                            "since FROM records WHERE v{0} IS NOT NULL GROUP BY ALL",
                            n));
            if (database_.number("SELECT count(*) > 2 * count(DISTINCT platform) FROM said") > 0)
                lost.push_back(layout_.columns[n].name);
            else
                database_.run(
                    std::format("INSERT INTO site_rows SELECT platform, {}, trim(value), CASE WHEN "
                                "row_number() OVER own > 1 THEN since END, lead(since) OVER own, '' FROM "
                                "said WINDOW own AS (PARTITION BY platform ORDER BY since, value)",
                                sqlText(layout_.columns[n].name)));
            database_.run(std::format("ALTER TABLE records DROP v{}", n));
        }
        if (!lost.empty()) note("Left out text that changes from row to row: " + join(lost) + ".");
        const std::vector<std::string> place = split(option("at"), ",");
        const std::map<std::string, std::string> stated = {
            {"UTC_OFFSET", option("utc-offset")},
            {"LOCATION_LONG",
             place.empty() ? firstMatch(sheet_.titles, R"(Longitude: *(-?\d+\.\d+))") : place[0]},
            {"LOCATION_LAT",
             place.empty() ? firstMatch(sheet_.titles, R"(Latitude: *(-?\d+\.\d+))") : place[1]}};
        for (const auto& [attribute, value] : stated) {
            if (!value.empty() && !made_.hasPlaces)
                database_.run(
                    std::format("INSERT INTO site_rows SELECT platform, '{}', {}, NULL, NULL, '' FROM "
                                "platforms",
                                attribute, sqlText(value)));
        }
        made_.tables.sites = "FROM site_rows";
    }

    const Sheet& sheet_;
    Layout layout_;
    const ImportOptions& options_;
    const Database& database_;
    std::string platform_;
    TimeReading times_;
    double step_ = 0;  // of records that do not say when they end
    double lead_ = 0;  // from the start of a record to its stamp
    Decoded made_;
};

}  // namespace

Decoded decodeRecords(const Sheet& sheet, Layout layout, const ImportOptions& options,
                      const std::string& fileName, const Database& database) {
    return Decoder(sheet, std::move(layout), options, database).decode(fileName);
}

}  // namespace fluxscope
