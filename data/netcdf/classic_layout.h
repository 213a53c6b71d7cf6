// Where the values of a classic file (CDF-1, 2 or 5) lie. NetCDF-C does not tell, and reads zeros past the
// end of a file that is cut short.
#pragma once

#include <vector>

#include "data/chunks/byte_source.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

struct ClassicLayout {
    struct Array {
        uint64_t begin = 0;
        bool perRecord = false;
    };

    uint64_t headerBytes = 0;
    uint64_t recordBytes = 0;
    std::vector<Array> arrays;  // by Variable::id
};

// Throws if the file is shorter than its header says. Empty if it is not a classic file.
ClassicLayout readClassicLayout(const ByteSource& file);

// As Dataset::read().
void readClassicSlab(const ByteSource& file, const ClassicLayout& layout, const Variable& variable,
                     const Slab& slab, std::span<std::byte> samples);

}  // namespace fluxscope
