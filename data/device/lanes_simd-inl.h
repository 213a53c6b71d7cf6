// The lanes of lanes.h as Highway vectors. Included once for each target, between HWY_BEFORE_NAMESPACE and
// HWY_AFTER_NAMESPACE. Kernels find these functions by their arguments' types.

namespace fluxscope::lanes::HWY_NAMESPACE::simd {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::CappedTag<float, widestPacket>;
using WholeTag = hn::RebindToUnsigned<FloatTag>;
using SignedTag = hn::RebindToSigned<FloatTag>;
inline constexpr int width = hn::MaxLanes(FloatTag());

struct Mask {
    hn::Mask<FloatTag> bits;
};

struct Floats {
    hn::Vec<FloatTag> v;
    Floats() = default;
    FLUXSCOPE_LANES Floats(hn::Vec<FloatTag> lanes) : v(lanes) {}
    FLUXSCOPE_LANES Floats(float each) : v(hn::Set(FloatTag(), each)) {}
};

struct Wholes {
    hn::Vec<WholeTag> v;
    Wholes() = default;
    FLUXSCOPE_LANES Wholes(hn::Vec<WholeTag> lanes) : v(lanes) {}
    FLUXSCOPE_LANES Wholes(uint32_t each) : v(hn::Set(WholeTag(), each)) {}
};

struct SimdLanes {
    using F = Floats;
    using U = Wholes;
    using M = Mask;
    static constexpr int count = width;

