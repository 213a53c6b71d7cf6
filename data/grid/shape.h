// A part of the Earth, and how much of any cell lies in it.
//
// It is held in the plane of longitude and the sine of latitude, where areas are true and a box is a
// rectangle. That plane is halved until each piece holds few edges, so that a cell is clipped only by those
// near it.
#pragma once

#include <memory>
#include <vector>

#include "data/grid/sphere.h"

namespace fluxscope {

class Shape {
public:
    Shape(const GeoBox& box);  // NOLINT(google-explicit-constructor)

    // Closed rings within -180..180 that do not cross: anticlockwise around the shape, and clockwise around
    // its holes.
    explicit Shape(std::vector<Path> rings);

    const std::vector<Path>& rings() const { return rings_; }
    bool isEverywhere() const;
    bool contains(LonLat place) const;

    // In these two, east is not wrapped: it is never less than west.
    bool cuts(const GeoBox& box) const;  // true if an edge may pass through it
    double shareOf(const GeoBox& cell) const;

    double shareOf(const sphere::Quad& cell) const { return shareOf(cell, 6); }

private:
    struct Piece;
    double shareOf(const sphere::Quad& cell, int halvingsLeft) const;

    std::vector<Path> rings_;
    std::shared_ptr<const Piece> plane_;
};

}  // namespace fluxscope
