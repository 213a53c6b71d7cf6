#include "data/grid/node_grid.h"

#include <algorithm>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/grid/grid_description.h"

namespace fluxscope {
namespace {

constexpr double slackSteps = 1e-6;

NodeGrid checked(LonLat first, LonLat step, double nx, double ny) {
    nx = std::min(nx, std::ceil(360 / step.lon - 0.25));
    if (!(std::max(nx, ny) <= 0x1p22))
        throw Error("a step of " + numberText(step.lat, 6) + " degrees makes a grid of " +
                        numberText(nx, 12) + " by " + numberText(ny, 12) +
                        ", and the limit is 4 million to a side",
                    "give a larger --step or a smaller --region");
    return {first, step, std::max(static_cast<int>(nx), 1), std::max(static_cast<int>(ny), 1)};
}

std::optional<double> evenStep(const std::vector<double>& centres, const std::vector<double>& bounds) {
    const double step =
        centres.size() > 1 ? (centres.back() - centres[0]) / (centres.size() - 1) : bounds[1] - bounds[0];
    for (size_t k = 0; k < centres.size(); ++k) {
        // Coordinates in single precision stray this far.
        if (std::abs(centres[k] - centres[0] - k * step) > 0.01 * std::abs(step)) return {};
    }
    return std::abs(step);
}

}  // namespace

GridPoint NodeGrid::indexOf(LonLat place) const {
    const double lon = wrapLongitude(place.lon, at((nx - 1) / 2.0, 0).lon - 180);
    return {(lon - first.lon) / step.lon, (place.lat - first.lat) / step.lat};
}

GeoBox NodeGrid::box() const {
    return boxFrom(first.lon, wraps() ? 360 : (nx - 1) * step.lon, first.lat, at(0, ny - 1).lat);
}

std::shared_ptr<const Grid> NodeGrid::grid() const {
    GridCoordinates cells = {nx, ny};
    for (int i = 0; i < nx; ++i) {
        cells.lon.push_back(at(i, 0).lon);
        cells.lonBounds.insert(cells.lonBounds.end(), {at(i - 0.5, 0).lon, at(i + 0.5, 0).lon});
    }
    for (int j = 0; j < ny; ++j) {
        cells.lat.push_back(at(0, j).lat);
        cells.latBounds.insert(cells.latBounds.end(), {at(0, j - 0.5).lat, at(0, j + 0.5).lat});
    }
    // The last row that there is room for takes the rest of the cap.
    if (at(0, slackSteps - 1).lat < -90) cells.latBounds.front() = -90;
    if (at(0, ny - slackSteps).lat > 90) cells.latBounds.back() = 90;
    return makeRectilinearGrid(cells).grid;
}

NodeGrid nodesFrom(const GeoBox& box, LonLat step) {
    return checked({box.west, box.south}, step, std::floor(box.widthDegrees() / step.lon + slackSteps) + 1,
                   std::floor((box.north - box.south) / step.lat + slackSteps) + 1);
}

NodeGrid nodesOver(const GeoBox& box, LonLat step, LonLat anchor) {
    // Within this, a side of the box is taken for that of a cell.
    constexpr double half = 0.5 + 1e-3;
    const auto lowest = [](double edge, double from, double each) {
        return std::floor((edge - from) / each + half);
    };
    const auto highest = [](double edge, double from, double each) {
        return std::ceil((edge - from) / each - half);
    };
    anchor.lon = wrapLongitude(anchor.lon, box.west + box.widthDegrees() / 2 - 180);
    const double west = lowest(box.west, anchor.lon, step.lon),
                 east = highest(box.west + box.widthDegrees(), anchor.lon, step.lon);
    const double south = std::max(lowest(box.south, anchor.lat, step.lat),
                                  std::ceil((-90 - anchor.lat) / step.lat - slackSteps)),
                 north = std::min(highest(box.north, anchor.lat, step.lat),
                                  std::floor((90 - anchor.lat) / step.lat + slackSteps));
    return checked(NodeGrid{anchor, step}.at(west, south), step, east - west + 1, north - south + 1);
}

std::optional<NodeGrid> nodesOf(const Grid& grid) {
    if (grid.kind() != Grid::Kind::Rectilinear) return {};
    const GridCoordinates cells = grid.description().cells;
    const auto lon = evenStep(cells.lon, cells.lonBounds), lat = evenStep(cells.lat, cells.latBounds);
    if (!lon || !lat) return {};
    return NodeGrid{
        {std::ranges::min(cells.lon), std::ranges::min(cells.lat)}, {*lon, *lat}, grid.nx(), grid.ny()};
}

LonLat stepOf(const Grid& grid) {
    if (const auto nodes = nodesOf(grid)) return nodes->step;
    const double degrees =
        *parseNumber(numberText(typicalCellSideM(grid) / (earthRadiusM * radiansPerDegree), 2));
    return {degrees, degrees};
}

}  // namespace fluxscope
