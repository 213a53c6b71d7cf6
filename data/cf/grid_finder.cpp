#include "data/cf/grid_finder.h"

#include <algorithm>

#include "data/cf/mesh_topology.h"
#include "data/core/remembered.h"
#include "data/core/text.h"
#include "data/grid/grid_description.h"

namespace fluxscope {
namespace {

const Variable* mappingOf(const CfFile& file, const Variable& variable) {
    // CF's long form is "mapping: x y".
    const std::vector<std::string> words = split(variable.text("grid_mapping"), " :");
    return words.empty() ? nullptr : file.find(words[0], variable);
}

std::vector<double> centres(double from, double to, size_t count) {
    std::vector<double> values(count);
    for (size_t k = 0; k < count; ++k) values[k] = std::lerp(from, to, (k + 0.5) / count);
    return values;
}

// The coordinates whose dimensions pass the test, if exactly one longitude and one latitude do.
template <class Fits>
std::optional<GridVariables> onlyPair(const CfFile& file, const Fits& fits) {
    std::array<std::vector<const Variable*>, 2> found;
    for (const Variable& other : file.header.variables) {
        const Role role = file.role(other);
        if ((role == Role::Longitude || role == Role::Latitude) && fits(other, role))
            found[role == Role::Latitude ? 1 : 0].push_back(&other);
    }
    if (found[0].size() != 1 || found[1].size() != 1) return {};
    return GridVariables{found[0][0], found[1][0]};
}

}  // namespace

KnownGrid GridFinder::gridOf(const Variable& variable) {
    if (auto grid = fromExtent(variable)) return *grid;
    if (auto grid = fromMesh(variable)) return *grid;
    try {
        if (auto grid = fromPositions(variable)) return *grid;
    } catch (const Unplaceable&) {
        // Some files keep only zeros for the positions of their staggered points.
        if (auto grid = fromStaggering(variable)) return *grid;
        throw;
    }
    if (auto grid = fromProjection(variable)) return *grid;
    if (auto grid = fromStaggering(variable)) return *grid;
    if (auto grid = fromShape(variable)) return *grid;
    const std::string cause = "it has no longitude and latitude coordinates";
    if (variable.dimensions.size() < 2) throw Unplaceable(cause);
    throw Unplaceable(
        cause,
        "open its grid file with it, or give its outer edges, as in --set \"*.extent=-180,-90,180,90\" --set "
        "\"*.first_row=north\"",
        {{"*", "extent", {"-180,-90,180,90", "0,-90,360,90"}}, {"*", "first_row", {"north", "south"}}});
}

std::optional<KnownGrid> GridFinder::fromExtent(const Variable& variable) {
    const Attribute* extent = variable.attribute("extent");
    if (!extent || !extent->overridden || variable.dimensions.size() < 2) return {};
    const std::vector<double>& edges = extent->numbers;
    if (edges.size() != 4 || !allFinite(edges) || edges[1] < -90 || edges[1] >= edges[3] || edges[3] > 90 ||
        edges[0] == edges[2] || std::abs(edges[2] - edges[0]) > 360) {
        throw ask("its extent, '" + extent->text + "', is not W,S,E,N", "*", "extent", {"-180,-90,180,90"});
    }
    const std::string firstRow = lowerCase(variable.text("first_row"));
    if (!isOneOf(firstRow, {"north", "south"}))
        throw ask("its extent does not say where its rows start", "*", "first_row", {"north", "south"});

    FileGrid grid = {.x = variable.dimensions.back(),
                     .y = variable.dimensions.end()[-2],
                     .assumptions = {"It is placed by the extent given."}};
    if (lowerCase(baseName(grid.x.name)).starts_with("lat")) std::swap(grid.x, grid.y);
    const GeoBox box = {edges[0], edges[1], edges[2], edges[3]};
    grid.coordinates = {static_cast<int>(grid.x.length), static_cast<int>(grid.y.length),
                        centres(box.west, box.west + box.widthDegrees(), grid.x.length),
                        firstRow == "north" ? centres(box.north, box.south, grid.y.length)
                                            : centres(box.south, box.north, grid.y.length)};
    return shelf_.place(std::move(grid));
}

std::optional<KnownGrid> GridFinder::fromMesh(const Variable& variable) {
    const std::optional<MeshTopology> topology = findMesh(*file_, variable);
    if (!topology) return {};
    const Dimension& along = topology->onTriangles ? topology->triangles : topology->nodes;
    return remembered(known_, "mesh " + topology->corners->name + " " + along.name,
                      [&] { return KnownGrid{shelf_.place(readMesh(*file_, *topology)), along}; });
}

std::optional<KnownGrid> GridFinder::fromPositions(const Variable& variable) {
    const auto lon = file_->candidates(variable, Role::Longitude);
    const auto lat = file_->candidates(variable, Role::Latitude);
    if (lon.empty() || lat.empty()) return {};
    const Variable* mapping = mappingOf(*file_, variable);
    if (mapping && mapping->text("grid_mapping_name").starts_with("rotated_") &&
        lon[0]->dimensions.size() < 2)
        return {};

    const std::string areaName = termsOf(variable.text("cell_measures"))["area"];
    const Variable* area = areaName.empty() ? nullptr : file_->find(areaName, variable);
    KnownGrid grid = remembered(known_, lon[0]->name + " " + lat[0]->name + " " + areaName,
                                [&] { return shelf_.place(file_, {lon[0], lat[0], area}); });
    if (!areaName.empty() && !area)
        grid.placed.assumptions.push_back("The source lacks its " + areaName +
                                          ", so areas are computed on the sphere.");
    return grid;
}

std::optional<KnownGrid> GridFinder::fromProjection(const Variable& variable) {
    const Variable* mapping = mappingOf(*file_, variable);
    if (!mapping || variable.dimensions.size() < 2) return {};
    const auto axisOf = [&](char name, const Dimension& usual) {
        const auto found = std::ranges::find(
            variable.dimensions, name, [&](const Dimension& each) { return projectionAxis(*file_, each); });
        return found == variable.dimensions.end() ? usual : *found;
    };
    const Dimension x = axisOf('x', variable.dimensions.back());
    const Dimension y = axisOf('y', variable.dimensions.end()[-2]);
    const Variable* across = file_->coordinateOf(x);
    const Variable* up = file_->coordinateOf(y);
    if (!across || !up || x == y) return {};
    return remembered(known_, mapping->name + " " + x.name + " " + y.name, [&] {
        return KnownGrid{shelf_.place(ProjectedAxes{file_->values(*across), file_->values(*up),
                                                    across->text("units"), mapping->attributes}),
                         x,
                         y,
                         {axisSign(*file_, x), axisSign(*file_, y)}};
    });
}

// ROMS names a dimension by its points: u, v and psi lie half a cell on from rho, along xi, eta and both.
std::optional<KnownGrid> GridFinder::fromStaggering(const Variable& variable) {
    if (variable.dimensions.size() < 2) return {};
    const Dimension& x = variable.dimensions.back();
    const Dimension& y = variable.dimensions.end()[-2];
    const double di = x.name.ends_with("_u") || x.name.ends_with("_psi") ? 0.5 : 0;
    const double dj = y.name.ends_with("_v") || y.name.ends_with("_psi") ? 0.5 : 0;
    const auto centres = onlyPair(*file_, [&](const Variable& other, Role) {
        const auto isCentreOf = [](const Dimension& centre, const Dimension& own) {
            return centre.name.ends_with("_rho") && centre.length - own.length <= 1;
        };
        return other.dimensions.size() == 2 && isCentreOf(other.dimensions[0], y) &&
               isCentreOf(other.dimensions[1], x);
    });
    if (di + dj == 0 || !centres) return {};
    return remembered(known_, "staggered " + x.name + " " + y.name, [&] {
        const KnownGrid rho = shelf_.place(file_, *centres);
        FileGrid grid = {{static_cast<int>(x.length), static_cast<int>(y.length)},
                         true,
                         x,
                         y,
                         rho.signs,
                         {"Its points are placed midway between those of " + centres->lon->name + "."}};
        for (size_t j = 0; j < y.length; ++j) {
            for (size_t i = 0; i < x.length; ++i) {
                const LonLat place = rho.placed.grid->position({i + di - rho.placed.firstColumn, j + dj});
                grid.coordinates.lon.push_back(place.lon);
                grid.coordinates.lat.push_back(place.lat);
            }
        }
        KnownGrid known = shelf_.place(std::move(grid));
        known.confirm = rho.confirm;
        return known;
    });
}

// Groups and grid files often have their own names for the same dimensions.
std::optional<KnownGrid> GridFinder::fromShape(const Variable& variable) {
    if (variable.dimensions.size() < 2) return {};
    const Dimension& last = variable.dimensions.back();
    const Dimension& before = variable.dimensions.end()[-2];
    if (file_->coordinateOf(last) || file_->coordinateOf(before)) return {};
    for (const bool lonLast : {true, false}) {
        const auto pair = onlyPair(*file_, [&](const Variable& other, Role role) {
            const std::vector<Dimension>& along = other.dimensions;
            if (along.size() == 2) return along[0].length == before.length && along[1].length == last.length;
            // A square leaves it open which way round the axes are.
            return along.size() == 1 && last.length != before.length &&
                   along[0].length == ((role == Role::Longitude) == lonLast ? last : before).length;
        });
        if (!pair) continue;
        KnownGrid grid = remembered(known_, pair->lon->name + " " + pair->lat->name + " ",
                                    [&] { return shelf_.place(file_, *pair); });
        const bool xIsLast = pair->lon->dimensions.size() == 2 ? grid.x == pair->lon->dimensions[1] : lonLast;
        grid.x = xIsLast ? last : before;
        grid.y = xIsLast ? before : last;
        grid.placed.assumptions.push_back(pair->lon->name + " and " + pair->lat->name +
                                          " are taken as its coordinates, since they have its shape.");
        return grid;
    }
    return {};
}

}  // namespace fluxscope
