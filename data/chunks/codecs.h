// Compression and checksums of chunks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace fluxscope {

enum class Compression : uint8_t { None, Deflate, Zstd, Gzip, Blosc };

// True if `stored` is intact and fills `decoded` exactly.
bool decompress(Compression compression, std::span<const std::byte> stored, std::span<std::byte> decoded);

// What precedes a trailing little-endian CRC-32C; nothing if the two disagree.
std::optional<std::span<const std::byte>> withoutCrc32c(std::span<const std::byte> stored);

// With Deflate or Zstd. Either carries a checksum of its content.
std::vector<std::byte> shuffleAndCompress(Compression compression, std::span<const std::byte> samples,
                                          size_t sampleBytes);

}  // namespace fluxscope
