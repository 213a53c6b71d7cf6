// Several sources against a reference, over the cells and steps that all of them have.
#pragma once

#include "analysis/sums/covers.h"

namespace fluxscope {

// Means over time, for each cell of the grid; NaN where there is none.
struct Ensemble {
    using Map = std::vector<float>;

    // All are on one grid with the same steps, and the first is the reference.
    Ensemble(std::span<const FieldPtr> fields, const Box& bounds, const Progress& progress);

    // Moves the reference by that much.
    void shiftReference(const Map& shift);

    Map timeShares;            // of the period, for which all have a value
    Map referenceShares;       // for which the reference has one
    std::vector<Map> means;    // of each, and last of the mean of all but the reference
    std::vector<Map> squares;  // of their differences from the reference
};

}  // namespace fluxscope
