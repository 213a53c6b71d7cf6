#include "data/cf/coordinates.h"

#include <algorithm>
#include <cmath>

#include "data/cf/packing.h"
#include "data/core/text.h"
#include "data/time/time_units.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

// Lower case, with "degrees_east", "degree E" and the like all as "degreee...".
std::string angleUnits(const Variable& variable) {
    std::string units = join(split(lowerCase(variable.text("units")), " _"), "");
    if (units.starts_with("degrees")) units.erase(6, 1);
    return units;
}

Role statedHorizontalRole(const Variable& variable) {
    const std::string units = angleUnits(variable);
    const std::string standardName = variable.text("standard_name");
    if (standardName.starts_with("grid_")) return Role::None;  // about a rotated pole
    if (standardName == "longitude" || isOneOf(units, {"degreeeast", "degreee"})) return Role::Longitude;
    if (standardName == "latitude" || isOneOf(units, {"degreenorth", "degreen"})) return Role::Latitude;
    return Role::None;
}

Unplaceable ask(const std::string& cause, const Variable& variable, const std::string& attribute,
                const std::vector<std::string>& choices) {
    return Unplaceable(
        cause, "supply it, as in --set \"" + variable.name + "." + attribute + "=" + choices[0] + "\"",
        {{variable.name, attribute, choices}});
}

