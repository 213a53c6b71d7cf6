// The inner loop of every mean and budget, in SIMD.
#pragma once

#include <cstdint>
#include <span>

namespace fluxscope {

// Over the cells that have a value.
struct MapSums {
    double areaM2 = 0;
    double positive = 0;  // of area times value, where the value is above zero
    double negative = 0;
};

// Adds a row to the sums, in double precision, and sets `seen` where it has a value.
void addRow(std::span<const float> values, const double* areasM2, int8_t* seen, MapSums& sums);

}  // namespace fluxscope
