// Brings fields onto the grid and the steps of another.
#pragma once

#include <map>

#include "data/align/remap.h"

namespace fluxscope {

class Aligner {
public:
    // Finer fields are averaged by area. Coarser ones are interpolated, and extended by up to `reachM` where
    // that leaves cells without a value; or with no reach, they too are averaged by area, which keeps their
    // totals.
    Aligner(FieldInfo like, std::optional<double> reachM) : like_(std::move(like)), reachM_(reachM) {}

    const FieldInfo& like() const { return like_; }

    // It keeps its own levels, and its assumptions say what was done. Throws if the two do not overlap.
    FieldPtr fit(const FieldPtr& field);

private:
    FieldInfo like_;
    std::optional<double> reachM_;
    std::map<std::shared_ptr<const Grid>, std::shared_ptr<const Remap>> remaps_;
};

}  // namespace fluxscope
