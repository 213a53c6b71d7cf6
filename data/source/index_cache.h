// Keeps the indexes of a folder's files between runs, in the user's cache folder. It only ever saves time: a
// cache that is damaged, stale or unwritable is passed over in silence.
#pragma once

#include <filesystem>

#include "data/source/file_index.h"

namespace fluxscope {

// By the file's name within the folder.
using FolderIndex = std::map<std::string, std::shared_ptr<const FileIndex>>;

// The caller checks each stamp. `folder` is absolute.
FolderIndex loadFolderIndex(const std::filesystem::path& folder);

// Replaces the last at one stroke, so two running copies cannot damage it.
void saveFolderIndex(const std::filesystem::path& folder, const FolderIndex& index);

// Removes the least lately used until the rest fit.
void trimIndexCache(uint64_t mostBytes = uint64_t{256} << 20);

}  // namespace fluxscope
