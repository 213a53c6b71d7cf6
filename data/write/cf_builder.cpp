#include "data/write/cf_builder.h"

#include <algorithm>

#include "data/core/text.h"
#include "data/grid/grid_description.h"
#include "data/write/crs_wkt.h"

namespace fluxscope {
namespace {

Attributes longitudeAttributes() { return {{"standard_name", {"longitude"}}, {"units", {"degrees_east"}}}; }
Attributes latitudeAttributes() { return {{"standard_name", {"latitude"}}, {"units", {"degrees_north"}}}; }

Attributes asAxis(Attributes attributes, const char* axis) {
    attributes["axis"] = {axis};
    return attributes;
}

GridPlacement addRectilinear(CfBuilder& builder, GridCoordinates& cells) {
    const Dimension y{builder.freeName("lat"), cells.lat.size()};
    const Dimension x{builder.freeName("lon"), cells.lon.size()};
    builder.addCoordinate(y.name, {y}, cells.lat, cells.latBounds, asAxis(latitudeAttributes(), "Y"));
    builder.addCoordinate(x.name, {x}, cells.lon, cells.lonBounds, asAxis(longitudeAttributes(), "X"));
    return {{y, x}};
}

GridPlacement addCurvilinear(CfBuilder& builder, GridCoordinates& cells) {
    const std::vector<Dimension> plane{{builder.freeName("j"), static_cast<size_t>(cells.ny)},
                                       {builder.freeName("i"), static_cast<size_t>(cells.nx)}};
    const std::string lat = builder.freeName("lat");
    const std::string lon = builder.freeName("lon");
    builder.addCoordinate(lat, plane, std::move(cells.lat), std::move(cells.latBounds), latitudeAttributes());
    builder.addCoordinate(lon, plane, std::move(cells.lon), std::move(cells.lonBounds),
                          longitudeAttributes());
    return {plane, {{"coordinates", {lon + " " + lat}}}};
}

GridPlacement addProjected(CfBuilder& builder, const ProjectedAxes& axes) {
    const bool rotated = lowerCase(axes.units).starts_with("deg");
    const auto addAxis = [&](const char* name, const char* axis, const char* standardName,
                             const auto& values) {
        Dimension dimension{builder.freeName(name), values.size()};
        Attributes attributes = asAxis({{"standard_name", {standardName}}}, axis);
        if (!axes.units.empty()) attributes["units"] = {axes.units};
        builder.add(dimension.name, {dimension}, values, attributes);
        return dimension;
    };
    const Dimension y = addAxis("y", "Y", rotated ? "grid_latitude" : "projection_y_coordinate", axes.y);
    const Dimension x = addAxis("x", "X", rotated ? "grid_longitude" : "projection_x_coordinate", axes.x);
    Attributes mapping = axes.mapping;
    std::erase_if(mapping, [](const auto& entry) { return entry.first.starts_with('_'); });  // NetCDF's own
    if (const std::string wkt = crsWkt(axes); !wkt.empty()) mapping["crs_wkt"] = {wkt};
    const std::string name = builder.freeName("crs");
    builder.add(name, {}, {0}, mapping, SampleType::Int32);
    return {{y, x}, {{"grid_mapping", {name}}}};
}

// By the UGRID conventions, version 1.0.
GridPlacement addMesh(CfBuilder& builder, const Grid& grid, const MeshCoordinates& mesh) {
    const Dimension node{builder.freeName("node"), mesh.lon.size()};
    const Dimension face{builder.freeName("face"), mesh.triangles.size()};
    const auto addPlaces = [&](const Dimension& along, const auto& lon, const auto& lat) {
        const std::array names{builder.freeName(along.name + "_lon"), builder.freeName(along.name + "_lat")};
        builder.add(names[0], {along}, lon, longitudeAttributes());
        builder.add(names[1], {along}, lat, latitudeAttributes());
        return join(names, " ");
    };
    const std::string connectivity = builder.freeName("face_nodes");
    std::vector<double> corners;
    for (const auto& triangle : mesh.triangles)
        corners.insert(corners.end(), triangle.begin(), triangle.end());
    builder.add(connectivity, {face, builder.sharedDimension("corners", 3)}, corners,
                {{"cf_role", {"face_node_connectivity"}}, {"start_index", integerAttribute(0)}},
                SampleType::Int32);

    std::string places = addPlaces(node, mesh.lon, mesh.lat);
    Attributes topology{{"cf_role", {"mesh_topology"}},
                        {"topology_dimension", integerAttribute(2)},
                        {"node_coordinates", {places}},
                        {"face_node_connectivity", {connectivity}},
                        {"face_dimension", {face.name}}};
    if (mesh.onTriangles) {
        std::vector<double> lon;
        std::vector<double> lat;
        for (int i = 0; i < grid.nx(); ++i) {
            const LonLat centre = grid.position({1.0 * i, 0});
            lon.push_back(centre.lon);
            lat.push_back(centre.lat);
        }
        places = addPlaces(face, lon, lat);
        topology["face_coordinates"] = {places};
    }
    const std::string name = builder.freeName("mesh");
    builder.add(name, {}, {0}, topology, SampleType::Int32);
    builder.layout.attributes["Conventions"] = {"CF-1.8 UGRID-1.0"};
    return {
        {mesh.onTriangles ? face : node},
        {{"mesh", {name}}, {"location", {mesh.onTriangles ? "face" : "node"}}, {"coordinates", {places}}}};
}

}  // namespace

std::string CfBuilder::freeName(std::string wanted) {
    const auto forbidden = [](unsigned char c) { return c < ' ' || c == 127 || c == '/' || c == '\\'; };
    std::ranges::replace_if(wanted, forbidden, '_');
    wanted = trimmed(wanted);
    const unsigned char first = wanted.empty() ? 0 : wanted[0];
    if (first < 128 && std::isalnum(first) == 0) wanted.insert(0, "v");
    std::string name = wanted;
    for (int k = 2; !taken.insert(lowerCase(name)).second; ++k) name = wanted + "_" + std::to_string(k);
    return name;
}

Dimension CfBuilder::sharedDimension(const std::string& name, size_t length) {
    if (!sharedNames_.contains(name)) sharedNames_[name] = freeName(name);
    return {sharedNames_[name], length};
}

void CfBuilder::add(const std::string& name, std::vector<Dimension> dimensions, std::vector<double> values,
                    Attributes attributes, SampleType type) {
    layout.variables.push_back({.variable = {.name = name,
                                             .type = type,
                                             .dimensions = std::move(dimensions),
                                             .attributes = std::move(attributes)},
                                .values = std::move(values)});
}

void CfBuilder::addCoordinate(const std::string& name, std::vector<Dimension> dimensions,
                              std::vector<double> values, std::vector<double> bounds, Attributes attributes) {
    const size_t each = bounds.size() / values.size();
    const std::string boundsName = freeName(name + "_bnds");
    if (each > 0) attributes["bounds"] = {boundsName};
    add(name, dimensions, std::move(values), std::move(attributes));
    if (each == 0) return;
    dimensions.push_back(sharedDimension(each == 2 ? "bnds" : "vertices", each));
    add(boundsName, std::move(dimensions), std::move(bounds), {});
}

GridPlacement addGrid(CfBuilder& builder, const Grid& grid) {
    GridDescription description = grid.description();
    GridPlacement placement = description.mesh        ? addMesh(builder, grid, *description.mesh)
                              : description.projected ? addProjected(builder, *description.projected)
                              : grid.kind() == Grid::Kind::Rectilinear
                                  ? addRectilinear(builder, description.cells)
                                  : addCurvilinear(builder, description.cells);
    if (!description.cells.areasM2.empty()) {
        const std::string name = builder.freeName("cell_area");
        Attributes attributes = placement.attributes;
        attributes.insert({{"standard_name", {"cell_area"}}, {"units", {"m2"}}});
        builder.add(name, placement.dimensions, std::move(description.cells.areasM2), attributes);
        placement.attributes["cell_measures"] = {"area: " + name};
    }
    return placement;
}

}  // namespace fluxscope
