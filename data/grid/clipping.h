// The areas that quads on the sphere share, and the caps that tell quickly which cannot.
#pragma once

#include <span>

#include "data/grid/sphere.h"

namespace fluxscope::sphere {

// In steradians. The second is convex.
double sharedArea(const Quad& quad, const Quad& other);

// The third of a triangle that is nearest to its first corner.
inline Quad thirdOf(Vector own, Vector next, Vector last) {
    return {own, normalised(own + next), normalised(own + next + last), normalised(own + last)};
}

struct Cap {
    Vector centre;
    double chord = 0;
};

// It also holds the great circles between them. With NaN among them, it is apart from no other.
Cap capAround(std::span<const Vector> points);

inline bool areApart(const Cap& a, const Cap& b) { return length(a.centre - b.centre) > a.chord + b.chord; }

}  // namespace fluxscope::sphere
