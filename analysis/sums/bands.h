// Means over a region in bands of latitude or longitude, or over all of it.
#pragma once

#include "analysis/operation/step_means.h"
#include "analysis/sums/covers.h"

namespace fluxscope {

class Bands {
public:
    enum class Along { Latitude, Longitude, Nothing };

    // The rows or columns of a longitude-latitude grid. On any other, bands as wide as a cell, which take
    // cells by their centres.
    Bands(const FieldInfo& field, const Arguments& arguments, Along along);

    // Increasing. Longitudes run on past 180.
    const std::vector<double>& degrees() const { return degrees_; }
    const Covers& covers() const { return covers_; }

    // For each level and band (fastest), the area with a value, and the sum of area times value.
    Numbers sumsOf(const Field& field, int step) const;

    double bytesToRead(const FieldInfo& field) const;

private:
    Covers covers_;
    std::vector<double> degrees_;
    std::vector<int> bandOfCell_;  // within the bounds of the region
};

// The regions of --region as one.
std::vector<Region> asOneRegion(const Arguments& arguments);

}  // namespace fluxscope