bool allFinite(const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

std::vector<double> scaled(std::vector<double> values, double factor) {
    for (double& value : values) value *= factor;
    return values;
}

// Empty unless there are `each` finite bounds to every value of the coordinate.
std::vector<double> readBounds(const CfFile& file, const Variable& coordinate, size_t each) {
    const Variable* bounds = file.header.variable(coordinate.text("bounds"));
    if (!bounds || bounds->type == SampleType::Other || bounds->dimensions.empty() ||
        bounds->dimensions.back().length != each ||
        !std::ranges::equal(std::span(bounds->dimensions).first(bounds->dimensions.size() - 1),
                            coordinate.dimensions)) {
        return {};
    }
    std::vector<double> values = Packing::readCoordinate(file.dataset, *bounds);
    return allFinite(values) ? values : std::vector<double>();
}

void noteUnusedBounds(const Variable& coordinate, std::vector<std::string>& assumptions) {
    if (coordinate.text("bounds").empty()) return;
    assumptions.push_back("The bounds of " + coordinate.name +
                          " are absent or do not fit it, and are not used.");
}

// 1 if the values are depths, -1 if they are heights.
int downwardSign(const Variable& vertical, const std::vector<double>& values,
                 std::vector<std::string>& assumptions) {
    const std::string positive = lowerCase(vertical.text("positive"));
    const std::string standardName = vertical.text("standard_name");
    if (isOneOf(positive, {"down", "up"})) return positive == "down" ? 1 : -1;
    if (isOneOf(standardName, {"height", "altitude"})) return -1;
    if ((standardName == "depth" || contains(lowerCase(vertical.name), "depth")) &&
        std::ranges::min(values) >= 0) {
        if (standardName != "depth") assumptions.push_back(vertical.name + " is taken as positive down.");
        return 1;
    }
    throw ask("its levels, " + vertical.name + ", do not say which way is positive", vertical, "positive",
              {"down", "up"});
}

// Empty unless the bounds hold their levels and follow on from each other.
std::vector<double> edgesFromBounds(const std::vector<double>& depths, const std::vector<double>& bounds) {
    std::vector<double> edges;
    for (size_t k = 0; k < bounds.size() / 2; ++k) {
        const auto [top, bottom] = std::minmax(bounds[2 * k], bounds[2 * k + 1]);
        const double slack = 1e-3 * (bottom - top);
        if (k == 0) edges.push_back(top);
        if (std::abs(top - edges.back()) > slack || depths[k] < top - slack || depths[k] > bottom + slack) {
            return {};
        }
        edges.push_back(bottom);
    }
    return edges;
}

std::vector<double> edgesFromMidpoints(const std::vector<double>& depths) {
    const size_t count = depths.size();
    if (count == 1) return {depths[0], depths[0]};
    const double top = depths[0] - (depths[1] - depths[0]) / 2;
    std::vector<double> edges{depths[0] >= 0 ? std::max(top, 0.0) : top};
    for (size_t k = 1; k < count; ++k) edges.push_back((depths[k - 1] + depths[k]) / 2);
    edges.push_back(2 * depths.back() - edges.back());
    return edges;
}

// Swaps the two dimensions of an array that has `each` values to a cell.
std::vector<double> transposed(const std::vector<double>& values, size_t rows, size_t each) {
    std::vector<double> result(values.size());
    const size_t columns = values.size() / each / rows;
    for (size_t cell = 0; cell < rows * columns; ++cell) {
        std::copy_n(&values[cell * each], each, &result[(cell % columns * rows + cell / columns) * each]);
    }
    return result;
}

// The values or bounds of a two-dimensional variable, with x varying fastest.
std::vector<double> inGridOrder(std::vector<double> values, const Variable& variable, const FileGrid& grid,
                                size_t each = 1) {
    const bool inOrder = variable.dimensions.size() < 2 || variable.dimensions.back() != grid.y;
    if (inOrder) return values;
    return transposed(values, grid.x.length, each);
}

// 'x' or 'y' if the dimension's own coordinate says so.
char projectionAxis(const CfFile& file, const Dimension& dimension) {
    const Variable* coordinate = file.header.variable(dimension.name);
    if (!coordinate) return 0;
    const std::string axis = lowerCase(coordinate->text("axis"));
    const std::string standardName = coordinate->text("standard_name");
    if (axis == "x" || isOneOf(standardName, {"projection_x_coordinate", "grid_longitude"})) return 'x';
    return axis == "y" || isOneOf(standardName, {"projection_y_coordinate", "grid_latitude"}) ? 'y' : 0;
}

int axisSign(const CfFile& file, const Dimension& dimension) {
    const Variable* coordinate = file.header.variable(dimension.name);
    if (!coordinate || coordinate->dimensions != std::vector{dimension} ||
        coordinate->type == SampleType::Other) {
        return 1;
    }
    const std::vector<double> values = Packing::readCoordinate(file.dataset, *coordinate);
    return values.size() > 1 && values[1] < values[0] ? -1 : 1;
}

// Many files spell out every cell of a grid that is rectilinear after all.
void simplifyIfRectilinear(FileGrid& grid) {
    GridCoordinates& c = grid.coordinates;
    for (size_t cell = 0; cell < c.lon.size(); ++cell) {
        if (c.lon[cell] != c.lon[cell % c.nx] || c.lat[cell] != c.lat[cell - cell % c.nx]) return;
    }
    // The ends of the cells along one axis, from their four corners.
    const auto ends = [](const std::vector<double>& corners, size_t count, size_t stride) {
        std::vector<double> bounds;
        for (size_t k = 0; k < count && !corners.empty(); ++k) {
            const auto [low, high] = std::ranges::minmax(std::span(corners).subspan(4 * k * stride, 4));
            bounds.insert(bounds.end(), {low, high});
        }
        return bounds;
    };
    c.lonBounds = ends(c.lonBounds, c.nx, 1);
    c.latBounds = ends(c.latBounds, c.ny, c.nx);
    c.lon.resize(c.nx);
    for (size_t j = 0; j < c.ny; ++j) c.lat[j] = c.lat[j * c.nx];
    c.lat.resize(c.ny);
    grid.curvilinear = false;
}

void chooseDimensions(const CfFile& file, const Variable& lon, const Variable& lat, FileGrid& grid) {
    const auto& along = lon.dimensions;
    if (along.size() == 1 && lat.dimensions.size() == 1 && along != lat.dimensions) {
        grid.x = along[0];
        grid.y = lat.dimensions[0];
        return;
    }
    // Some models repeat their coordinates along a time dimension of length one.
    const auto isPlane = [](const std::vector<Dimension>& dimensions) {
        return dimensions.size() == 2 || (dimensions.size() == 3 && dimensions[0].length == 1);
    };
    if (!isPlane(along) || !std::ranges::is_permutation(along, lat.dimensions)) {
        throw Unplaceable("its coordinates, " + lon.name + " and " + lat.name +
                          ", are those of points, a track or a mesh, not of a grid");
    }
    grid.curvilinear = true;
    grid.x = along.back();
    grid.y = along[along.size() - 2];
    if (projectionAxis(file, grid.x) == 'y' || projectionAxis(file, grid.y) == 'x') std::swap(grid.x, grid.y);
    grid.signs = {axisSign(file, grid.x), axisSign(file, grid.y)};
}

void readAreas(const CfFile& file, const Variable& area, FileGrid& grid) {
    const auto factor = conversionFactor(area.text("units"), "m2");
    if (!factor || !std::ranges::is_permutation(area.dimensions, std::vector{grid.x, grid.y})) {
        grid.assumptions.push_back(area.name + " is not an area on this grid, so areas are computed.");
        return;
    }
    std::vector<double> areas = inGridOrder(Packing::readCoordinate(file.dataset, area), area, grid);
    for (double& value : areas) value = value > 0 ? value * *factor : 0;
    grid.coordinates.areasM2 = std::move(areas);
}

}  // namespace

