// What the window shows of a library: its variables, its names, and its stations and tracks.
#pragma once

#include "data/field/field.h"

namespace fluxscope {

struct Overview {
    struct Platform {
        std::string name;
        std::vector<Path> runs;  // thinned; a station has one of one place
    };
    struct Observed {
        std::string name;
        std::string units;
        std::string platform;  // that has most of it
        double count = 0;
    };

    std::vector<Platform> platforms;
    std::vector<Observed> variables;
    std::vector<std::string> versionNames;
    bool lacksTracks = false;  // the older ones, where there are too many to look at

    // It has no values, and only spans the platforms, so that a view can be fitted to them.
    FieldPtr field() const;
};

// Of its latest version.
Overview overviewOf(const std::string& folder);

}  // namespace fluxscope
