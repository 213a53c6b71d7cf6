// The disk tier of streaming: what was fetched from hosts, under a byte budget, in the user's cache folder.
//
// An entry is one file with a checksum, put in place by renaming, so that a kill or a second running copy
// cannot leave a wrong one. It only ever saves time: if it is damaged or the disk is full, data are fetched.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "data/chunks/byte_source.h"

namespace fluxscope {

struct CachedEntry {
    std::string label;
    Bytes bytes;
};

// Only a digest of the key is stored, so it may hold credentials. Nothing if the errand distrusts the cache.
std::optional<CachedEntry> findOnDisk(std::string_view key);
void keepOnDisk(std::string_view key, std::string_view label, std::span<const std::byte> bytes);

// 32 hexadecimal digits.
std::string digestOf(std::string_view text);

}  // namespace fluxscope
