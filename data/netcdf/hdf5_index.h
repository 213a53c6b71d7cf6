// Asks HDF5 where the chunks of a NetCDF-4 variable lie.
#pragma once

#include <optional>
#include <string>

#include "data/chunks/chunked_array.h"

namespace fluxscope {

// Call both with the NetCDF lock held.

// `link` is the variable's path in the file. The index has a fill only if the file has set one. Nothing if
// the variable is stored in a way that only the library decodes.
std::optional<ChunkIndex> indexHdf5Chunks(const std::string& path, const std::string& link,
                                          const Variable& variable);

// HDF5 prints a trace of each error, even those that NetCDF-C expects, unless each thread tells it not to.
void silenceHdf5();

}  // namespace fluxscope
