// From stored samples to values: scale and offset, and the ways in which a file marks what is missing.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "data/core/error.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

class Packing {
public:
    Packing() = default;

    // Throws if the attributes leave it unknown what the samples mean.
    explicit Packing(const Variable& variable);

    // Set if the attributes leave it unknown which samples are missing.
    const std::optional<Error>& fault() const { return fault_; }

    // NaN where missing.
    void read(const Dataset& dataset, const Variable& variable, const Slab& slab,
              std::span<float> values) const;

    // The whole of a coordinate, in double precision. A valid range is ignored, since files often keep a
    // stale one after their longitudes have been shifted.
    static std::vector<double> readCoordinate(const Dataset& dataset, const Variable& variable);

private:
    struct AsCoordinate {};
    Packing(const Variable& variable, AsCoordinate);

    void addMarkers(const Attribute& attribute);
    double asStored(const Attribute& attribute, double number) const;
    void narrowRange(const Attribute& attribute, double least, double most);
    template <class Value>
    void unpack(const Dataset& dataset, const Variable& variable, const Slab& slab,
                std::span<Value> values) const;

    SampleType type_ = SampleType::Float32;
    double scale_ = 1;
    double offset_ = 0;
    bool hasOwnMarkers_ = false;
    std::optional<Error> fault_;
    // These three are in stored units.
    std::vector<double> markers_;
    double least_ = -std::numeric_limits<float>::max();
    double most_ = std::numeric_limits<float>::max();
};

}  // namespace fluxscope
