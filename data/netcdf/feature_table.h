// CF's discrete sampling geometries (points, series, profiles and trajectories), and Argo's profiles, as
// rows.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace fluxscope {

struct FeatureTable {
    // Coordinates are named platform, time (UTC), lon, lat and depth; the others keep their names, and a
    // variable's flag is NAME_QC.
    std::vector<std::string> headings;
    std::vector<std::string> units;
    std::vector<double> goodFlags;  // where flag_meanings tells them
    std::vector<std::string> textHeadings;
    std::vector<std::string> leftOut;
    bool isArgo = false;
};

// `take` gets the cells of each sample that has any value. Throws if the file holds no such features.
FeatureTable readFeatures(const std::string& path,
                          const std::function<void(const std::vector<std::string>&)>& take);

}  // namespace fluxscope
