// What an https, s3, gs or WebHDFS address stands for, and opening it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/dataset/dataset.h"

namespace fluxscope {

// A file or a store stands for itself; a folder, or a glob in the last part, for the data in it.
std::vector<std::string> expandAddress(const std::string& address);

// The global attribute of a dataset whose time bounds were skipped.
inline constexpr const char* provisionalMark = "fluxscope_provisional";

// Has its coordinates in memory, all fetched at once; of a large grid only if `isFirst`, since the files of a
// series share theirs.
std::shared_ptr<const Dataset> openRemoteDataset(const std::string& address, bool isFirst,
                                                 bool skipsSlowBounds);

}  // namespace fluxscope
