#include "data/cf/coordinates.h"

#include <algorithm>
#include <cmath>

#include "data/core/text.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

double degreesPerUnit(const Variable& coordinate) {
    return angleUnits(coordinate).starts_with("rad") ? 1 / radiansPerDegree : 1;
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
                          ", are those of points or a track, with no triangles to join them");
    }
    grid.curvilinear = true;
    grid.x = along.back();
    grid.y = along[along.size() - 2];
    if (projectionAxis(file, grid.x) == 'y' || projectionAxis(file, grid.y) == 'x') std::swap(grid.x, grid.y);
    grid.signs = {axisSign(file, grid.x), axisSign(file, grid.y)};
}

// From the variable that `cell_measures` names, or as 1 / (pm pn) from ROMS's metrics.
void readAreas(const CfFile& file, const GridVariables& from, FileGrid& grid) {
    const auto fits = [&](const Variable* variable) {
        if (!variable || variable->type == SampleType::Other) return false;
        std::vector<Dimension> dimensions = variable->dimensions;
        std::erase_if(dimensions, [&](const Dimension& each) {
            return each.length == 1 && each != grid.x && each != grid.y;
        });
        return std::ranges::is_permutation(dimensions, std::vector{grid.x, grid.y});
    };
    const auto read = [&](const Variable& variable) {
        return inGridOrder(file.values(variable), variable, grid);
    };
    std::vector<double>& areas = grid.coordinates.areasM2;
    const Variable* pm = file.find("pm", *from.lon);
    const Variable* pn = file.find("pn", *from.lon);
    if (const auto factor = from.area ? conversionFactor(from.area->text("units"), "m2") : std::nullopt;
        factor && fits(from.area)) {
        areas = scaled(read(*from.area), *factor);
    } else if (from.area) {
        grid.assumptions.push_back(from.area->name + " is not an area on this grid, so areas are computed.");
    } else if (fits(pm) && fits(pn) && conversionFactor(pm->text("units"), "m-1") == 1.0) {
        areas = read(*pm);
        std::ranges::transform(areas, read(*pn), areas.begin(),
                               [](double m, double n) { return 1 / (m * n); });
    }
    for (double& area : areas) area = area > 0 && std::isfinite(area) ? area : 0;
}

}  // namespace

// 'x' or 'y' if the dimension's own coordinate says so.
char projectionAxis(const CfFile& file, const Dimension& dimension) {
    const Variable* coordinate = file.coordinateOf(dimension);
    if (!coordinate) return 0;
    const std::string axis = lowerCase(coordinate->text("axis"));
    const std::string standardName = coordinate->text("standard_name");
    if (axis == "x" || isOneOf(standardName, {"projection_x_coordinate", "grid_longitude"})) return 'x';
    return axis == "y" || isOneOf(standardName, {"projection_y_coordinate", "grid_latitude"}) ? 'y' : 0;
}

int axisSign(const CfFile& file, const Dimension& dimension) {
    const Variable* coordinate = file.coordinateOf(dimension);
    if (!coordinate || coordinate->dimensions != std::vector{dimension} ||
        coordinate->type == SampleType::Other) {
        return 1;
    }
    const std::vector<double> values = file.values(*coordinate);
    return values.size() > 1 && values[1] < values[0] ? -1 : 1;
}

std::vector<double> readDegrees(const CfFile& file, const Variable& coordinate) {
    const double limit = file.role(coordinate) == Role::Latitude ? 90.001 : 720;
    std::vector<double> values = scaled(file.values(coordinate), degreesPerUnit(coordinate));
    std::ranges::replace_if(values, [limit](double value) { return std::abs(value) > limit; }, NAN);
    return values;
}

FileGrid readGrid(const CfFile& file, const GridVariables& from) {
    FileGrid grid;
    chooseDimensions(file, *from.lon, *from.lat, grid);
    GridCoordinates& c = grid.coordinates;
    c.nx = grid.x.length;
    c.ny = grid.y.length;

    const size_t corners = grid.curvilinear ? 4 : 2;
    const auto read = [&](const Variable& variable, auto& values, auto& bounds) {
        values = inGridOrder(readDegrees(file, variable), variable, grid);
        bounds = inGridOrder(scaled(file.bounds(variable, corners), degreesPerUnit(variable)), variable, grid,
                             corners);
        if (!grid.curvilinear && !allFinite(values))
            throw Unplaceable("its coordinate " + variable.name + " has missing or impossible values");
        if (!grid.curvilinear && !allFinite(bounds)) bounds.clear();
        if (bounds.empty()) noteUnusedBounds(variable, grid.assumptions);
        if (statedHorizontalRole(variable) == Role::None)
            grid.assumptions.push_back(variable.name + " is taken, by its name, to be in degrees.");
    };
    read(*from.lon, c.lon, c.lonBounds);
    read(*from.lat, c.lat, c.latBounds);
    readAreas(file, from, grid);
    if (grid.curvilinear && (c.lonBounds.empty() || c.latBounds.empty())) c.lonBounds = c.latBounds = {};
    if (grid.curvilinear) simplifyIfRectilinear(grid);
    return grid;
}

}  // namespace fluxscope
