// Reads samples through the HDF5 library, for what our own chunk path does not decode.
#pragma once

#include "data/netcdf/hdf5_header.h"

namespace fluxscope {

// One sample of what NetCDF stores where nothing was written.
Bytes fillSample(const Variable& variable);

// If the slab is the whole of an axis that was read with the header.
bool copyIfAtHand(const Hdf5Array& array, const Slab& slab, std::span<std::byte> samples);

// Call with the NetCDF lock held. Throws, naming the file.
void readHdf5Samples(hid_t dataset, const Variable& variable, const Hdf5Array& array, const Slab& slab,
                     std::span<std::byte> samples, const std::string& path);

}  // namespace fluxscope
