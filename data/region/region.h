// A named part of the Earth: a box, a polygon, a sea, or the cells of a mask.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "data/grid/grid.h"

namespace fluxscope {

struct Region {
    std::string name;                    // empty for a lone box or polygon
    std::shared_ptr<const Shape> shape;  // null for the cells of a mask
    // The share of each cell that lies in it.
    std::function<std::vector<double>(const Grid&)> coveredFractions;
    // For one of a mask: the share that lies in any of its regions, or is marked as sea outside them.
    std::function<std::vector<double>(const Grid&)> maskedFractions;
};

Region regionOf(std::string name, Shape shape);
Region everywhere();

// W,S,E,N; nothing if the text is not four numbers. Throws if they make no box.
std::optional<GeoBox> boxFromText(const std::string& text);

// What is given as numbers: a box, or the corners of a polygon. Empty if the text is anything else. Throws if
// the numbers make neither.
Path outlineFromText(const std::string& text);

// Numbers, FILE[:FEATURE], the name of a sea, "seas" for all of them, or GeoJSON. `overrides` are as for a
// Reference.
std::vector<Region> regionsFromText(const std::string& text,
                                    const std::map<std::string, std::string>& overrides = {});

// All that lies in any of them.
Region united(std::span<const Region> regions);

// Counts the share of each cell's sea, not of its area. So a coast that it follows takes nothing away.
Region relativeToSea(const Region& region, const std::vector<float>& seaFractions);

// Whether the text of a region names a sea, or several with + between them.
bool namesSeas(const std::string& text);

// Sorted.
std::vector<std::string> seaNames();

// GeoJSON that regionsFromText() turns into the same regions. Each must have a shape.
std::string asGeoJson(std::span<const Region> regions);

}  // namespace fluxscope