    static FLUXSCOPE_LANES U iota(int first) { return hn::Iota(WholeTag(), first); }
    static FLUXSCOPE_LANES F load(const float* from) { return hn::LoadU(FloatTag(), from); }
    static FLUXSCOPE_LANES U load(const uint32_t* from) { return hn::LoadU(WholeTag(), from); }
    template <class Narrow>
    static FLUXSCOPE_LANES U load(const Narrow* from) {
        return hn::PromoteTo(WholeTag(), hn::LoadU(hn::Rebind<Narrow, WholeTag>(), from));
    }
};

FLUXSCOPE_LANES Floats operator+(Floats a, Floats b) { return hn::Add(a.v, b.v); }
FLUXSCOPE_LANES Floats operator-(Floats a, Floats b) { return hn::Sub(a.v, b.v); }
FLUXSCOPE_LANES Floats operator*(Floats a, Floats b) { return hn::Mul(a.v, b.v); }
FLUXSCOPE_LANES Floats operator/(Floats a, Floats b) { return hn::Div(a.v, b.v); }
FLUXSCOPE_LANES Floats operator-(Floats a) { return hn::Neg(a.v); }
FLUXSCOPE_LANES Mask operator<(Floats a, Floats b) { return {hn::Lt(a.v, b.v)}; }
FLUXSCOPE_LANES Mask operator>(Floats a, Floats b) { return {hn::Gt(a.v, b.v)}; }
FLUXSCOPE_LANES Mask operator<=(Floats a, Floats b) { return {hn::Le(a.v, b.v)}; }
FLUXSCOPE_LANES Mask operator>=(Floats a, Floats b) { return {hn::Ge(a.v, b.v)}; }

FLUXSCOPE_LANES Wholes operator+(Wholes a, Wholes b) { return hn::Add(a.v, b.v); }
FLUXSCOPE_LANES Wholes operator-(Wholes a, Wholes b) { return hn::Sub(a.v, b.v); }
FLUXSCOPE_LANES Wholes operator*(Wholes a, Wholes b) { return hn::Mul(a.v, b.v); }
FLUXSCOPE_LANES Wholes operator&(Wholes a, Wholes b) { return hn::And(a.v, b.v); }
FLUXSCOPE_LANES Wholes operator|(Wholes a, Wholes b) { return hn::Or(a.v, b.v); }
FLUXSCOPE_LANES Wholes operator^(Wholes a, Wholes b) { return hn::Xor(a.v, b.v); }
FLUXSCOPE_LANES Wholes operator<<(Wholes a, int bits) { return hn::ShiftLeftSame(a.v, bits); }
FLUXSCOPE_LANES Wholes operator>>(Wholes a, int bits) { return hn::ShiftRightSame(a.v, bits); }
FLUXSCOPE_LANES Mask operator==(Wholes a, Wholes b) { return {hn::RebindMask(FloatTag(), hn::Eq(a.v, b.v))}; }
FLUXSCOPE_LANES Mask operator<(Wholes a, Wholes b) { return {hn::RebindMask(FloatTag(), hn::Lt(a.v, b.v))}; }

FLUXSCOPE_LANES Mask operator&&(Mask a, Mask b) { return {hn::And(a.bits, b.bits)}; }
FLUXSCOPE_LANES Mask operator||(Mask a, Mask b) { return {hn::Or(a.bits, b.bits)}; }
FLUXSCOPE_LANES Mask operator!(Mask a) { return {hn::Not(a.bits)}; }

FLUXSCOPE_LANES Floats min(Floats a, Floats b) { return hn::Min(a.v, b.v); }
FLUXSCOPE_LANES Floats max(Floats a, Floats b) { return hn::Max(a.v, b.v); }
FLUXSCOPE_LANES Floats abs(Floats a) { return hn::Abs(a.v); }
FLUXSCOPE_LANES Floats sqrt(Floats a) { return hn::Sqrt(a.v); }
FLUXSCOPE_LANES Floats floor(Floats a) { return hn::Floor(a.v); }
FLUXSCOPE_LANES Floats select(Mask mask, Floats yes, Floats no) {
    return hn::IfThenElse(mask.bits, yes.v, no.v);
}
FLUXSCOPE_LANES Wholes select(Mask mask, Wholes yes, Wholes no) {
    return hn::IfThenElse(hn::RebindMask(WholeTag(), mask.bits), yes.v, no.v);
}
FLUXSCOPE_LANES bool any(Mask mask) { return !hn::AllFalse(FloatTag(), mask.bits); }
FLUXSCOPE_LANES bool all(Mask mask) { return hn::AllTrue(FloatTag(), mask.bits); }
FLUXSCOPE_LANES float leastLane(Floats a) { return hn::ReduceMin(FloatTag(), a.v); }
FLUXSCOPE_LANES float greatestLane(Floats a) { return hn::ReduceMax(FloatTag(), a.v); }

FLUXSCOPE_LANES Floats toFloat(Wholes a) { return hn::ConvertTo(FloatTag(), hn::BitCast(SignedTag(), a.v)); }
FLUXSCOPE_LANES Wholes toWhole(Floats a) {
    return hn::BitCast(WholeTag(), hn::ConvertInRangeTo(SignedTag(), a.v));
}

FLUXSCOPE_LANES void store(float* to, Floats a) { hn::StoreU(a.v, FloatTag(), to); }
FLUXSCOPE_LANES void store(uint32_t* to, Wholes a) { hn::StoreU(a.v, WholeTag(), to); }
FLUXSCOPE_LANES void store(uint8_t* to, Wholes a) {
    const hn::Rebind<uint8_t, WholeTag> bytes;
    hn::StoreU(hn::TruncateTo(bytes, a.v), bytes, to);
}
FLUXSCOPE_LANES void store(Quad* to, const Four<Floats>& a) {
    hn::StoreInterleaved4(a.x.v, a.y.v, a.z.v, a.w.v, FloatTag(), &to->x);
}

// The lanes in memory, to be taken one by one.
struct Spilled {
    FLUXSCOPE_LANES explicit Spilled(Wholes a) {
        hn::Store(a.v, WholeTag(), lane);
        asm("" : "+m"(lane));  // or the compiler extracts each from the register, which is slower
    }
    HWY_ALIGN uint32_t lane[width];
};

// Sixteen bytes for every fourth lane, from lane `row` on.
template <int Block = width / 4 - 1, class T>
FLUXSCOPE_LANES hn::Vec<WholeTag> loadBlocks(const T* base, const Spilled& index, int row) {
    const auto* address = reinterpret_cast<const uint8_t*>(base + index.lane[4 * Block + row]);
    const auto block = hn::BitCast(hn::Full128<uint32_t>(), hn::LoadU(hn::Full128<uint8_t>(), address));
    if constexpr (Block == 0) {
        return hn::ResizeBitCast(WholeTag(), block);
    } else {
        return hn::InsertBlock<Block>(loadBlocks<Block - 1>(base, index, row), block);
    }
}

FLUXSCOPE_LANES Four<Wholes> transpose(hn::Vec<WholeTag> a, hn::Vec<WholeTag> b, hn::Vec<WholeTag> c,
                                       hn::Vec<WholeTag> d) {
    const WholeTag words;
    const hn::Repartition<uint64_t, WholeTag> pairs;
    const auto abLow = hn::BitCast(pairs, hn::InterleaveLower(words, a, b));
    const auto cdLow = hn::BitCast(pairs, hn::InterleaveLower(words, c, d));
    const auto abHigh = hn::BitCast(pairs, hn::InterleaveUpper(words, a, b));
    const auto cdHigh = hn::BitCast(pairs, hn::InterleaveUpper(words, c, d));
    return {hn::BitCast(words, hn::InterleaveLower(pairs, abLow, cdLow)),
            hn::BitCast(words, hn::InterleaveUpper(pairs, abLow, cdLow)),
            hn::BitCast(words, hn::InterleaveLower(pairs, abHigh, cdHigh)),
            hn::BitCast(words, hn::InterleaveUpper(pairs, abHigh, cdHigh))};
}

// The sixteen bytes at each lane's element. Plain loads and a transpose are no slower than one gather
// instruction, and bring four times as much; the compiler drops the shuffles of words that go unused.
template <class T>
FLUXSCOPE_LANES Four<Wholes> fetchWords(const T* base, Wholes index) {
    const Spilled at(index);
    return transpose(loadBlocks(base, at, 0), loadBlocks(base, at, 1), loadBlocks(base, at, 2),
                     loadBlocks(base, at, 3));
}

FLUXSCOPE_LANES Floats asFloats(Wholes bits) { return hn::BitCast(FloatTag(), bits.v); }
FLUXSCOPE_LANES Four<Floats> asFloats(const Four<Wholes>& words) {
    return {asFloats(words.x), asFloats(words.y), asFloats(words.z), asFloats(words.w)};
}

FLUXSCOPE_LANES hn::Vec<WholeTag> blendBlocks(const Quad* from, const Quad* to, const Spilled& index, int row,
                                              float share) {
    const Floats a = asFloats(loadBlocks(from, index, row));
    const Floats b = asFloats(loadBlocks(to, index, row));
    return hn::BitCast(WholeTag(), (a + (b - a) * share).v);
}

FLUXSCOPE_LANES Floats fetch(const float* base, Wholes index) { return asFloats(fetchWords(base, index).x); }
FLUXSCOPE_LANES Wholes fetch(const uint32_t* base, Wholes index) { return fetchWords(base, index).x; }
FLUXSCOPE_LANES Wholes fetch(const uint8_t* base, Wholes index) { return fetchWords(base, index).x & 0xffU; }
FLUXSCOPE_LANES Four<Floats> fetch(const Quad* base, Wholes index) {
    return asFloats(fetchWords(base, index));
}
FLUXSCOPE_LANES Four<Floats> fetchBlend(const Quad* from, const Quad* to, Wholes index, float share) {
    const Spilled at(index);
    return asFloats(transpose(blendBlocks(from, to, at, 0, share), blendBlocks(from, to, at, 1, share),
                              blendBlocks(from, to, at, 2, share), blendBlocks(from, to, at, 3, share)));
}
FLUXSCOPE_LANES Pair<Wholes> fetchPair(const uint32_t* base, Wholes index) {
    const Four<Wholes> words = fetchWords(base, index);
    return {words.x, words.y};
}
FLUXSCOPE_LANES Wholes fetchPair(const uint16_t* base, Wholes index) { return fetchWords(base, index).x; }

// A hint that the elements will soon be fetched; any index is safe.
template <class T>
FLUXSCOPE_LANES void expect(const T* base, Wholes index) {
    const Spilled at(index);
#pragma GCC unroll 16
    for (const uint32_t element : at.lane) __builtin_prefetch(base + element);
}

FLUXSCOPE_LANES void scatter(uint32_t* base, Wholes index, Wholes a) {
    const Spilled to(index);
    const Spilled values(a);
    for (int lane = 0; lane < width; ++lane) base[to.lane[lane]] = values.lane[lane];
}

FLUXSCOPE_LANES void storeRowPairs(uint16_t* firstLane, int rowStride, Wholes a) {
    const Spilled values(a);
    constexpr int rows = width / 4;
    const hn::Full128<uint32_t> four;
    const hn::Full64<uint16_t> pairs;
    for (int row = 0; row + 1 < rows; ++row) {
        const auto both = hn::Or(hn::Load(four, values.lane + 4 * row),
                                 hn::ShiftLeft<8>(hn::Load(four, values.lane + 4 * row + 4)));
        hn::StoreU(hn::TruncateTo(pairs, both), pairs, firstLane + row * rowStride);
    }
    // The other bytes of these two rows belong to other packets.
    auto* before = reinterpret_cast<uint8_t*>(firstLane - rowStride);
    auto* last = reinterpret_cast<uint8_t*>(firstLane + (rows - 1) * rowStride);
    for (int column = 0; column < 4; ++column) {
        before[2 * column + 1] = static_cast<uint8_t>(values.lane[column]);
        last[2 * column] = static_cast<uint8_t>(values.lane[width - 4 + column]);
    }
}

}  // namespace fluxscope::lanes::HWY_NAMESPACE::simd
