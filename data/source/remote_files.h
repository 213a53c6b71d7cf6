// Opens the file, store or OPeNDAP dataset at an https, s3, gs or WebHDFS address.
#pragma once

#include <memory>
#include <string>

#include "data/dataset/dataset.h"

namespace fluxscope {

// The global attribute of a dataset whose time bounds were skipped.
inline constexpr const char* provisionalMark = "fluxscope_provisional";

// Has its coordinates in memory, all fetched at once; of a large grid only if `isFirst`, since the files of a
// series share theirs.
std::shared_ptr<const Dataset> openRemoteDataset(const std::string& address, bool isFirst,
                                                 bool skipsSlowBounds);

}  // namespace fluxscope
