// A map as a Parquet table of its pixels.
#pragma once

#include "data/field/field.h"

namespace fluxscope {

// Of a map on a longitude-latitude grid. Those that have a value get a row, in order of their geohash, so
// that the statistics of a row group are those of a small box.
void writePixelTable(const Field& map, double instant, const std::string& path, const std::string& command);

}  // namespace fluxscope
