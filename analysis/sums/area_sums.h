// Sums fields over regions, step by step: the pass that means and budgets share.
#pragma once

#include <functional>
#include <vector>

#include "analysis/operation/selection.h"
#include "analysis/sums/covers.h"

namespace fluxscope {

struct SumRequest {
    std::vector<FieldPtr> fields;  // on one grid, with the same steps
    StepRange steps;
    LevelBlend depth;
    CoversPtr covers;
    bool findDomain =
        false;          // of the first field, which takes a look at the steps that were not asked for, too
    int partLimit = 0;  // 0 for what suits
    FieldPtr statedDomain;  // a map whose cells with a value belong to the domain too; may be null
};

struct AreaSums {
    std::vector<MapSums> all;  // by step of those asked for, field and region (fastest)
    size_t fieldCount = 1;
    size_t regionCount = 1;
    std::vector<double> domainsM2;  // of each region's cells that ever have data
    int stepsSurveyed = 0;          // for the domain; a sample if the series is very long

    const MapSums& at(size_t step, size_t region, size_t field = 0) const {
        return all[(step * fieldCount + field) * regionCount + region];
    }
};

// Each step is summed row by row within one part, so that the sums depend neither on the number of parts
// nor on how the file is chunked. The merge throws if the first field has no value at all in any region.
Plan planAreaSums(const SumRequest& request, std::function<Result(const AreaSums&)> finish);

[[noreturn]] void throwAllMissing(const FieldInfo& field, const Covers& covers);

}  // namespace fluxscope
