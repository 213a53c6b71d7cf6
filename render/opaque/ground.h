// The sea floor and the land.
#pragma once

#include <QSize>
#include <vector>

#include "data/source/source.h"
#include "render/opaque/mesh.h"

namespace fluxscope {

// Heights in metres on a lattice of the chart: negative at sea, NaN outside the data's grid.
struct Relief {
    QSize lattice;
    std::vector<float> heightsM;
};

inline constexpr int reliefSide = 256;

// From the source's bathymetry or topography, and without one from where the field's columns end.
Relief readRelief(const Source& source, const Field& field, const Chart& chart, int longestSide,
                  const Progress& progress);

struct Ground {
    std::shared_ptr<const Mesh>
        surface;  // for the map art of the chart, or on the globe that of the whole Earth
    std::shared_ptr<const Mesh> walls;  // down from its edges, so that it is a solid block
};

// `relief` may be null, for level ground. It takes every `stride`-th node.
Ground groundOf(const Setting& setting, const Relief* relief, Vec3 lightDirection, int stride);

}  // namespace fluxscope
