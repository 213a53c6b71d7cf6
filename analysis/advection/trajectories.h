// The paths of particles: what they meet on the way, and how they are stored.
#pragma once

#include "analysis/operation/operation.h"
#include "data/write/cf_layout.h"

namespace fluxscope {

struct Trajectories {
    TimeAxis axis;  // only for its calendar and epoch
    std::vector<double> times;
    std::vector<Cell> ids;
    std::vector<FieldInfo> sampled;
    // Longitude, latitude, depth and then each sampled variable, by particle and time (fastest). NaN after a
    // path's end.
    std::vector<std::vector<double>> columns;

    Table table() const;

    // CF's multidimensional form.
    void write(const std::string& path, const Provenance& provenance) const;
};

// Linear in space and time between the cells that have a value. NaN outside the field. `clock` is the axis of
// `seconds`.
std::vector<double> sampleAt(const FieldPtr& field, const std::optional<TimeAxis>& clock, double seconds,
                             std::span<const LonLat> places, std::span<const double> depthsM);

}  // namespace fluxscope
