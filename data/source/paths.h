// From what the user names to the files it stands for.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace fluxscope {

// What lies beside a data file to describe it, or is a download that has not finished. Some are TIFFs
// themselves.
bool isSidecar(const std::string& file);

bool isNamedAsData(const std::string& file);

// Whether the folder is a library of observations.
bool isLibrary(const std::string& folder);

// An address is left as it is.
std::string absolutePath(const std::string& path);

// Expands globs and folders, each in order of name, and lists a file once however often it is named. A Zarr
// store, a SAFE product or an archive counts as a file. Throws if an entry stands for no file.
std::vector<std::string> expandPaths(std::span<const std::string> paths);

}  // namespace fluxscope
