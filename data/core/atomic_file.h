// Writes a file so that it is either whole or untouched.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace fluxscope {

// Throws if the file's folder is not there. Ask before long work.
void checkFolderOf(const std::filesystem::path& file);

// `write` makes the file under a temporary name with the same folder and extension, which then replaces
// `path`. If `write` throws, nothing is left behind.
void writeAtomically(const std::string& path, const std::function<void(const std::string& temporary)>& write);

void writeTextAtomically(const std::string& path, const std::string& text);

}  // namespace fluxscope
