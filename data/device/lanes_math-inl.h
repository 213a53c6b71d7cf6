// Arithmetic on lanes that kernels share. Included once for each back end (see lanes.h).

namespace fluxscope::lanes::FLUXSCOPE_TARGET {

inline constexpr float pi = 3.14159265358979F;

template <class F>
FLUXSCOPE_LANES F lerp(F a, F b, F share) {
    return a + (b - a) * share;
}

// A NaN gives `low`, so that the result is always safe to make an index of.
template <class F>
FLUXSCOPE_LANES F clamp(F a, float low, float high) {
    return min(select(a > low, a, F(low)), F(high));
}

template <class F>
FLUXSCOPE_LANES F saturate(F a) {
    return clamp(a, 0.F, 1.F);
}

template <class F>
FLUXSCOPE_LANES F fraction(F a) {
    return a - floor(a);
}

// Within 0..period.
template <class F>
FLUXSCOPE_LANES F modulo(F a, float period) {
    return a - floor(a / period) * period;
}

// Taylor's series after folding into -90°..90°; within 1e-6.
template <class F>
FLUXSCOPE_LANES F sine(F radians) {
    const F x = abs(modulo(radians - pi / 2, 2 * pi) - pi) - pi / 2;
    const F xx = x * x;
    const F tail = 1.F / 362880 - xx * (1.F / 39916800);
    return x * (1.F + xx * (-1.F / 6 + xx * (1.F / 120 + xx * (-1.F / 5040 + xx * tail))));
}

template <class F>
FLUXSCOPE_LANES F cosine(F radians) {
    return sine(radians + pi / 2);
}

// Abramowitz and Stegun 4.4.49, in the right quadrant.
template <class F>
FLUXSCOPE_LANES F arcTangent(F y, F x) {
    const F t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), F(1e-30F));
    const F tt = t * t;
    const F tail = 0.0964200441F + tt * (-0.0559098861F + tt * (0.0218612288F - tt * 0.0040540580F));
    F angle = t * (0.9999993329F +
                   tt * (-0.3332985605F + tt * (0.1994653599F + tt * (-0.1390853351F + tt * tail))));
    angle = select(abs(y) > abs(x), pi / 2 - angle, angle);
    angle = select(x < 0.F, pi - angle, angle);
    return select(y < 0.F, -angle, angle);
}

// The finaliser of MurmurHash3.
template <class U>
FLUXSCOPE_LANES U scramble(U a) {
    a = (a ^ (a >> 16)) * 0x85ebca6bU;
    a = (a ^ (a >> 13)) * 0xc2b2ae35U;
    return a ^ (a >> 16);
}

// Random bits that depend on nothing but the three keys, so that any frame can be made again anywhere.
template <class U>
FLUXSCOPE_LANES U randomBits(uint32_t seed, U particle, U step) {
    return scramble(scramble(particle + scramble(seed + 0x9e3779b9U)) + step);
}

// Within 0..1, never 1.
template <class U>
FLUXSCOPE_LANES auto uniform(U bits) {
    return toFloat(bits >> 8) * (1.F / 16777216);
}

}  // namespace fluxscope::lanes::FLUXSCOPE_TARGET
