// Reads a vertical coordinate whose levels follow the sea floor and the surface.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/cf/cf_file.h"

namespace fluxscope {

// Names are those of variables of the source.
struct TerrainFormula {
    enum class Kind {
        Sigma,
        Original,    // CF's ocean_s_coordinate
        Transform1,  // its form g1, which is ROMS's Vtransform 1
        Transform2,  // g2
        Given,       // `levels` holds the height or depth of every cell
    };
    Kind kind = Kind::Sigma;
    bool bottomFirst = false;  // in the file; the values below are from the top down
    std::vector<double> s;     // -1 at the floor, 0 at the surface
    std::vector<double> stretching;
    std::vector<double> edgeS;  // at the interfaces of the layers, where the file tells; else empty
    std::vector<double> edgeStretching;
    double criticalDepthM = 0;
    std::string levels;       // holds s where it differs from place to place
    double depthPerUnit = 1;  // of given levels
    std::string surface;      // may be absent from the source
    std::string floor;
    bool operator==(const TerrainFormula&) const = default;

    // Metres below mean sea level, by the CF conventions' appendix D.
    double depthM(double sigma, double stretched, double surfaceM, double floorM) const;
};

bool followsTerrain(const Variable& vertical);

// `levels` is the dimension that it counts.
TerrainFormula readTerrainFormula(const CfFile& file, const Variable& vertical, const Dimension& levels);

}  // namespace fluxscope
