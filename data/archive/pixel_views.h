// An archive as SQL: the views pixels and scenes, and macros for geohashes.
#pragma once

#include "data/archive/archive.h"
#include "data/sql/database.h"

namespace fluxscope {

// Returns the folders that they read.
std::vector<std::string> defineViews(const Database& database, const Archive& archive);

}  // namespace fluxscope
