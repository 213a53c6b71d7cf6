// Brings the two components of a C-grid's vector to the centres of its cells.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "data/field/field.h"

namespace fluxscope {

// Point (i, j) of one grid is at (i + di / 2, j + dj / 2) of another.
struct HalfCells {
    int di = 0;
    int dj = 0;
    bool operator==(const HalfCells&) const = default;

    bool isAlongI() const { return di % 2 != 0 && dj % 2 == 0; }
    bool isAlongJ() const { return di % 2 == 0 && dj % 2 != 0; }
};

struct Staggering {
    std::shared_ptr<const Grid> centres;
    std::array<HalfCells, 2> offsets;  // of the centres, in u's grid and in v's
};

// Where the faces lie is found from their positions, whatever the model's way of counting them. The centres
// are one of `others` if any fits, so that they are the grid of the source's scalars.
std::optional<Staggering> staggeringOf(const Grid& u, const Grid& v,
                                       std::span<const std::shared_ptr<const Grid>> others);

// Each is the mean of the two faces of a cell. A missing face counts as zero, as no water goes through land;
// a cell with both missing is missing; at the grid's edge the one face stands for both.
// Throws if the two are not staggered like that.
std::array<FieldPtr, 2> destaggered(const FieldPtr& u, const FieldPtr& v,
                                    std::span<const std::shared_ptr<const Grid>> others);

}  // namespace fluxscope
