// Reads single values, for the tests of the formats.
#pragma once

#include "data/core/text.h"
#include "data/dataset/dataset.h"
#include "data/source/source.h"
#include "tests/support/support.h"

namespace fluxscope::test {

inline FieldPtr fieldOf(const std::string& path, const std::string& name = {}) {
    return openSource({{path}})->field(name);
}

inline float valueAt(const Field& field, LonLat place, int step = 0, int level = 0) {
    const Grid& grid = *field.info().grid;
    const int cell = grid.cellAt(place).value();
    float value = 0;
    field.read({{step, 1}, {level, 1}, {cell / grid.nx(), 1}, {cell % grid.nx(), 1}}, {&value, 1});
    return value;
}

// All the stored samples of a variable.
template <class Sample>
std::vector<Sample> samplesOf(const Dataset& dataset, const std::string& name) {
    const Variable* variable = dataset.header().variable(name);
    if (!variable || sampleBytes(variable->type) != sizeof(Sample)) throw Error("there is no such " + name);
    Slab whole{std::vector<size_t>(variable->dimensions.size())};
    for (const Dimension& dimension : variable->dimensions) whole.count.push_back(dimension.length);
    std::vector<Sample> samples(product(whole.count));
    dataset.read(*variable, whole, std::as_writable_bytes(std::span(samples)));
    return samples;
}

// The structural metadata of an HDF-EOS file with one grid of 4 by 3 cells, and one field on it.
inline std::string eosGridText(const std::string& placement, const std::string& dataType) {
    return "GROUP=SwathStructure\nEND_GROUP=SwathStructure\nGROUP=GridStructure\n\tGROUP=GRID_1\n"
           "\t\tGridName=\"Land\"\n\t\tXDim=4\n\t\tYDim=3\n" +
           placement +
           "\t\tGROUP=Dimension\n\t\tEND_GROUP=Dimension\n\t\tGROUP=DataField\n\t\t\tOBJECT=DataField_1\n"
           "\t\t\t\tDataFieldName=\"leaf index\"\n\t\t\t\tDataType=" +
           dataType +
           "\n\t\t\t\tDimList=(\"YDim\",\"XDim\")\n\t\t\tEND_OBJECT=DataField_1\n\t\tEND_GROUP=DataField\n"
           "\t\tGROUP=MergedFields\n\t\tEND_GROUP=MergedFields\n\tEND_GROUP=GRID_1\nEND_GROUP=GridStructure\n"
           "GROUP=PointStructure\nEND_GROUP=PointStructure\nEND\n";
}

}  // namespace fluxscope::test
