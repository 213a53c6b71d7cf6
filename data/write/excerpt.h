// A part of a field, as a field of its own.
#pragma once

#include <map>

#include "data/region/region.h"
#include "data/write/grid_cut.h"

namespace fluxscope {

// Makes excerpts. Those of fields that share a grid or the depths of their cells share them too.
class Excerpts {
public:
    explicit Excerpts(std::optional<Region> region = {}) : region_(std::move(region)) {}

    // Cells that lie wholly outside the region are missing.
    FieldPtr of(const FieldPtr& field, StepRange steps);

private:
    std::optional<Region> region_;
    std::map<std::shared_ptr<const Grid>, std::shared_ptr<const GridCut>> cuts_;
    std::map<std::tuple<FieldPtr, int, int>, FieldPtr> made_;
};

}  // namespace fluxscope
