#include "analysis/library/staging.h"

#include <format>
#include <mutex>

#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/device/parallel.h"

namespace fluxscope {
namespace {

struct Period {
    std::string name;
    std::string filter;
};

// The shortest periods that make files of a fair size. A station's rows are in order of time, so a query
// skips within its files; a track's are in order of place, so only its files tell times apart.
std::vector<Period> periodsOf(const Database& database, const std::string& table, double rowCount,
                              bool moves) {
    const double leastRows = moves ? 2e4 : 4e5;
    database.run("CREATE OR REPLACE TABLE dates AS SELECT DISTINCT time::DATE AS day FROM " + table);
    for (const auto& [unit, format] : {std::pair("day", "%Y-%m-%d"), {"month", "%Y-%m"}, {"year", "%Y"}}) {
        const Table starts = database.table(std::format(
            "SELECT DISTINCT strftime(day, '{1}'), date_trunc('{0}', day)::TIMESTAMP FROM dates ORDER BY 2",
            unit, format));
        if (rowCount < leastRows * starts.rows.size()) continue;
        std::vector<Period> periods;
        periods.reserve(starts.rows.size());
        for (const std::vector<Cell>& row : starts.rows)
            periods.push_back(
                {std::get<std::string>(row[0]),
                 std::format("time >= TIMESTAMP '{1}' AND time < TIMESTAMP '{1}' + INTERVAL 1 {0}", unit,
                             std::get<std::string>(row[1]))});
        return periods;
    }
    return {{database.texts("SELECT format('{}_{}', year(min(day)), year(max(day))) FROM dates")[0], "true"}};
}

class Stager {
public:
    Stager(Batch& batch, const Database& database, const LibraryWriter& library)
        : batch_(batch), database_(database), library_(library) {}

    void write(const std::string& table, const std::string& query, const std::string& period = {},
               size_t number = 0) {
        const std::string file = period.empty()
                                     ? table + ".parquet"
                                     : std::format("{}/period={}/{:03}.parquet", table, period, number);
        const std::filesystem::path path = library_.stagingOf(batch_) + "/" + file;
        create_directories(path.parent_path());
        database_.run(
            std::format("COPY (SELECT {} FROM ({})) TO {} (FORMAT parquet, COMPRESSION zstd, "
                        "COMPRESSION_LEVEL -1, DICTIONARY_SIZE_LIMIT 4096, "
                        "WRITE_BLOOM_FILTER false, USE_TMP_FILE false)",
                        columnsOfTable(table), query, sqlText(path)));
        if (database_.number(
                std::format("SELECT count(*) FROM read_parquet({})", sqlText(withoutPatterns(path)))) == 0)
            return void(std::filesystem::remove(path));
        const std::scoped_lock lock(mutex_);
        std::vector<std::string>& files = batch_.files[table];
        files.insert(std::ranges::upper_bound(files, file), file);
    }

    // Sorted by place, for each period.
    void inPeriods(const std::string& table, double rowCount,
                   const std::function<void(const std::string& sorted, const std::string& period)>& take) {
        const bool moves =
            batch_.hasPlaces &&
            database_.number("SELECT min(lon) < max(lon) OR min(lat) < max(lat) FROM " + table) > 0;
        const std::vector<Period> periods = periodsOf(database_, table, rowCount, moves);
        const bool isInOrder =
            !moves &&
            database_.number(std::format("SELECT min(platform) = max(platform) FROM {}", table)) > 0 &&
            database_.number(std::format(
                "SELECT count(*) FROM (SELECT time < lag(time) OVER () AS falls FROM {}) WHERE falls",
                table)) == 0;
        parallelEach(periods.size(), [&](int n) {
            const std::string sorted = std::format("period{}", n);
            database_.run(std::format(
                "CREATE TABLE {} AS FROM {} WHERE {} {}", sorted, table, periods[n].filter,
                moves       ? "ORDER BY (place_key(lon, lat) << 31) + (epoch_ms(time) // 1000 & 2147483647)"
                : isInOrder ? ""
                            : "ORDER BY platform, time"));
            take(sorted, periods[n].name);
            database_.run("DROP TABLE " + sorted);
        });
    }

    std::string staged(const std::string& table) const {
        return storedTable(table, {&batch_, 1}, library_.staging());
    }

private:
    Batch& batch_;
    const Database& database_;
    const LibraryWriter& library_;
    std::mutex mutex_;
};

}  // namespace

void stage(Batch& batch, const BatchTables& tables, const Database& database, const LibraryWriter& library) {
    batch.id = randomName();
    batch.files.clear();
    std::filesystem::create_directory(library.stagingOf(batch));
    Stager stager(batch, database, library);
    if (!tables.sites.empty()) stager.write("sites", tables.sites + " ORDER BY ALL");
    if (tables.records.empty()) return;
    stager.inPeriods(
        tables.records, tables.measurementCount, [&](const std::string& sorted, const std::string& period) {
            // DuckDB writes one query on all cores, but a union on one, and in much memory if it is long.
            const std::vector<std::string> all =
                tables.measurements ? tables.measurements(sorted) : std::vector<std::string>();
            const size_t together = database.number("SELECT count(*) FROM " + sorted) > 2e5 ? 1 : 40;
            for (size_t first = 0; first < all.size(); first += together)
                stager.write("measurements",
                             "(" +
                                 join(std::span(all).subspan(first, std::min(together, all.size() - first)),
                                      ") UNION ALL (") +
                                 ")",
                             period, first);
            if (batch.hasPlaces && tables.positions.empty())
                stager.write("positions", "FROM " + sorted + " WHERE lon + lat IS NOT NULL", period);
        });
    if (!tables.positions.empty()) {
        database.run("CREATE OR REPLACE TABLE places AS " + tables.positions);
        stager.inPeriods("places", tables.measurementCount,
                         [&](const std::string& sorted, const std::string& period) {
                             stager.write("positions", "FROM " + sorted, period);
                         });
    }
    stager.write("days", std::format(R"(
        SELECT platform, local_time(time, utc_offset)::DATE AS day, variable, units, step_of(seconds) AS step, good, count(*) AS n,
               sum(value) AS total, min(value) AS minimum, max(value) AS maximum
        FROM {} GROUP BY ALL ORDER BY variable, platform, day)",
                                     stager.staged("measurements")));
    batch.measurementCount = database.number("SELECT coalesce(sum(n), 0) FROM " + stager.staged("days"));
    const std::string times =
        std::format("(SELECT time FROM {} UNION ALL SELECT time FROM {})", tables.records,
                    tables.positions.empty() ? tables.records : "places");
    batch.first = database.number("SELECT coalesce(epoch(min(time)), 0) FROM " + times);
    batch.last = database.number("SELECT coalesce(epoch(max(time)), 0) FROM " + times);
}

Batch stageChanged(Batch batch, const QueryChange& measurements, const QueryChange& positions,
                   const Database& database, const LibraryWriter& library) {
    const auto own = [&](const std::string& table) {
        return storedTable(table, {&batch, 1}, library.folder() + "/data");
    };
    database.run("CREATE OR REPLACE TABLE changed AS " + measurements(own("measurements")));
    const BatchTables tables = {.records = "changed",
                                .measurementCount = batch.measurementCount,
                                .measurements =
                                    [](const std::string& sorted) {
                                        return std::vector{"FROM " + sorted + " ORDER BY variable, rowid"};
                                    },
                                .positions = positions(own("positions")),
                                .sites = "FROM " + own("sites")};
    stage(batch, tables, database, library);
    return batch;
}

}  // namespace fluxscope
