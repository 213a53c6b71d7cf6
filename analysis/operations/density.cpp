// Where a library's platforms have been.
#include <format>
#include <regex>

#include "analysis/library/inquiry.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "data/core/memory.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/grid/make_grid.h"
#include "data/grid/shape.h"

namespace fluxscope {
namespace {

// Such as 1,6-8 or sat,sun; a range may go round the end.
std::string isAmong(const std::string& sql, const Arguments& arguments, const std::string& option,
                    std::string_view names, int count) {
    if (!arguments.has(option)) return "true";
    const auto numberOf = [&](const std::string& word) {
        const size_t named = word.size() < 3 ? std::string::npos : names.find(lowerCase(word.substr(0, 3)));
        const double number =
            named != std::string::npos && named % 4 == 0 ? named / 4.0 + 1 : parseNumber(word).value_or(0);
        if (!(number >= 1 && number <= count) || number != std::floor(number))
            throw Error(std::format("--{} cannot have '{}'", option, word),
                        std::format("give numbers from 1 to {}{}", count, names.empty() ? "" : ", or names"));
        return static_cast<int>(number);
    };
    std::vector<std::string> all = {"0"};
    for (const std::string& each : split(arguments.text(option), ", ")) {
        const size_t dash = each.find('-');
        for (int number = numberOf(each.substr(0, dash)), last = numberOf(each.substr(dash + 1));;
             number = number % count + 1) {
            all.push_back(std::to_string(number));
            if (number == last) break;
        }
    }
    return std::format("{} IN ({})", sql, join(all));
}

std::string isWithinHours(const std::string& time, const std::string& hours) {
    static const std::regex span(R"((\d\d?)(?::([0-5]\d))? ?- ?(\d\d?)(?::([0-5]\d))?)");
    std::smatch found;
    const auto minutes = [&](int at) {
        return 60 * std::stoi(found[at]) + (found[at + 1].matched ? std::stoi(found[at + 1]) : 0);
    };
    if (hours.empty()) return "true";
    if (hours.size() > 20 || !std::regex_match(hours, found, span) ||
        std::max(minutes(1), minutes(3)) > 1440 || minutes(1) == minutes(3))
        throw Error("--hours cannot be '" + hours + "'", "give a span such as 10:00-11:00");
    return std::format("(epoch({0}::TIME) >= {1} {3} epoch({0}::TIME) < {2})", time, 60 * minutes(1),
                       60 * minutes(3), minutes(1) < minutes(3) ? "AND" : "OR");
}

// A box takes its west and south sides, as a cell does.
std::string isInBox(const GeoBox& box) {
    return std::format(
        "lat >= {} AND lat {} {} AND (lon >= {} {} lon < {})", numberText(box.south),
        box.north == 90 ? "<=" : "<", numberText(box.north),
        numberText(box.widthDegrees() >= 360 ? -180 : wrapLongitude(box.west)),
        wrapLongitude(box.west) + box.widthDegrees() > 180 && box.widthDegrees() < 360 ? "OR" : "AND",
        numberText(box.widthDegrees() >= 360 ? 180 : -wrapLongitude(-box.east)));
}

// Nothing if they would not fit in memory. `cells` has column, row, platforms and points.
std::vector<FieldPtr> mapsOf(const Table& cells, double side) {
    const auto at = [](const std::vector<Cell>& row, int column) { return std::get<double>(row[column]); };
    const auto [west, east] =
        std::ranges::minmax(cells.rows, {}, [&](const auto& row) { return at(row, 0); });
    const double south = at(cells.rows.front(), 1), nx = at(east, 0) - at(west, 0) + 1,
                 ny = at(cells.rows.back(), 1) - south + 1;
    if (nx * ny > memoryBudget() / 64.0) return {};
    GridCoordinates grid = {static_cast<int>(nx), static_cast<int>(ny)};
    for (int i = 0; i < grid.nx; ++i)
        grid.lon.push_back((at(west, 0) + i + 0.5) * side),
            grid.lonBounds.insert(grid.lonBounds.end(),
                                  {(at(west, 0) + i) * side, (at(west, 0) + i + 1) * side});
    for (int j = 0; j < grid.ny; ++j) {
        const double low = std::max((south + j) * side, -90.0), high = std::min((south + j + 1) * side, 90.0);
        grid.lat.push_back((low + high) / 2), grid.latBounds.insert(grid.latBounds.end(), {low, high});
    }
    const FieldInfo like = {.grid = makeRectilinearGrid(grid).grid};
    std::vector<FieldPtr> maps;
    for (const auto& [name, title] :
         {std::pair("platforms", "distinct platforms"), {"points", "positions"}}) {
        std::vector<float> values(static_cast<size_t>(nx * ny), NAN);
        for (const std::vector<Cell>& row : cells.rows)
            values[static_cast<size_t>((at(row, 1) - south) * nx + at(row, 0) - at(west, 0))] =
                static_cast<float>(at(row, 2 + std::ssize(maps)));
        maps.push_back(fieldInMemory(infoLike(like, name, title, "1"), std::move(values)));
    }
    return maps;
}

Result density(const Inquiry& inquiry) {
    const Arguments& arguments = inquiry.arguments;
    const double side = arguments.number("cell"), offset = arguments.number("utc-offset");
    const std::string time = offset == 0 ? "time" : std::format("local_time(time, {})", numberText(offset));
    const std::optional<GeoBox> box = boxFromText(arguments.text("region"));
    const std::optional<Region> region = box ? std::nullopt : arguments.region();
    if (region && !region->shape) throw Error("a mask cannot bound a density", "give a box or polygons");
    const std::vector<std::string> conditions = {
        inquiry.named(),
        inquiry.dated(time),
        box ? isInBox(*box) : "true",
        isWithinHours(time, arguments.text("hours")),
        isAmong("month(" + time + ")", arguments, "months", "jan feb mar apr may jun jul aug sep oct nov dec",
                12),
        isAmong("day(" + time + ")", arguments, "days", "", 31),
        isAmong("isodow(" + time + ")", arguments, "weekdays", "mon tue wed thu fri sat sun", 7)};
    // A place that is written as a cell's side lies in that cell, however it rounds.
    Table cells = inquiry.database.table(std::format(R"(SELECT i, j, count(*), sum(n) FROM (
        SELECT floor(lon / {0} + 1e-9) AS i, floor(least(lat / {0} + 1e-9, 90 / {0} - 1e-6)) AS j, platform, count(*) AS n FROM positions WHERE {1} GROUP BY ALL) GROUP BY ALL ORDER BY j, i)",
                                                     sqlText(numberText(side)) + "::DOUBLE",
                                                     join(conditions, " AND ")));
    const auto centre = [&](const Cell& index) {
        return *parseNumber(numberText((std::get<double>(index) + 0.5) * side, 12));
    };
    std::erase_if(cells.rows, [&](const auto& row) {
        return region && !region->shape->contains({centre(row[0]), centre(row[1])});
    });
    Result result = {{{"lon", "lat", "platforms", "points"}}};
    for (const std::vector<Cell>& row : cells.rows)
        result.table.rows.push_back({centre(row[0]), centre(row[1]), row[2], row[3]});
    if (cells.rows.empty())
        result.notes.emplace_back("No position is of that place and time.");
    else
        result.maps = mapsOf(cells, side);
    return result;
}

