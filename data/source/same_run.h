// Two models, scenarios or ensemble members can follow each other in time and still not be one series.
#pragma once

#include <memory>
#include <span>

#include "data/dataset/dataset.h"

namespace fluxscope {

// Throws, naming two files, if their metadata tells their runs apart.
void checkSameRun(std::span<const std::shared_ptr<const Dataset>> datasets);

}  // namespace fluxscope
