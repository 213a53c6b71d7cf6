// Sums a field over a region, step by step: the pass that means and budgets share.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analysis/operation/selection.h"
#include "analysis/sums/row_sums.h"

namespace fluxscope {

struct SumRequest {
    FieldPtr field;
    StepRange steps;
    LevelBlend depth;
    std::optional<GeoBox> region;
    bool findDomain = false;  // which takes a look at the steps that were not asked for, too
    int partLimit = mostParts;
};

struct AreaSums {
    std::vector<MapSums> steps;  // for those asked for
    double domainM2 = 0;         // of the region's cells that ever have data
    int stepsSurveyed = 0;       // for the domain; a sample if the series is very long
};

// Each step is summed row by row within one part, so that the sums depend neither on the number of parts
// nor on how the file is chunked. The merge throws if the steps have no value at all in the region.
Plan planAreaSums(const SumRequest& request, std::function<Result(const AreaSums&)> finish);

}  // namespace fluxscope