Plan planDensity(const SourcePtr& source, const Arguments& arguments) {
    checkOutput(*source, arguments);
    return {.whole = [=](const Progress& progress) {
        Result result = density(Inquiry(source->spec.paths[0], arguments, "positions days sites"));
        if (!arguments.has("output")) return result;
        if (result.maps.empty())
            throw Error(result.table.rows.empty() ? "no position is of that place and time"
                                                  : "the map would have too many cells",
                        "change --region or --cell");
        return written(result.maps, *source, arguments, result.notes, progress);
    }};
}

const Registration registration({
    .name = "density",
    .summary = "The positions and the distinct platforms in each cell, also at recurring times",
    .parameters = {required(numberParameter("cell", "The side of a cell. Their corners are at its multiples",
                                            "degrees", "", 1e-5, 90)),
                   withHelp(regionParameter(),
                            "A box W,S,E,N for the positions, or polygons for the centres of the cells. "
                            "Default: everywhere"),
                   platformParameter(),
                   datesParameter("UTC"),
                   {.name = "hours", .help = "Only this part of each day, such as 10:00-11:00"},
                   {.name = "months", .help = "Only these of each year, such as jan or 6-8"},
                   {.name = "days", .help = "Only these of each month, such as 1-7"},
                   {.name = "weekdays", .help = "Only these of each week, such as sat,sun"},
                   numberParameter("utc-offset", "What all those times are ahead of UTC", "h", "0", -12, 14),
                   versionParameter(),
                   mapsOutputParameter()},
    .plan = planDensity,
    .reads = Operation::Reads::Library,
});

}  // namespace
}  // namespace fluxscope
