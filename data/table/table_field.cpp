#include "data/table/table_field.h"

#include <set>

#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/grid/make_grid.h"
#include "data/table/cells.h"
#include "data/table/dates.h"
#include "data/table/text_table.h"

namespace fluxscope {
// A comment gives the sines of the latitudes. Each row is a decimal year, and a value and its uncertainty for
// each.
std::optional<BoundaryLayer> boundaryLayerIn(const std::string& path) {
    const std::string mark = "Sine of latitude steps:";
    if (std::ranges::none_of(linesOf(path, 1000),
                             [&](const std::string& line) { return contains(line, mark); }))
        return {};
    BoundaryLayer surface;
    auto& [latitudes, times, values, errors] = surface;
    for (size_t number = 0; const std::string& line : linesOf(path)) {
        ++number;
        if (line.starts_with('#') && contains(line, mark)) {
            for (const std::string& sine : split(line.substr(line.find(mark) + mark.size())))
                latitudes.push_back(std::asin(parseNumber(sine).value_or(NAN)) / radiansPerDegree);
        }
        const std::vector<std::string> cells = split(line);
        if (line.starts_with('#') || cells.empty()) continue;
        if (latitudes.empty()) return {};
        const std::vector<double> row = parseNumbers(join(cells, ","));
        const std::optional<Interval> time = dateInTable(cells[0], DayOrder::Unknown);
        if (row.size() != 2 * latitudes.size() + 1 || !time ||
            (!times.empty() && time->begin <= times.back().begin))
            throw Error("line " + std::to_string(number) + " of " + path +
                            " is not a later year with two numbers for each latitude",
                        "fetch the file again");
        times.push_back(*time);
        for (size_t k = 1; k < row.size(); k += 2) values.push_back(row[k]), errors.push_back(row[k + 1]);
    }
    return times.empty() ? std::nullopt : std::optional(surface);
}

FieldPtr zonalField(FieldInfo info, std::vector<double> latitudes, std::vector<float> values) {
    if (latitudes.empty()) latitudes = {0};
    GridCoordinates rows = {1, static_cast<int>(latitudes.size()), {0}, latitudes, {-180, 180}, {-90}};
    for (size_t k = 1; k < latitudes.size(); ++k)
        rows.latBounds.insert(rows.latBounds.end(), 2, (latitudes[k - 1] + latitudes[k]) / 2);
    rows.latBounds.push_back(90);
    info.grid = makeRectilinearGrid(rows).grid;
    return fieldInMemory(std::move(info), std::move(values));
}

FieldPtr tableField(const std::string& path, const std::string& column) {
    if (const auto surface = boundaryLayerIn(path))
        return zonalField({.name = path, .units = "ppm", .time = axisOfTimes(surface->times)},
                          surface->latitudes, {surface->values.begin(), surface->values.end()});
    const TextTable table = TextTable::dated(path);
    TextTable::Names others = table.headings();
    std::erase_if(others, [](const std::string& heading) {
        return heading.empty() || TextTable::isTimeHeading(heading) ||
               std::ranges::count(TextTable::latitude, heading) > 0;
    });
    if (column.empty() && others.size() != 1)
        throw Error(path + " has " + counted(others.size(), "column") + " of values",
                    "name one after a colon: " + join(others));
    const TextTable::Names wanted = {column.empty() ? others[0] : column};
    const std::vector<double> numbers = table.numbers(wanted);
    const std::vector<Interval> times = table.times();
    const std::vector<double> rows = table.has(TextTable::latitude) ? table.numbers(TextTable::latitude)
                                                                    : std::vector<double>(times.size());

    std::map<double, size_t> steps;
    std::map<double, size_t> latitudes;
    for (size_t row = 0; row < rows.size(); ++row) {
        if (!(std::abs(rows[row]) <= 90))
            throw Error(table.placeOf(row) + " has no latitude", "give one from -90 to 90");
        steps[times[row].begin] = latitudes[rows[row]] = 0;
    }
    if (steps.size() * latitudes.size() > 4 * rows.size())
        throw Error("the rows of " + path + " are not a table by time and latitude",
                    "give the same latitudes at each time");
    std::vector<double> sorted;
    for (size_t count = 0; auto& [time, index] : steps) index = count++;
    for (auto& [latitude, index] : latitudes) index = sorted.size(), sorted.push_back(latitude);
    std::vector<float> values(steps.size() * latitudes.size(), NAN);
    for (size_t row = 0; row < rows.size(); ++row) {
        float& value = values[steps[times[row].begin] * latitudes.size() + latitudes[rows[row]]];
        if (!std::isnan(value) && value != static_cast<float>(numbers[row]))
            throw Error(table.placeOf(row) + " repeats the time of an earlier line, with another value",
                        "keep one of them");
        value = static_cast<float>(numbers[row]);
    }
    return zonalField(
        {.name = path + ":" + wanted[0], .units = table.units(wanted), .time = axisOfTimes(times)}, sorted,
        values);
}

}  // namespace fluxscope
