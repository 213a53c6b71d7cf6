// Where particles start: at a place, along a line, over a region, or at the rows of a table.
#pragma once

#include "analysis/advection/drift.h"
#include "analysis/operation/operation.h"

namespace fluxscope {

struct Seeds {
    std::vector<Drift::Position> starts;
    std::vector<Cell> ids;  // a table's own; empty if they count from 0
    std::vector<std::string> notes;
};

// By --from, --seeds, or --count with --line or --region. `east` tells water from land at that step.
Seeds seedsOf(const Field& east, int step, const Arguments& arguments);

}  // namespace fluxscope