Role roleOf(const Variable& variable) {
    if (variable.type == SampleType::Other) return Role::None;
    if (const Role stated = statedHorizontalRole(variable); stated != Role::None) return stated;
    const std::string name = lowerCase(variable.name);
    const std::string axis = lowerCase(variable.text("axis"));
    const std::string standardName = variable.text("standard_name");
    if (standardName.empty() && isOneOf(angleUnits(variable), {"", "degree", "deg"})) {
        if (isOneOf(name, {"lon", "longitude"})) return Role::Longitude;
        if (isOneOf(name, {"lat", "latitude"})) return Role::Latitude;
    }
    if (standardName == "forecast_reference_time") return Role::None;
    if (contains(lowerCase(variable.text("units")), " since ") || axis == "t" || standardName == "time" ||
        name == "time") {
        return Role::Time;
    }
    if (axis == "z" || variable.attribute("positive") || variable.attribute("formula_terms") ||
        isOneOf(standardName, {"depth", "height", "altitude"}) || contains(name, "depth") ||
        isOneOf(name, {"z", "lev", "level"})) {
        return Role::Vertical;
    }
    return Role::None;
}

FileTimes readTimes(const CfFile& file, const Variable& time) {
    const auto calendar =
        time.attribute("calendar") ? calendarNamed(time.text("calendar")) : Calendar::Standard;
    if (!calendar) {
        throw ask("the calendar of " + time.name + ", '" + time.text("calendar") + "', is not one of CF's",
                  time, "calendar",
                  {"standard", "noleap", "360_day", "all_leap", "julian", "proleptic_gregorian"});
    }
    const std::vector<double> stamps = Packing::readCoordinate(file.dataset, time);
    const std::vector<double> bounds = readBounds(file, time, 2);
    FileTimes times{.axis = {*calendar}};
    try {
        const TimeUnits units(*calendar, time.text("units"));
        if (units.countsMonths()) times.assumptions.emplace_back("Time counts calendar months or years.");
        bool boundsFit = !bounds.empty();
        for (size_t k = 0; k < stamps.size() && boundsFit; ++k) {
            // Bounds left behind by a change of epoch lie far from their stamps.
            const auto [low, high] = std::minmax(bounds[2 * k], bounds[2 * k + 1]);
            boundsFit = std::abs(stamps[k] - (low + high) / 2) <= 1.5 * (high - low);
        }
        if (!boundsFit) noteUnusedBounds(time, times.assumptions);
        for (size_t k = 0; k < stamps.size(); ++k) {
            const double a = units.toSeconds(boundsFit ? bounds[2 * k] : stamps[k]);
            const double b = units.toSeconds(boundsFit ? bounds[2 * k + 1] : stamps[k]);
            times.axis.steps.push_back({(a + b) / 2, std::min(a, b), std::max(a, b)});
        }
    } catch (const Error& error) {
        throw ask("its time, " + time.name + ", cannot be read: " + error.cause, time, "units",
                  {"days since 2000-01-01"});
    }
    return times;
}

