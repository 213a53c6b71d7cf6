// A figure, as a plain value: panels on a page. docs/figures.md explains each member.
#pragma once

#include "render/scene/scene.h"

namespace fluxscope {

// How values become colours.
struct Shading {
    std::string colourMap;  // empty for what suits the variable
    bool reversed = false;
    std::optional<Range> range;  // if absent, a robust one
    bool logarithmic = false;
    int steps = 0;               // 0 for a continuous bar; without a range, about this many round ones
    std::vector<double> levels;  // or their edges, increasing
    bool smooth = false;         // between the cells' centres; with steps, that makes filled contours
    std::string title;           // empty for the variable's
    bool operator==(const Shading&) const = default;
};

struct MapLook {
    enum class Land { Automatic, Over, Under, None };

    std::string projection;  // a preset, a PROJ string or a code; empty for what suits the grid
    std::optional<double> centralLon;
    std::optional<double> centralLat;
    std::optional<GeoBox> extent;  // the grid's if absent
    Land land = Land::Automatic;
    bool graticule = true;
    bool operator==(const MapLook&) const = default;
};

struct Panel {
    enum class Kind { Map, View, Plot };

    Kind kind = Kind::Map;
    std::string title;
    int span = 1;       // columns
    double aspect = 0;  // height over width, of a view or a plot; 0 for the usual

    // Variables are the source's, or else the maps of an analysis.
    int source = 0;
    int analysis = -1;
    std::string variable;
    std::string time;  // as --time, whose steps are averaged, or "all"; empty to follow the timeline
    std::optional<double> depthM;
    Shading shading;

    MapLook map;
    std::string contours;  // the variable of the lines
    std::vector<double> contourLevels;
    std::string east;  // those of the arrows
    std::string north;
    double arrowKey = 0;               // 0 for a round value
    std::string stipple;               // the variable that is positive where there are dots
    std::vector<std::string> regions;  // to outline, as --region

    std::optional<Range> xRange;  // of a plot
    std::optional<Range> yRange;
    DepthScale depthScale = DepthScale::Linear;

    std::optional<Scene> scene;  // of a view; if absent, the workspace's own

    bool operator==(const Panel&) const = default;
};

struct Page {
    std::vector<Panel> panels;
    double widthMm = 180;
    double heightMm = 0;  // 0 for what the panels need
    int columns = 1;
    double fontPt = 8;
    std::string font;  // empty for the program's own
    bool letters = true;
    bool sharedBars = true;  // among the panels whose bars would have the same title and options
    bool dark = false;
    bool transparent = false;
    double dpi = 300;
    bool operator==(const Page&) const = default;
};

inline constexpr size_t mostPanels = 26;
inline constexpr double pointsPerMm = 72 / 25.4;

}  // namespace fluxscope
