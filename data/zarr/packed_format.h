// What marks a Zarr store as made by `fluxscope pack`. docs/writing.md defines the format.
#pragma once

namespace fluxscope::packed {

// Raise it only for a change that an older reader would misread, and keep reading every older one.
inline constexpr int formatVersion = 1;

// Holds the coarse levels, and the store's record as its attributes. A copy that xarray makes of the root
// leaves it behind, and so does not pass for a packed store.
inline constexpr const char* group = "fluxscope";
inline constexpr const char* versionKey = "format_version";

// Exists only while a pack or an append is unfinished.
inline constexpr const char* workFolder = ".packing";

}  // namespace fluxscope::packed
