#include "analysis/library/staging.h"

#include <cmath>
#include <format>
#include <set>

#include "analysis/library/slice_files.h"
#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/time/time_axis.h"

namespace fluxscope {
namespace {

// The records of one day in UTC.
struct Day {
    int number = 0;
    double count = 0;
    double firstRow = 0;
    double lastRow = 0;
};

struct Survey {
    std::vector<Day> days;
    Interval times = {INFINITY, -INFINITY};
    bool moves = false;
};

Survey surveyOf(const Database& database, const std::string& table) {
    Survey survey;
    std::set<double> lon, lat;
    database.stream(
        "SELECT epoch(day) / 86400, n, first, last, epoch(since), epoch(until), west, east, south, north "
        "FROM (SELECT time::DATE AS day, count(*) AS n, "
        "min(rowid) AS first, max(rowid) AS last, min(time) AS since, max(time) AS until, min(lon) AS west, "
        "max(lon) AS east, min(lat) AS south, max(lat) AS north FROM " +
            table + " GROUP BY ALL) ORDER BY day",
        [&](const Rows& rows) {
            for (size_t row = 0; row < rows.size(); ++row) {
                const auto cell = [&](int column) { return rows.number(column, row); };
                survey.days.push_back({static_cast<int>(cell(0)), cell(1), cell(2), cell(3)});
                survey.times = {std::min(survey.times.begin, cell(4)), cell(5)};
                if (!std::isnan(cell(6) + cell(8)))
                    lon.insert({cell(6), cell(7)}), lat.insert({cell(8), cell(9)});
            }
        });
    survey.moves = lon.size() > 1 || lat.size() > 1;
    return survey;
}

// The shortest periods that make files of a fair size.
std::vector<Period> periodsOf(const Survey& survey, double rowCount) {
    const auto nameOf = [](const Day& day, size_t letters) {
        return isoTime(Calendar::ProlepticGregorian, day.number * secondsPerDay).substr(0, letters);
    };
    for (const size_t letters : {10, 7, 4}) {
        std::vector<Period> periods;
        const double most = rowCount / (survey.moves ? 2e4 : 4e5);
        for (auto day = survey.days.begin(); day != survey.days.end() && periods.size() <= most; ++day) {
            if (periods.empty() || periods.back().name != nameOf(*day, letters))
                periods.push_back({nameOf(*day, letters), day->number});
        }
        if (periods.size() <= most) return periods;
    }
    return {
        {nameOf(survey.days.front(), 4) + "_" + nameOf(survey.days.back(), 4), survey.days.front().number}};
}

// Runs of days, which end with a period where they can. A day that has too many rows is split.
std::vector<SliceOrder> slicesOf(const SliceOrder& all, std::span<const Day> days) {
    const double usualRows = std::max(4e6 / (all.series.size() + 6), 1e4);
    std::vector<SliceOrder> slices;
    for (size_t first = 0, end = 0; first < days.size(); first = end) {
        Day run = days[first];
        for (end = first + 1; end < days.size(); ++end) {
            const bool startsPeriod =
                std::ranges::binary_search(all.periods, days[end].number, {}, &Period::firstDay);
            if (run.count + days[end].count > (startsPeriod ? 0.5 : 1.5) * usualRows) break;
            run = {run.number, run.count + days[end].count, std::min(run.firstRow, days[end].firstRow),
                   std::max(run.lastRow, days[end].lastRow)};
        }
        const int parts = std::max(static_cast<int>(std::round(run.count / usualRows)), 1);
        for (int part = 0; part < parts; ++part) {
            const auto rowAt = [&](int n) {
                return std::llround(std::lerp(run.firstRow, run.lastRow + 1, 1.0 * n / parts));
            };
            SliceOrder& slice = slices.emplace_back(all);
            slice.firstDay = run.number, slice.lastDay = days[end - 1].number,
            slice.number = std::ssize(slices) - 1;
            slice.mostRows = static_cast<size_t>(std::ceil(run.count / parts)) + 1;
            slice.from +=
                std::format(" WHERE time >= {} AND time < {} AND rowid >= {} AND rowid < {}",
                            sqlTime(slice.firstDay * secondsPerDay),
                            sqlTime((slice.lastDay + 1) * secondsPerDay), rowAt(part), rowAt(part + 1));
        }
    }
    return slices;
}

// Returns the times of the table, which `all` names.
Interval writeSlices(Batch& batch, SliceOrder all, double measurementCount, const Database& database) {
    const Survey survey = surveyOf(database, all.from);
    if (survey.days.empty()) return survey.times;
    const std::vector<Period> periods = periodsOf(survey, measurementCount);
    all.periods = periods;
    all.moves = survey.moves;
    const std::vector<SliceOrder> slices = slicesOf(all, survey.days);
    std::vector<decltype(batch.files)> files(slices.size());
    parallelEach(slices.size(), [&](int n) { files[n] = writeSlice(slices[n], database); });
    for (const auto& each : files) {
        for (const auto& [table, own] : each) std::ranges::copy(own, std::back_inserter(batch.files[table]));
    }
    return survey.times;
}

void writeQuery(Batch& batch, const std::string& table, const std::string& file, const std::string& query,
                const Database& database, const std::string& folder) {
    if (std::isnan(database.number("SELECT 1 FROM (" + query + ")"))) return;
    database.run(
        std::format("COPY (SELECT {} FROM ({}) ORDER BY ALL) TO {} (FORMAT parquet, COMPRESSION zstd, "
                    "USE_TMP_FILE false)",
                    columnsOfTable(table), query, sqlText(folder + "/" + file)));
    batch.files[table].push_back(file);
}

void mergeEdges(Batch& batch, const Database& database, const LibraryWriter& library) {
    if (!batch.has("edges")) return;
    writeQuery(batch, "days", "days/edges.parquet",
               "SELECT platform, day, variable, units, step, good, sum(n) AS n, sum(total ORDER BY total) AS "
               "total, min(minimum) AS minimum, max(maximum) AS maximum FROM " +
                   storedTable("edges", {&batch, 1}, library.staging()) + " GROUP BY ALL",
               database, library.stagingOf(batch));
    batch.files.erase("edges");
    std::filesystem::remove_all(library.stagingOf(batch) + "/edges");
}

}  // namespace

void stage(Batch& batch, const BatchTables& tables, const Database& database, const LibraryWriter& library) {
    batch.id = randomName();
    batch.files.clear();
    const std::string folder = library.stagingOf(batch);
    std::filesystem::create_directory(folder);
    if (!tables.sites.empty()) writeQuery(batch, "sites", "sites.parquet", tables.sites, database, folder);
    if (tables.records.empty()) return;
    Interval times = writeSlices(batch,
                                 {.from = tables.records,
                                  .series = tables.series,
                                  .hasPositions = batch.hasPlaces && tables.positions.empty(),
                                  .folder = folder},
                                 tables.measurementCount, database);
    if (!tables.positions.empty()) {
        database.run("CREATE OR REPLACE TABLE places AS " + tables.positions);
        const Interval own = writeSlices(batch, {.from = "places", .hasPositions = true, .folder = folder},
                                         tables.measurementCount, database);
        times = {std::min(times.begin, own.begin), std::max(times.end, own.end)};
    }
    mergeEdges(batch, database, library);
    batch.measurementCount = database.number("SELECT coalesce(sum(n), 0) FROM " +
                                             storedTable("days", {&batch, 1}, library.staging()));
    std::tie(batch.first, batch.last) =
        times.begin <= times.end ? std::pair(times.begin, times.end) : std::pair(0.0, 0.0);
}

Batch stageChanged(Batch batch, const QueryChange& measurements, const QueryChange& positions,
                   const Database& database, const LibraryWriter& library) {
    const auto own = [&](const std::string& table) {
        return storedTable(table, {&batch, 1}, library.folder() + "/data");
    };
    database.run("CREATE OR REPLACE TABLE changed AS " + measurements(own("measurements")));
    const BatchTables tables = {.records = "changed",
                                .measurementCount = batch.measurementCount,
                                .series = {{{"variable", true}, {"units", true}, "value", "quality", "good"}},
                                .positions = positions(own("positions")),
                                .sites = "FROM " + own("sites")};
    stage(batch, tables, database, library);
    return batch;
}

}  // namespace fluxscope
