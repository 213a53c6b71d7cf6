// A field that is held as the compressed chunks of a NetCDF file, which the writer then only has to copy.
#pragma once

#include "data/chunks/byte_source.h"
#include "data/field/field.h"

namespace fluxscope {

// One step of a box of readingBoxes().
Bytes chunkOf(const FieldInfo& info, std::span<const float> values);

class ChunkedField : public Field {
public:
    using Field::Field;

    // As chunkOf() made it.
    virtual Bytes chunk(int step, int level, int firstRow) const = 0;

    void read(const Box& box, std::span<float> values) const override;
};

}  // namespace fluxscope
