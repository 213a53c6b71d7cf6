// The trend of every cell of a field, in bounded memory.
#pragma once

#include "analysis/statistics/time_design.h"
#include "analysis/sums/covers.h"

namespace fluxscope {

struct TrendRequest {
    FieldPtr field;  // without depth
    TimeDesign design;
    CoversPtr covers;
    bool isTheilSen = false;
    bool allowsForAutocorrelation = true;
    int leastCount = 3;
    bool sumsRegions = true;
};

// `take` is called once for each cell of the regions in these rows that has enough values, from any thread.
// Returns the sums of each step and region (fastest).
std::vector<FineSums> fitCells(const TrendRequest& request, const Box& rows,
                               const std::function<void(size_t cell, const TrendFit&)>& take,
                               const Progress& progress);

}  // namespace fluxscope
