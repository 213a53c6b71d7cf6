// One variable of one file, with its axes known: a field before it joins its series.
#pragma once

#include <array>
#include <memory>

#include "data/cf/coordinates.h"
#include "data/cf/packing.h"

namespace fluxscope {

struct StoredField {
    std::shared_ptr<const Dataset> dataset;
    Variable variable;
    Packing packing;
    FieldInfo
        info;  // its steps are as the file has them: perhaps out of order, repeated or without intervals

    // Which of the variable's dimensions are the step, the level, j and i; -1 for one that it lacks.
    std::array<int, 4> dimensionOf{-1, -1, -1, -1};
    bool bottomFirst = false;
    int firstColumn = 0;
    AxisSigns signs;

    void read(const Box& box, std::span<float> values) const;
};

}  // namespace fluxscope