FileLevels readLevels(const CfFile& file, const Variable& vertical) {
    const std::string units = vertical.text("units");
    const std::string standardName = vertical.text("standard_name");
    if (vertical.attribute("formula_terms") || standardName.ends_with("_coordinate") ||
        contains(standardName, "_coordinate_g")) {
        throw Unplaceable(
            "its levels, " + vertical.name + ", follow the terrain, and only fixed depths are read",
            "interpolate it to z levels first");
    }
    if (units.empty())
        throw ask("its levels, " + vertical.name + ", have no units", vertical, "units", {"m", "cm"});
    const auto metres = conversionFactor(units, "m");
    if (!metres) {
        throw Unplaceable(
            "its levels, " + vertical.name + ", are in '" + units + "', and only lengths are read",
            "interpolate it to z levels first");
    }

    FileLevels levels;
    const std::vector<double> values = Packing::readCoordinate(file.dataset, vertical);
    const double factor = *metres * downwardSign(vertical, values, levels.assumptions);
    std::vector<double> depths = scaled(values, factor);
    std::vector<double> bounds = scaled(readBounds(file, vertical, 2), factor);
    levels.bottomFirst = depths.back() < depths.front();
    if (levels.bottomFirst) {
        std::ranges::reverse(depths);
        std::ranges::reverse(bounds);
    }
    if (!allFinite(depths) || std::ranges::adjacent_find(depths, std::greater_equal()) != depths.end()) {
        throw Unplaceable("its levels, " + vertical.name + ", neither rise nor fall steadily");
    }
    if (depths.size() > 1 && depths.back() < 0) {
        levels.assumptions.emplace_back("All levels lie above sea level, at negative depths.");
    }
    std::vector<double> edges = edgesFromBounds(depths, bounds);
    if (edges.empty()) {
        noteUnusedBounds(vertical, levels.assumptions);
        edges = edgesFromMidpoints(depths);
    }
    levels.axis = {std::move(depths), std::move(edges)};
    return levels;
}

FileGrid readGrid(const CfFile& file, const Variable& lon, const Variable& lat, const Variable* area) {
    FileGrid grid;
    chooseDimensions(file, lon, lat, grid);
    GridCoordinates& c = grid.coordinates;
    c.nx = grid.x.length;
    c.ny = grid.y.length;

    const size_t corners = grid.curvilinear ? 4 : 2;
    const auto read = [&](const Variable& variable, double limit, auto& values, auto& bounds) {
        const double factor = angleUnits(variable).starts_with("rad") ? 1 / radiansPerDegree : 1;
        values = inGridOrder(scaled(Packing::readCoordinate(file.dataset, variable), factor), variable, grid);
        bounds = inGridOrder(scaled(readBounds(file, variable, corners), factor), variable, grid, corners);
        if (!std::ranges::all_of(values, [&](double value) { return std::abs(value) <= limit; })) {
            throw Unplaceable("its coordinate " + variable.name + " has missing or impossible values");
        }
        if (bounds.empty()) noteUnusedBounds(variable, grid.assumptions);
        if (statedHorizontalRole(variable) == Role::None) {
            grid.assumptions.push_back(variable.name + " is taken, by its name, to be in degrees.");
        }
    };
    read(lon, 1080, c.lon, c.lonBounds);
    read(lat, 90.001, c.lat, c.latBounds);
    if (area) readAreas(file, *area, grid);
    if (grid.curvilinear && (c.lonBounds.empty() || c.latBounds.empty())) c.lonBounds = c.latBounds = {};
    if (grid.curvilinear) simplifyIfRectilinear(grid);
    return grid;
}

}  // namespace fluxscope
