// Gathers observations by the cell and the step of a field that they belong to.
#pragma once

#include <cmath>

#include "data/field/field.h"

namespace fluxscope {

struct Observation {
    int platform = 0;
    double seconds = 0;  // the middle of its record
    LonLat place;
    double depthM = NAN;
    std::array<double, 3> values{};  // the first is never missing
};

// The mean of those of one platform, or of all.
struct Pair {
    int step = 0;
    int level = 0;
    size_t cell = 0;
    int platform = 0;  // the first
    double count = 0;
    double seconds = 0;
    std::array<double, 3> values{};
    float field = NAN;
    float other = NAN;
};

class Pairing {
public:
    struct Reach {
        double distanceM = 0;  // to the centre of a cell with a value, where its own has none
        double seconds = 0;    // beyond the ends of a step
        double topM = 10;      // of what a field without depth stands for
    };

    Pairing(FieldPtr field, Reach reach) : field_(std::move(field)), reach_(reach) {}

    void add(const Observation& observation);

    // `other`, which may be null, has the field's grid and steps and no depth.
    std::vector<Pair> pairs(const FieldPtr& other, bool keepsPlatformsApart);

    // How many found no step, no level, and no cell with a value.
    std::array<size_t, 3> unpaired{};

private:
    struct Sums {
        double count = 0;
        double seconds = 0;
        std::array<double, 3> place{};  // as a vector
        std::array<double, 3> values{};
        std::array<double, 3> counts{};

        void add(const Sums& more);
    };
    using Key = std::tuple<int, int, size_t, int>;  // step, level, cell and platform

    std::optional<int> stepOf(double seconds) const;
    std::optional<size_t> cellWithValue(size_t own, const Sums& sums, const Box& box,
                                        std::span<const float> values) const;
    IndexRange reachAround(size_t cell, bool isAlongRows) const;

    FieldPtr field_;
    Reach reach_;
    std::map<Key, Sums> sums_;
};

}  // namespace fluxscope
