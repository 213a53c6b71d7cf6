// One variable of one file, with its axes known: a field before it joins its series.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "data/cf/coordinates.h"
#include "data/cf/packing.h"
#include "data/cf/terrain_formula.h"
#include "data/field/field.h"

namespace fluxscope {

struct StoredField {
    std::shared_ptr<const Dataset> dataset;
    Variable variable;
    Packing packing;
    // Its steps are as the file has them: perhaps out of order, repeated or without intervals.
    FieldInfo info;
    // If its levels follow the terrain. The depth axis then only counts them.
    std::shared_ptr<const TerrainFormula> terrain;

    // Which of the variable's dimensions are the step, the level, j and i; -1 for one that it lacks.
    std::array<int, 4> dimensionOf{-1, -1, -1, -1};
    std::vector<std::pair<int, size_t>> chosen;  // further dimensions, and the index to read of each
    bool bottomFirst = false;
    int firstColumn = 0;
    AxisSigns signs;
    std::shared_ptr<const std::vector<bool>> holes;  // see PlacedGrid
    std::function<void()> confirmGrid;               // see KnownGrid

    void read(const Box& box, std::span<float> values) const;

private:
    void readInOrder(const Box& box, int factor, std::span<float> values) const;
};

}  // namespace fluxscope
