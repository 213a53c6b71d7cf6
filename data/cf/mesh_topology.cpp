#include "data/cf/mesh_topology.h"

#include <algorithm>

#include "data/cf/coordinates.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

std::optional<MeshTopology> topologyOf(const CfFile& file, const Variable& variable, const Variable* corners,
                                       const std::string& nodeCoordinates) {
    if (!corners || corners->dimensions.size() != 2 || corners->type == SampleType::Other) return {};
    MeshTopology mesh = {corners};
    for (const std::string& name : split(nodeCoordinates)) {
        const Variable* coordinate = file.find(name, *corners);
        if (coordinate && file.role(*coordinate) == Role::Longitude) mesh.lon = coordinate;
        if (coordinate && file.role(*coordinate) == Role::Latitude) mesh.lat = coordinate;
    }
    if (!mesh.lon || !mesh.lat || mesh.lon->dimensions.size() != 1 ||
        mesh.lat->dimensions != mesh.lon->dimensions)
        return {};
    mesh.nodes = mesh.lon->dimensions[0];
    const std::vector<Dimension>& along = corners->dimensions;
    const bool cornersLast =
        along[1].length == 3 || (along[0].length != 3 && along[1].length < along[0].length);
    mesh.triangles = along[cornersLast ? 0 : 1];
    mesh.onTriangles = indexOf(variable, mesh.triangles) >= 0;
    if (!mesh.onTriangles && indexOf(variable, mesh.nodes) < 0) return {};
    return mesh;
}

}  // namespace

std::optional<MeshTopology> findMesh(const CfFile& file, const Variable& variable) {
    const auto described = [&](const Variable& mesh) {
        if (!mesh.attribute("face_node_connectivity")) return std::optional<MeshTopology>();
        return topologyOf(file, variable, file.find(mesh.text("face_node_connectivity"), mesh),
                          mesh.text("node_coordinates"));
    };
    if (const Variable* named =
            variable.attribute("mesh") ? file.find(variable.text("mesh"), variable) : nullptr) {
        if (auto mesh = described(*named)) return mesh;
    }
    for (const Variable& other : file.header.variables) {
        if (auto mesh = other.dimensions.size() <= 1 ? described(other) : std::nullopt) return mesh;
    }
    return topologyOf(file, variable, file.find("nv", variable), "lon lat");  // FVCOM's names
}

MeshCoordinates readMesh(const CfFile& file, const MeshTopology& topology) {
    MeshCoordinates mesh = {
        readDegrees(file, *topology.lon), readDegrees(file, *topology.lat), {}, topology.onTriangles};
    if (std::ranges::max(mesh.lon) == std::ranges::min(mesh.lon))
        throw Unplaceable("its nodes all have the same longitude");
    const std::vector<double> corners = file.values(*topology.corners);
    const size_t count = topology.triangles.length;
    const size_t each = corners.size() / count;
    const bool cornersLast = topology.corners->dimensions[0] == topology.triangles;
    // UGRID counts from 0 unless it says otherwise, and FVCOM from 1 without saying so.
    const Attribute* start = topology.corners->attribute("start_index");
    const bool lacksZero = std::ranges::count(corners, 0.0) == 0 &&
                           std::ranges::count(corners, static_cast<double>(mesh.lon.size())) > 0;
    const double first = start && !start->numbers.empty() ? start->numbers[0] : lacksZero ? 1 : 0;
    mesh.triangles.resize(count);
    for (size_t n = 0; n < count; ++n) {
        for (size_t k = 0; k < each; ++k) {
            const double node = corners[cornersLast ? n * each + k : k * count + n] - first;
            if (k < 3)
                mesh.triangles[n][k] = node >= 0 && node < mesh.lon.size() ? static_cast<int>(node) : -1;
            if (each < 3 || (k >= 3 && node >= 0))
                throw Unplaceable("its mesh has faces that are not triangles");
        }
    }
    return mesh;
}

}  // namespace fluxscope
