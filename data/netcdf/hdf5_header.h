// Reads the header of an HDF5 file by NetCDF-4's rules. NetCDF-C takes four times as long, which decides how
// soon a thousand files open, and it refuses some plain HDF5.
#pragma once

#include <hdf5.h>

#include <string>
#include <vector>

#include "data/chunks/byte_source.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

struct Hdf5Array {
    std::string link;                // its path in the file
    std::vector<size_t> shape;       // may fall short of an unlimited dimension
    std::vector<std::byte> samples;  // of a small axis, read while the file was open; else empty
};

struct Hdf5Header {
    Header header;
    std::vector<Hdf5Array> arrays;  // by Variable::id
};

// Call with the NetCDF lock held. Throws, naming the file.
Hdf5Header readHdf5Header(hid_t file, const ByteSource& bytes);

}  // namespace fluxscope
