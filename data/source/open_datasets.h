// Opens files of any format as datasets.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "data/core/progress.h"
#include "data/dataset/dataset.h"

namespace fluxscope {

// One for each file or store, in the same order. Throws, naming the file, if one cannot be opened. The
// headers of many files come from the index cache, and those files are opened when their data are first read.
std::vector<std::shared_ptr<const Dataset>> openDatasets(std::span<const std::string> files,
                                                         const Progress& progress,
                                                         bool skipsSlowBounds = false);

}  // namespace fluxscope
