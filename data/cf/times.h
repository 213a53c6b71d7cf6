// Reads a file's times: from a coordinate, or else from its attributes or its name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/cf/cf_file.h"
#include "data/time/time_axis.h"

namespace fluxscope {

struct FileTimes {
    TimeAxis axis;  // in the file's order, and with intervals only where the file gives them
    std::vector<std::string> assumptions;
};

FileTimes readTimes(const CfFile& file, const Variable& time);

// A climatology's months, counted from 1. They are dated in year 0.
FileTimes monthsOfTheYear(const std::vector<double>& months);

// One step from time_coverage_start and time_coverage_end.
std::optional<FileTimes> timeOfAttributes(const Attributes& attributes);

// One step from a file's name, by a pattern with %Y and any of %m, %d, %j, %H and %M.
FileTimes timeOfName(const std::string& path, const std::string& pattern);

}  // namespace fluxscope
