// Polygons as people draw and store them, made into the rings that a Shape takes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/grid/lon_lat.h"

namespace fluxscope {

using Rings = std::vector<Path>;

// The ring may run either way round, cross the dateline or itself, or go round a pole.
Rings ringsInside(const Path& ring);

Rings unionOf(std::span<const Rings> parts);
Rings intersectionOf(const Rings& a, const Rings& b);

struct Feature {
    std::string name;
    std::vector<std::string> labels;  // all of its attributes that may name it
    Rings rings;
};

// Whether it is GeoJSON, a shapefile, a zipped one or a GeoPackage, by its name.
bool isPolygonFile(const std::string& path);

// Those with the label `wanted`, in any case; all if that is empty. Features of one name are joined. `path`
// may also be GeoJSON itself. Throws if there are none.
std::vector<Feature> readPolygons(const std::string& path, const std::string& wanted);

// Any feature as its file has it, but in longitude and latitude.
struct Outline {
    std::string name;
    std::vector<unsigned char> wkb;  // empty if it has no shape
    bool hasArea = false;
};
std::vector<Outline> readOutlines(const std::string& path);

// Without reading their polygons.
std::vector<std::string> featureNames(const std::string& path);

std::string toGeoJson(std::span<const Feature> features);

}  // namespace fluxscope
