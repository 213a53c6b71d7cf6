// A Highway vector of doubles that reads like one double, for formulas that are written once for both.
// Included once for each Highway target, after highway.h and math-inl.h. Only the CPU has it.

namespace fluxscope::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using DoubleTag = hn::ScalableTag<double>;
using NarrowTag = hn::Rebind<float, DoubleTag>;

struct Doubles {
    static constexpr size_t count = hn::MaxLanes(DoubleTag());
    hn::Vec<DoubleTag> v;

    Doubles() = default;
    HWY_INLINE Doubles(hn::Vec<DoubleTag> all) : v(all) {}              // NOLINT(google-explicit-constructor)
    HWY_INLINE Doubles(double each) : v(hn::Set(DoubleTag(), each)) {}  // NOLINT(google-explicit-constructor)
};

struct DoubleMask {
    hn::Mask<DoubleTag> bits;
};

HWY_INLINE Doubles operator+(Doubles a, Doubles b) { return hn::Add(a.v, b.v); }
HWY_INLINE Doubles operator-(Doubles a, Doubles b) { return hn::Sub(a.v, b.v); }
HWY_INLINE Doubles operator*(Doubles a, Doubles b) { return hn::Mul(a.v, b.v); }
HWY_INLINE Doubles operator/(Doubles a, Doubles b) { return hn::Div(a.v, b.v); }
HWY_INLINE DoubleMask operator<(Doubles a, Doubles b) { return {hn::Lt(a.v, b.v)}; }
HWY_INLINE DoubleMask operator>(Doubles a, Doubles b) { return {hn::Gt(a.v, b.v)}; }
HWY_INLINE DoubleMask operator>=(Doubles a, Doubles b) { return {hn::Ge(a.v, b.v)}; }
HWY_INLINE DoubleMask operator&&(DoubleMask a, DoubleMask b) { return {hn::And(a.bits, b.bits)}; }

HWY_INLINE DoubleMask isKnown(Doubles a) { return {hn::Eq(a.v, a.v)}; }
HWY_INLINE bool any(DoubleMask mask) { return !hn::AllFalse(DoubleTag(), mask.bits); }
HWY_INLINE Doubles select(DoubleMask mask, Doubles yes, Doubles no) {
    return hn::IfThenElse(mask.bits, yes.v, no.v);
}
HWY_INLINE Doubles abs(Doubles a) { return hn::Abs(a.v); }
HWY_INLINE Doubles sqrt(Doubles a) { return hn::Sqrt(a.v); }
// Highway's own do not pass a NaN on.
HWY_INLINE Doubles exp(Doubles a) { return select(isKnown(a), hn::Exp(DoubleTag(), a.v), a); }
HWY_INLINE Doubles log(Doubles a) { return select(a > 0, hn::Log(DoubleTag(), a.v), NAN); }

// A few neighbouring elements of arrays. Lanes past the end load as NaN, and are not stored.
struct Packet {
    size_t first;
    size_t count;

    HWY_INLINE Doubles load(const float* from) const {
        return hn::PromoteTo(DoubleTag(),
                             count == Doubles::count
                                 ? hn::LoadU(NarrowTag(), from + first)
                                 : hn::LoadNOr(hn::Set(NarrowTag(), NAN), NarrowTag(), from + first, count));
    }
    HWY_INLINE Doubles load(const double* from) const {
        return count == Doubles::count ? hn::LoadU(DoubleTag(), from + first)
                                       : hn::LoadNOr(Doubles(NAN).v, DoubleTag(), from + first, count);
    }
    HWY_INLINE void store(float* to, Doubles a) const {
        const auto narrow = hn::DemoteTo(NarrowTag(), a.v);
        count == Doubles::count ? hn::StoreU(narrow, NarrowTag(), to + first)
                                : hn::StoreN(narrow, NarrowTag(), to + first, count);
    }
    HWY_INLINE void store(double* to, Doubles a) const {
        count == Doubles::count ? hn::StoreU(a.v, DoubleTag(), to + first)
                                : hn::StoreN(a.v, DoubleTag(), to + first, count);
    }
};

template <class Body>
HWY_INLINE void forPackets(size_t count, const Body& body) {
    for (size_t first = 0; first < count; first += Doubles::count)
        body(Packet{first, HWY_MIN(Doubles::count, count - first)});
}

}  // namespace fluxscope::HWY_NAMESPACE
