// Points, lines or polygons with the polygons that they meet.
#include <oneapi/tbb/parallel_sort.h>

#include <format>
#include <fstream>

#include "analysis/join/spatial_join.h"
#include "analysis/library/export.h"
#include "analysis/library/inquiry.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/spread.h"
#include "data/core/atomic_file.h"
#include "data/core/memory.h"
#include "data/core/text.h"
#include "data/source/paths.h"
#include "data/ssh/wire.h"
#include "data/table/text_table.h"

namespace fluxscope {
namespace {

using Pair = SpatialJoin::Pair;

// The left side. Only a library's points have platforms and times.
struct Left {
    std::vector<LonLat> points;
    std::vector<Outline> shapes;
    std::vector<std::string> platforms;
    std::vector<uint32_t> platformOf;
    std::vector<double> seconds;
};

void readPoints(const Database& database, const std::string& query, Left& left) {
    const double count = database.number("SELECT count(*) FROM (" + query + ")");
    if (count * 60 > memoryBudget())
        throw Error(counted(count, "point") + " are too many to join at once",
                    "choose some with --time or --platform");
    left.points.reserve(static_cast<size_t>(count));
    const bool hasPlatforms = database.columnsOf(query).size() > 2;
    database.stream(query, [&](const Rows& rows) {
        for (size_t row = 0; row < rows.size(); ++row) {
            left.points.push_back({rows.number(0, row), rows.number(1, row)});
            if (!hasPlatforms) continue;
            if (left.platforms.empty() || left.platforms.back() != rows.text(2, row))
                left.platforms.emplace_back(rows.text(2, row));
            left.platformOf.push_back(left.platforms.size() - 1);
            left.seconds.push_back(rows.number(3, row));
        }
    });
}

Left readLeft(const std::string& path, const Arguments& arguments) {
    Left left;
    if (!isLibrary(path) && (arguments.has("time") || arguments.has("platform") || arguments.has("version")))
        throw Error("--time, --platform and --version are for a library", "leave them out");
    if (isLibrary(path)) {
        const Inquiry inquiry(path, arguments, "positions days sites");
        readPoints(
            inquiry.database,
            std::format(
                "SELECT lon, lat, platform, epoch(time) FROM positions WHERE {} AND {} ORDER BY 3, 4, 1, 2",
                inquiry.named(), inquiry.dated("time")),
            left);
    } else if (lowerCase(path).ends_with(".parquet")) {
        const Database database;
        const std::string table = "read_parquet(" + sqlText(withoutPatterns(absolutePath(path))) + ")";
        const std::vector<std::string> columns = database.columnsOf("FROM " + table);
        const auto named = [&](const TextTable::Names& names) {
            const auto found = std::ranges::find_first_of(columns, names, {}, lowerCase);
            if (found == columns.end())
                throw Error(path + " has no column " + names[0], "its columns are " + join(columns));
            return sqlName(*found) + "::DOUBLE";
        };
        readPoints(database,
                   std::format("SELECT {}, {} FROM {}", named(TextTable::longitude),
                               named(TextTable::latitude), table),
                   left);
    } else if (isTextTable(path)) {
        const TextTable table(path, TextTable::latitude);
        std::ranges::transform(table.numbers(TextTable::longitude), table.numbers(TextTable::latitude),
                               std::back_inserter(left.points),
                               [](double lon, double lat) { return LonLat{lon, lat}; });
    } else {
        left.shapes = readOutlines(path);
    }
    return left;
}

class Joining {
public:
    Joining(const std::string& path, const Arguments& arguments)
        : arguments_(arguments),
          right_(readOutlines(arguments.text("with"))),
          left_(readLeft(path, arguments)),
          join_(std::move(left_.points), left_.shapes, right_) {
        if (std::ranges::none_of(right_, &Outline::hasArea))
            throw Error(arguments.text("with") + " has no polygon",
                        "give points and lines first, and polygons as --with");
    }

    int partCount() const { return std::clamp(join_.partitionCount(), 1, 256); }

    Message run(int part, const Progress& progress) const {
        std::vector<Pair> pairs;
        for (int partition = part; partition < join_.partitionCount(); partition += partCount()) {
            progress.throwIfCancelled();
            std::ranges::copy(join_.pairsIn(partition), std::back_inserter(pairs));
        }
        return binaryOf(std::as_bytes(std::span(pairs)));
    }

