// Lets a file use the grid, areas and other constants that its source keeps in other files.
#pragma once

#include <memory>
#include <vector>

#include "data/dataset/dataset.h"

namespace fluxscope {

using DatasetPtr = std::shared_ptr<const Dataset>;

// Each dataset, with the constant variables that it lacks and that files of other kinds have. Those come
// last, and carry the attribute borrowedMark.
std::vector<DatasetPtr> withCompanions(const std::vector<DatasetPtr>& datasets);

}  // namespace fluxscope
