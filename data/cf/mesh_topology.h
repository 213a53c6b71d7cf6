// Reads meshes of triangles, as UGRID and FVCOM store them.
#pragma once

#include <optional>

#include "data/cf/cf_file.h"
#include "data/grid/make_grid.h"

namespace fluxscope {

struct MeshTopology {
    const Variable* corners = nullptr;  // the nodes of each triangle
    const Variable* lon = nullptr;      // of the nodes
    const Variable* lat = nullptr;
    Dimension nodes;
    Dimension triangles;
    bool onTriangles = false;  // the variable that it was found for
};

// Nothing unless the variable lies on the nodes or the faces of a mesh.
std::optional<MeshTopology> findMesh(const CfFile& file, const Variable& variable);

MeshCoordinates readMesh(const CfFile& file, const MeshTopology& topology);

}  // namespace fluxscope
