// The places, lines, boxes and polygons that an analysis has as numbers, which the view shows and lets be
// dragged.
#pragma once

#include "app/workspace/workspace.h"

namespace fluxscope {

struct DrawnShape {
    enum class Kind { Point, Line, Box, Polygon };

    Kind kind = Kind::Point;
    Path corners;        // a box's begin in the south-west
    std::string option;  // that holds it
    size_t entry = 0;    // among that option's values

    // Closed, for a box or a polygon.
    Path outline() const;

    // With one corner, or with -1 all of them, moved by that many degrees.
    DrawnShape moved(int corner, LonLat by) const;

    // As the command line takes it, in round numbers.
    std::string text() const;
};

std::vector<DrawnShape> shapesOf(const Analysis& analysis);

void replaceShape(Analysis& analysis, const DrawnShape& shape);

}  // namespace fluxscope
