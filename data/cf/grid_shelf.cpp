#include "data/cf/grid_shelf.h"

#include <algorithm>
#include <cstring>

#include "data/core/lazy.h"

namespace fluxscope {
namespace {

std::string_view bytesOf(const std::vector<double>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)};
}

// By their bytes, since holes are NaN.
auto contentOf(const GridCoordinates& c) {
    return std::array{bytesOf(c.lon), bytesOf(c.lat), bytesOf(c.lonBounds), bytesOf(c.latBounds),
                      bytesOf(c.areasM2)};
}

size_t digestOf(const GridCoordinates& coordinates) {
    size_t digest = 0;
    for (const std::string_view part : contentOf(coordinates))
        digest = digest * 31 + std::hash<std::string_view>()(part);
    return digest;
}

// The names of all the file's variables are part of it: a model's U and V files differ in nothing else.
std::string layoutOf(const CfFile& file, const GridVariables& from) {
    std::string layout = from.lon->name + '\n' + from.lat->name + '\n' + (from.area ? from.area->name : "");
    for (const Dimension& dimension : from.lon->dimensions)
        layout += '\n' + dimension.name + '\n' + std::to_string(dimension.length);
    for (const Variable& variable : file.header.variables) layout += '\n' + variable.name;
    return layout;
}

template <class Make>
PlacedGrid made(const Make& make) try {
    return make();
} catch (const Error& error) {
    throw Unplaceable(error.cause, error.remedy, error.questions);
}

}  // namespace

KnownGrid GridShelf::place(FileGrid grid) {
    const GridCoordinates& own = grid.coordinates;
    auto found = std::ranges::find_if(grids_, [&](const auto& entry) {
        return entry.first.nx == own.nx && contentOf(entry.first) == contentOf(own);
    });
    if (found == grids_.end()) {
        PlacedGrid placed =
            made([&] { return (grid.curvilinear ? makeCurvilinearGrid : makeRectilinearGrid)(own); });
        found = grids_.emplace(found, std::move(grid.coordinates), std::move(placed));
    }
    KnownGrid known = {found->second, grid.x, grid.y, grid.signs};
    std::ranges::copy(grid.assumptions, std::back_inserter(known.placed.assumptions));
    return known;
}

KnownGrid GridShelf::place(const std::shared_ptr<const CfFile>& file, const GridVariables& from) {
    if (from.lon->dimensions.size() < 2) return place(readGrid(*file, from));
    const std::string layout = layoutOf(*file, from);
    if (const auto found = byLayout_.find(layout); found != byLayout_.end()) {
        KnownGrid known = found->second.second;
        known.confirm = [file, from, digest = found->second.first, same = std::make_shared<Lazy<bool>>()] {
            if (same->get([&] { return digestOf(readGrid(*file, from).coordinates) == digest; })) return;
            throw Error(file->dataset.path() + " and the first file differ in their grid",
                        "open them separately");
        };
        return known;
    }
    FileGrid grid = readGrid(*file, from);
    const size_t digest = digestOf(grid.coordinates);
    return byLayout_.emplace(layout, std::pair(digest, place(std::move(grid)))).first->second.second;
}

GridShelf::Recipes GridShelf::recipes() && {
    Recipes all;
    for (auto& [coordinates, placed] : grids_)
        all[placed.grid.get()] = std::make_shared<GridCoordinates>(std::move(coordinates));
    return all;
}

PlacedGrid GridShelf::place(const ProjectedAxes& axes) {
    std::string key = std::string(bytesOf(axes.x)) + axes.units + std::string(bytesOf(axes.y));
    for (const auto& [name, attribute] : axes.mapping) key += name + attribute.text;
    if (!projected_.contains(key)) projected_.emplace(key, made([&] { return makeProjectedGrid(axes); }));
    return projected_.at(key);
}

PlacedGrid GridShelf::place(const MeshCoordinates& mesh) {
    const auto found = std::ranges::find_if(meshes_, [&](const auto& entry) { return entry.first == mesh; });
    return found != meshes_.end()
               ? found->second
               : meshes_.emplace_back(mesh, made([&] { return makeTriangularGrid(mesh); })).second;
}

}  // namespace fluxscope
