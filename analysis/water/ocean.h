// The currents and the carbon of a source as a model has them, over the chosen steps.
#pragma once

#include "analysis/water/carbon.h"
#include "analysis/water/faces.h"

namespace fluxscope {

// One of the two components of the current.
struct Component {
    FieldPtr velocity;  // in m/s, on stored levels
    FieldPtr edgesM;    // on its grid, or on the centres
    // On a C-grid, the face after cell (i, j) is its (i + di, j + dj), and these may give that face's width.
    int di = 0;
    int dj = 0;
    std::vector<float> widthsM;            // on its own grid
    std::vector<float> perWidthAtCentres;  // in 1/m
};

struct Ocean {
    Ocean(const Source& source, const Arguments& arguments);

    const FieldInfo& info() const { return east->info(); }
    const Grid& grid() const { return *info().grid; }

    // Where a C-grid keeps the flow through a face; nothing if it has none there.
    std::optional<size_t> placeOf(const Face& face) const;

    // Of each cell, at the first step; 0 on land.
    std::vector<float> floorDepthsM() const;

    FieldPtr east;  // at the centres
    FieldPtr north;
    FieldPtr edgesM;
    FieldPtr carbon;  // in mmol m⁻³, on the same levels and steps; may be null
    bool isStaggered = false;
    std::array<Component, 2> components;  // along i and j if staggered, and else east and north
    DepthSpan span;
    std::vector<std::string> notes;
};

}  // namespace fluxscope
