// Lanes: the small vocabulary that every kernel is written in, here for one lane. A CUDA thread and the
// host back end use this; lanes_simd-inl.h gives the same names to Highway vectors.
//
// A kernel is a struct of arguments with count() and grain, and a function template
//     template <class L> void run(const Arguments&, int first)
// that handles elements first..first + L::count - 1. It lives in an -inl.h file, inside the namespace
// fluxscope::lanes::FLUXSCOPE_TARGET, which each back end includes for itself.
#pragma once

#include <cmath>
#include <cstdint>

#include "data/device/quad.h"

#ifdef __CUDACC__
#define FLUXSCOPE_LANES __host__ __device__ __forceinline__
#else
#define FLUXSCOPE_LANES inline __attribute__((always_inline))
#endif

namespace fluxscope::lanes {

// The most lanes that any back end has.
inline constexpr int widestPacket = 16;

struct OneLane {
    using F = float;
    using U = uint32_t;
    using M = bool;
    static constexpr int count = 1;

    static FLUXSCOPE_LANES U iota(int first) { return first; }
    static FLUXSCOPE_LANES F load(const float* from) { return *from; }
    static FLUXSCOPE_LANES U load(const uint32_t* from) { return *from; }
    static FLUXSCOPE_LANES U load(const uint16_t* from) { return *from; }
    static FLUXSCOPE_LANES U load(const uint8_t* from) { return *from; }
};

template <class T>
struct Pair {
    T first;
    T second;
};

template <class F>
struct Four {
    F x, y, z, w;
};

FLUXSCOPE_LANES float min(float a, float b) { return b < a ? b : a; }
FLUXSCOPE_LANES float max(float a, float b) { return a < b ? b : a; }
FLUXSCOPE_LANES float abs(float a) { return fabsf(a); }
FLUXSCOPE_LANES float sqrt(float a) { return sqrtf(a); }
FLUXSCOPE_LANES float floor(float a) { return floorf(a); }
FLUXSCOPE_LANES float select(bool mask, float yes, float no) { return mask ? yes : no; }
FLUXSCOPE_LANES uint32_t select(bool mask, uint32_t yes, uint32_t no) { return mask ? yes : no; }
FLUXSCOPE_LANES bool any(bool mask) { return mask; }
FLUXSCOPE_LANES bool all(bool mask) { return mask; }
FLUXSCOPE_LANES float leastLane(float a) { return a; }
FLUXSCOPE_LANES float greatestLane(float a) { return a; }

// Both are for values in 0..2^31.
FLUXSCOPE_LANES float toFloat(uint32_t a) { return static_cast<float>(static_cast<int32_t>(a)); }
FLUXSCOPE_LANES uint32_t toWhole(float a) { return static_cast<uint32_t>(static_cast<int32_t>(a)); }

FLUXSCOPE_LANES void store(float* to, float a) { *to = a; }
FLUXSCOPE_LANES void store(uint32_t* to, uint32_t a) { *to = a; }
FLUXSCOPE_LANES void store(uint8_t* to, uint32_t a) { *to = static_cast<uint8_t>(a); }
FLUXSCOPE_LANES void store(Quad* to, const Four<float>& a) { *to = {a.x, a.y, a.z, a.w}; }

FLUXSCOPE_LANES float fetch(const float* base, uint32_t index) { return base[index]; }
FLUXSCOPE_LANES uint32_t fetch(const uint32_t* base, uint32_t index) { return base[index]; }
FLUXSCOPE_LANES uint32_t fetch(const uint8_t* base, uint32_t index) { return base[index]; }
FLUXSCOPE_LANES Four<float> fetch(const Quad* base, uint32_t index) {
    const Quad quad = base[index];
    return {quad.x, quad.y, quad.z, quad.w};
}

FLUXSCOPE_LANES Four<float> fetchBlend(const Quad* from, const Quad* to, uint32_t index, float share) {
    const Quad a = from[index];
    const Quad b = to[index];
    return {a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share,
            a.w + (b.w - a.w) * share};
}

// The elements at index and index + 1.
FLUXSCOPE_LANES Pair<uint32_t> fetchPair(const uint32_t* base, uint32_t index) {
    return {base[index], base[index + 1]};
}
// The same, with the second in the upper half.
FLUXSCOPE_LANES uint32_t fetchPair(const uint16_t* base, uint32_t index) {
    return base[index] | static_cast<uint32_t>(base[index + 1]) << 16;
}

FLUXSCOPE_LANES void scatter(uint32_t* base, uint32_t index, uint32_t a) { base[index] = a; }

// A packet is part of a tile: its lanes are in rows of four. These write a byte for each lane, as the lower
// byte of its own element and the upper byte of the element a row before.
FLUXSCOPE_LANES void storeRowPairs(uint16_t* firstLane, int rowStride, uint32_t a) {
    reinterpret_cast<uint8_t*>(firstLane)[0] = static_cast<uint8_t>(a);
    reinterpret_cast<uint8_t*>(firstLane - rowStride)[1] = static_cast<uint8_t>(a);
}

}  // namespace fluxscope::lanes
