// One map of a field, read for the part that a frame shows.
#pragma once

#include "data/field/field.h"
#include "render/map/map_frame.h"
#include "render/scene/timeline.h"

namespace fluxscope {

class MapValues {
public:
    // The field has one level. A grid that has far more cells in the frame than any page can show is thinned.
    MapValues(const Field& field, Moment moment, const MapFrame& frame);

    const FieldInfo& info() const { return info_; }

    // Nothing outside the grid, and NaN where the cell that holds the place has no value.
    std::optional<float> at(LonLat place, bool interpolates) const;

    // For Samples: evenly over the map, with the least and the greatest of all that was read.
    std::vector<float> sample(const MapFrame& frame) const;

private:
    FieldInfo info_;
    Box box_;
    std::vector<float> values_;
};

// Calls visit(place) on a coarse lattice of the map.
void forSamplePlaces(const MapFrame& frame, const std::function<void(LonLat)>& visit);

}  // namespace fluxscope
