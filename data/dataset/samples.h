// The loops that touch every sample of a read, in SIMD.
#pragma once

#include <cstddef>
#include <span>

namespace fluxscope {

// Undoes HDF5's shuffle, which stores the first bytes of all samples, then the second bytes, and so on.
// `planes` points at the first byte of the first sample wanted.
void unshuffle(const std::byte* planes, size_t planeBytes, size_t sampleBytes, std::span<std::byte> samples);

// The reverse, for whole planes.
void shuffle(std::span<const std::byte> samples, size_t sampleBytes, std::byte* planes);

// Sets to NaN every value that equals a marker or lies outside least..most.
void maskMissing(std::span<float> values, std::span<const float> markers, float least, float most);

}  // namespace fluxscope