    Result merge(std::span<const Message> parts) const {
        std::vector<Pair> pairs;
        for (const Message& part : parts)
            std::ranges::copy(sumsFrom<Pair>(bytesIn(part)), std::back_inserter(pairs));
        if (arguments_.text("table") == "counts") return delivered(countsOf(pairs));
        tbb::parallel_sort(pairs);
        const bool isOfLibrary = !left_.platforms.empty();
        Table table = {isOfLibrary            ? std::vector<std::string>{"platform", "time", "lon", "lat"}
                       : left_.shapes.empty() ? std::vector<std::string>{"row", "lon", "lat"}
                                              : std::vector<std::string>{"feature", "feature_name"}};
        table.columns.insert(table.columns.end(), {"polygon", "name"});
        if (arguments_.has("output"))
            return written(table, pairs.size(), [&](size_t n) { return rowOf(pairs[n]); });
        if (pairs.size() > 1'000'000)
            throw Error("there are " + counted(pairs.size(), "pair"),
                        "write them with -o FILE, or give --table counts");
        for (const Pair pair : pairs) table.rows.push_back(rowOf(pair));
        return {table};
    }

private:
    std::vector<Cell> rowOf(Pair pair) const {
        const auto [own, other] = pair;
        if (!left_.shapes.empty())
            return {own + 1.0, left_.shapes[own].name, other + 1.0, right_[other].name};
        const auto [lon, lat] = join_.point(own);
        if (left_.platforms.empty()) return {own + 1.0, lon, lat, other + 1.0, right_[other].name};
        return {left_.platforms[left_.platformOf[own]],
                isoTime(Calendar::Standard, left_.seconds[own]),
                lon,
                lat,
                other + 1.0,
                right_[other].name};
    }

    Table countsOf(std::vector<Pair>& pairs) const {
        Table table = {{"polygon", "name", "count"}};
        for (const Outline& polygon : right_)
            table.rows.push_back({table.rows.size() + 1.0, polygon.name, 0.0});
        for (const auto [own, other] : pairs) ++std::get<double>(table.rows[other][2]);
        if (left_.platforms.empty()) return table;
        table.columns.emplace_back("platforms");
        for (std::vector<Cell>& row : table.rows) row.emplace_back(0.0);
        for (Pair& pair : pairs) pair[0] = left_.platformOf[pair[0]];
        tbb::parallel_sort(pairs);
        for (const auto [platform, other] : std::span(pairs.begin(), std::unique(pairs.begin(), pairs.end())))
            ++std::get<double>(table.rows[other][3]);
        return table;
    }

    Result delivered(const Table& table) const {
        if (arguments_.has("output"))
            return written({table.columns}, table.rows.size(), [&](size_t n) { return table.rows[n]; });
        return {.table = table,
                .plot = {table.rows.size() <= 60 ? Plot::Kind::Bars : Plot::Kind::None, "name", {"count"}}};
    }

    // By way of a file that DuckDB reads, which knows every format.
    Result written(const Table& heading, size_t count,
                   const std::function<std::vector<Cell>(size_t)>& rowAt) const {
        const TemporaryFolder folder(std::filesystem::absolute(arguments_.text("output")).parent_path());
        std::ofstream out(folder / "rows.csv");
        std::vector<std::string> types;
        types.reserve(heading.columns.size());
        for (const std::string& name : heading.columns)
            types.push_back(std::format("{}: '{}'", sqlText(name),
                                        name == "time"                                 ? "TIMESTAMP"
                                        : isOneOf(name, {"lon", "lat"})                ? "DOUBLE"
                                        : contains(name, "name") || name == "platform" ? "VARCHAR"
                                                                                       : "BIGINT"));
        out << join(heading.columns, ",") << '\n';
        for (size_t n = 0; n < count; ++n) {
            for (size_t k = 0; const Cell& cell : rowAt(n))
                out << (k++ > 0 ? "," : "")
                    << (cell.index() == 0 ? numberText(std::get<double>(cell))
                                          : enclosed(std::get<std::string>(cell), '"', "\"\""));
            out << '\n';
        }
        out.close();
        if (!out) throw Error(arguments_.text("output") + " cannot be written", "check the free space");
        return exported(
            Database(),
            std::format(
                R"(FROM read_csv({}, auto_detect = false, header = true, quote = '"', escape = '"', columns = {{{}}}))",
                sqlText(withoutPatterns(folder / "rows.csv")), join(types)),
            arguments_);
    }

    Arguments arguments_;
    std::vector<Outline> right_;
    Left left_;
    SpatialJoin join_;
};

Plan planJoin(const SourcePtr& source, const Arguments& arguments) {
    checkTableOutput(arguments);
    if (source->spec.paths.size() != 1)
        throw Error("join takes one file or library", "give the polygons as --with");
    std::error_code error;
    if (std::filesystem::equivalent(source->spec.paths[0], arguments.text("output"), error) ||
        std::filesystem::equivalent(arguments.text("with"), arguments.text("output"), error))
        throw Error(arguments.text("output") + " is the source itself, or an input", "choose another name");
    const auto joining = std::make_shared<const Joining>(source->spec.paths[0], arguments);
    return {joining->partCount(), std::bind_front(&Joining::run, joining),
            std::bind_front(&Joining::merge, joining)};
}

const Registration registration({
    .name = "join",
    .summary = "Pairs a library's positions, a table of points, or a file of lines or polygons with the "
               "polygons that they meet",
    .parameters = {{.name = "with",
                    .type = Parameter::Type::Table,
                    .help = "The polygons: GeoJSON, a shapefile or a GeoPackage",
                    .required = true},
                   choiceParameter("table", "Each pair, or how many each polygon has", {"pairs", "counts"}),
                   platformParameter(),
                   datesParameter("UTC"),
                   versionParameter(),
                   tableOutputParameter()},
    .plan = planJoin,
    .reads = Operation::Reads::Files,
    .writesTables = true,
});

}  // namespace
}  // namespace fluxscope
