// Writes one slice of a batch's records as its tables.
#pragma once

#include "analysis/library/staging.h"

namespace fluxscope {

// A day, a month or a year, whose rows share files.
struct Period {
    std::string name;
    int firstDay = 0;  // since 1970
};

struct SliceOrder {
    std::string from;  // a table, and the condition that picks its rows
    size_t mostRows = 0;
    int firstDay = 0;  // of those rows, in UTC
    int lastDay = 0;
    std::span<const Period> periods;
    std::span<const Measured> series;
    bool hasPositions = false;
    bool moves = false;
    std::string folder;
    int number = 0;  // names its files
};

// Returns its files within the folder, by table. The sums of days that other slices may have a share in are
// "edges".
std::map<std::string, std::vector<std::string>> writeSlice(const SliceOrder& order, const Database& database);

}  // namespace fluxscope
