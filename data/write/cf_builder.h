// Collects the variables of a CF layout, and keeps their names apart.
#pragma once

#include <set>

#include "data/write/cf_layout.h"

namespace fluxscope {

struct CfBuilder {
    CfLayout layout;
    std::set<std::string> taken;  // in lower case, since some file systems ignore case

    // A name that NetCDF and Zarr both accept, as near to the wanted one as is free.
    std::string freeName(std::string wanted);

    // One for each name, however often it is asked for.
    Dimension sharedDimension(const std::string& name, size_t length);

    void add(const std::string& name, std::vector<Dimension> dimensions, std::vector<double> values,
             Attributes attributes, SampleType type = SampleType::Float64);

    // Also adds the bounds, unless there are none. They have two or four values to each of the coordinate's.
    void addCoordinate(const std::string& name, std::vector<Dimension> dimensions, std::vector<double> values,
                       std::vector<double> bounds, Attributes attributes);

private:
    std::map<std::string, std::string> sharedNames_;
};

// What a variable on a grid must have.
struct GridPlacement {
    std::vector<Dimension> dimensions;
    Attributes attributes;
};

GridPlacement addGrid(CfBuilder& builder, const Grid& grid);

inline Attribute integerAttribute(int value) {
    return {std::to_string(value), {1.0 * value}, SampleType::Int32};
}

}  // namespace fluxscope
