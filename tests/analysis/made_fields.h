// Small files for the tests of operations, and ways to look into what they give.
#pragma once

#include "data/core/atomic_file.h"
#include "data/field/derived.h"
#include "tests/analysis/running.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

namespace fluxscope::test {

inline const std::vector<std::string> mapAxes = {"time", "lat", "lon"};
inline const std::vector<std::string> volumeAxes = {"time", "depth", "lat", "lon"};

inline NetcdfBuilder::Values all(double value) {
    return [value](At) { return value; };
}

// Cells of that many degrees, from the south-west corner.
inline NetcdfBuilder cellsOver(const GeoBox& box, double degrees, const std::string& name = "file.nc") {
    NetcdfBuilder builder(scratchPath(name));
    builder.lat(evenly(box.south + degrees / 2, degrees, std::lround((box.north - box.south) / degrees)))
        .lon(evenly(box.west + degrees / 2, degrees, std::lround(box.widthDegrees() / degrees)));
    return builder;
}

// Its coordinate counts the months from 0.5, all of one length unless a calendar is given.
inline NetcdfBuilder monthly(NetcdfBuilder builder, int count, int year = 2000,
                             const std::string& calendar = "360_day") {
    builder.time(evenly(0.5, 1, count), "months since " + std::to_string(year) + "-01-01", calendar);
    return builder;
}

inline double areaM2(const GeoBox& box) {
    return earthRadiusM * earthRadiusM * box.widthDegrees() * radiansPerDegree *
           (std::sin(box.north * radiansPerDegree) - std::sin(box.south * radiansPerDegree));
}

inline std::string textFile(const std::string& text, const std::string& name = "table.csv") {
    const std::string path = scratchPath(name);
    writeTextAtomically(path, text);
    return path;
}

inline Options plus(Options options, const Options& more) {
    for (const auto& [name, value] : more) options[name] = value;
    return options;
}

// Runs an operation with -o, and gives the file.
inline SourceSpec writtenBy(const std::string& name, const SourceSpec& source, const Options& options) {
    const std::string path = scratchPath();
    run(name, source, plus(options, {{"output", path}}));
    return {{path}};
}

inline double valueOf(const Field& field, LonLat place, int step = 0, int level = 0) {
    const Grid& grid = *field.info().grid;
    const int cell = static_cast<int>(grid.cellAt(place).value());
    return valuesIn(field, {{step, 1}, {level, 1}, {cell / grid.nx(), 1}, {cell % grid.nx(), 1}})[0];
}

inline double valueOf(const SourceSpec& source, const std::string& name, LonLat place, int step = 0,
                      int level = 0) {
    return valueOf(*openSource(source)->field(name), place, step, level);
}

inline std::string notesOf(const Result& result) {
    std::string all;
    for (const std::string& note : result.notes) all += note + " ";
    return all;
}

inline std::string faultOf(const std::string& name, const SourceSpec& source, const Options& options = {}) {
    return errorOf([&] { run(name, source, options); }).what();
}

}  // namespace fluxscope::test
