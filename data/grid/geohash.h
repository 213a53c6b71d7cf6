// Morton's order of places, which is that of their geohashes: places that are near mostly have keys that are
// near.
#pragma once

#include <algorithm>
#include <cstdint>

#include "data/grid/lon_lat.h"

namespace fluxscope {

inline constexpr int geohashBits = 60;  // of twelve letters

// Moves bit n to bit 2n.
inline uint64_t spreadBits(uint64_t bits) {
    for (const auto& [shift, mask] : {std::pair(16, 0x0000FFFF0000FFFFU),
                                      {8, 0x00FF00FF00FF00FFU},
                                      {4, 0x0F0F0F0F0F0F0F0FU},
                                      {2, 0x3333333333333333U},
                                      {1, 0x5555555555555555U}})
        bits = (bits | bits << shift) & mask;
    return bits;
}

// What each of the two gives to a geohash, which is their sum.
inline uint64_t geohashOfLatitude(double lat) {
    return spreadBits(static_cast<uint64_t>(std::min((lat + 90) / 180 * 0x1p30, 0x1p30 - 1)));
}
inline uint64_t geohashOfLongitude(double lon) { return geohashOfLatitude(wrapLongitude(lon) / 2) << 1; }

}  // namespace fluxscope
