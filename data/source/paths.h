// From what the user names to the files it stands for.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace fluxscope {

// Expands globs and folders, each in order of name, and lists a file once however often it is named. A Zarr
// store counts as a file. Throws if an entry stands for no file.
std::vector<std::string> expandPaths(std::span<const std::string> paths);

}  // namespace fluxscope
