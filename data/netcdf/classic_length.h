// NetCDF-C reads zeros past the end of a classic file, and does not tell where the data should end.
#pragma once

#include "data/chunks/byte_source.h"

namespace fluxscope {

// Throws if this is a classic file (CDF-1, 2 or 5) that is shorter than its header says.
void checkClassicLength(const ByteSource& file);

}  // namespace fluxscope
