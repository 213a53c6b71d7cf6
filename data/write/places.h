// Whole files in a place: a local path, or an address in a bucket.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fluxscope {

bool isInBucket(const std::string& place);

// It is whole or untouched. Its folder is made.
void putAt(const std::string& place, const std::string& bytes);

// Nothing if it is not there.
std::optional<std::string> bytesAt(const std::string& place);
std::string bytesAt(const std::string& place, uint64_t offset, uint64_t length);

// Empty if the folder is not there.
std::vector<std::string> namesIn(const std::string& folder);

struct PlacedFile {
    std::string place;
    uint64_t bytes = 0;
};

// The file itself, or all files within the folder.
std::vector<PlacedFile> filesAt(const std::string& place);

// With all that it holds.
void removeAt(const std::string& place);

// Copies a local file or folder into a bucket. Names that begin with a dot, which describe a store, go last.
void upload(const std::string& path, const std::string& address);

}  // namespace fluxscope
