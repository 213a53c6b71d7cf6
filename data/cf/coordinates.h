// Recognises CF coordinates and reads them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/core/error.h"
#include "data/dataset/dataset.h"
#include "data/field/field.h"
#include "data/grid/make_grid.h"

namespace fluxscope {

// A dataset, seen through its header with the user's overrides applied.
struct CfFile {
    const Dataset& dataset;
    const Header& header;
};

enum class Role { None, Longitude, Latitude, Vertical, Time };

// What the variable measures, if it is used as a coordinate.
Role roleOf(const Variable& variable);

// The readers below throw this when a coordinate's metadata cannot be used. A plain Error is a failed read.
struct Unplaceable : Error {
    using Error::Error;
};

struct FileTimes {
    TimeAxis axis;  // in the file's order, and with intervals only where the file has bounds
    std::vector<std::string> assumptions;
};

FileTimes readTimes(const CfFile& file, const Variable& time);

struct FileLevels {
    DepthAxis axis;
    bool bottomFirst = false;  // in the file
    std::vector<std::string> assumptions;
};

FileLevels readLevels(const CfFile& file, const Variable& vertical);

// Whether a grid's x and y, along which its vectors are given, rise (1) or fall (-1) with i and j.
struct AxisSigns {
    int x = 1;
    int y = 1;
};

struct FileGrid {
    GridCoordinates coordinates;
    bool curvilinear = false;
    Dimension x;
    Dimension y;
    AxisSigns signs;
    std::vector<std::string> assumptions;
};

// `area` may be null.
FileGrid readGrid(const CfFile& file, const Variable& lon, const Variable& lat, const Variable* area);

}  // namespace fluxscope
