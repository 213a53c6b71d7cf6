// The advection kernel (see advect.h). Included once for each back end.

namespace fluxscope::lanes::FLUXSCOPE_TARGET {

template <class F>
struct Drifter {
    F cellI, fractionI, cellJ, fractionJ, depthM, adrift;
};

template <class L>
FLUXSCOPE_LANES Drifter<typename L::F> loadDrifter(const Drifters& from, int first) {
    return {L::load(from.cellI + first),     L::load(from.fractionI + first), L::load(from.cellJ + first),
            L::load(from.fractionJ + first), L::load(from.depthM + first),    L::load(from.adrift + first)};
}

template <class F>
FLUXSCOPE_LANES void storeDrifter(const Drifters& to, int first, const Drifter<F>& drifter) {
    store(to.cellI + first, drifter.cellI);
    store(to.fractionI + first, drifter.fractionI);
    store(to.cellJ + first, drifter.cellJ);
    store(to.fractionJ + first, drifter.fractionJ);
    store(to.depthM + first, drifter.depthM);
    store(to.adrift + first, drifter.adrift);
}

// In cells and metres down.
template <class F>
struct Move {
    F i, j, down;
};

// Interpolates a flow for a packet of particles. It remembers the pair of levels around each, because a
// particle seldom leaves it.
template <class L>
class FlowSampler {
public:
    using F = typename L::F;
    using U = typename L::U;
    using M = typename L::M;
    using Velocity = Move<F>;

    FLUXSCOPE_LANES explicit FlowSampler(const Flow& flow)
        : flow_(flow),
          row_(flow.window.nx + 2),
          level_(flow.levelCount > 1 ? row_ * (flow.window.ny + 2) : 0),
          shallowest_(flow.depthsM[0]),
          deepest_(flow.depthsM[flow.levelCount - 1]) {}

    // One step. A particle that would pass through a dry cell keeps its depth, and failing that stays put.
    FLUXSCOPE_LANES void advance(Drifter<F>& drifter, const Stepping& stepping, int step) {
        const float seconds = stepping.seconds;
        Velocity sum = {0.F, 0.F, 0.F};
        Velocity slope = sum;
        for (int stage = 0; stage < 4; ++stage) {
            const float ahead = stage == 0 ? 0.F : stage == 3 ? 1.F : 0.5F;
            const float weight = stage == 0 || stage == 3 ? 1.F : 2.F;
            slope = velocityAt(moved(drifter, slope, seconds * ahead),
                               saturate((stepping.stepsBefore + step + ahead) * stepping.sharePerStep));
            sum = {sum.i + slope.i * weight, sum.j + slope.j * weight, sum.down + slope.down * weight};
        }

        M wet = isWetAllTheWay(drifter, sum, seconds / 6);
        if (!all(wet)) {
            sum.down = select(wet, sum.down, F(0.F));
            wet = isWetAllTheWay(drifter, sum, seconds / 6);
        }
        settle(drifter, moved(drifter, sum, seconds / 6), wet);
    }

    // A move that would meet land, the surface or the bottom is not made, which keeps an even spread even.
    FLUXSCOPE_LANES void wander(Drifter<F>& drifter, const Walk& walk, U particle, int step) {
        const U bits = randomBits(walk.seed, particle, U(walk.firstStep + step));
        const auto draw = [&](uint32_t which) {
            return uniform(scramble(bits + which * 0x9e3779b9U)) * 2.F - 1.F;
        };
        const FlowWindow& window = flow_.window;
        const F i = clamp(drifter.cellI + drifter.fractionI + (0.5F - window.firstI), 0.F, window.nx - 1.F);
        const F j = clamp(drifter.cellJ + drifter.fractionJ + (0.5F - window.firstJ), 0.F, window.ny - 1.F);
        const Four<F> per =
            fetch(walk.cellsPerMetre, toWhole(j) * static_cast<uint32_t>(window.nx) + toWhole(i));
        const F east = draw(1) * walk.reachM;
        const F north = draw(2) * walk.reachM;
        const F down = draw(3) * walk.verticalReachM;
        const F depth = drifter.depthM + down;
        const Move<F> move = {per.x * east + per.y * north, per.z * east + per.w * north,
                              select(depth >= flow_.topM && depth <= flow_.bottomM, down, F(0.F))};
        settle(drifter, moved(drifter, move, 1.F), isWetAllTheWay(drifter, move, 1.F));
    }

private:
    FLUXSCOPE_LANES void settle(Drifter<F>& drifter, const Drifter<F>& target, M wet) const {
        const Drifter<F> next = overPoles(target);
        const M inside = isInside(next);
        const M goes = wet && inside && drifter.adrift > 0.F;
        drifter = {select(goes, next.cellI, drifter.cellI),   select(goes, next.fractionI, drifter.fractionI),
                   select(goes, next.cellJ, drifter.cellJ),   select(goes, next.fractionJ, drifter.fractionJ),
                   select(goes, next.depthM, drifter.depthM), select(inside, drifter.adrift, F(0.F))};
    }

    FLUXSCOPE_LANES Drifter<F> moved(const Drifter<F>& from, const Velocity& velocity, F seconds) const {
        const F i = from.fractionI + velocity.i * seconds;
        const F j = from.fractionJ + velocity.j * seconds;
        const F cellI = from.cellI + floor(i);
        return {flow_.wraps ? modulo(cellI, static_cast<float>(flow_.gridNx)) : cellI,
                i - floor(i),
                from.cellJ + floor(j),
                j - floor(j),
                clamp(from.depthM + velocity.down * seconds, flow_.topM, flow_.bottomM),
                from.adrift};
    }

    FLUXSCOPE_LANES Drifter<F> overPoles(const Drifter<F>& at) const {
        const F j = at.cellJ + at.fractionJ;
        const F past = j - clamp(j, flow_.lowPoleJ, flow_.highPoleJ);
        const M crosses = abs(past) > 0.F;
        if (!any(crosses)) return at;
        const F halfTurn = flow_.gridNx * 0.5F;
        return moved(at, {select(crosses, halfTurn, F(0.F)), past * -2.F, 0.F}, 1.F);
    }

    // Looks at every half cell of a straight move, so that a long one cannot jump an isthmus.
    FLUXSCOPE_LANES M isWetAllTheWay(const Drifter<F>& from, const Velocity& velocity, float seconds) {
        constexpr float mostLooks = 64;
        const F looks =
            clamp(floor(max(abs(velocity.i), abs(velocity.j)) * (2 * abs(seconds))) + 1.F, 1.F, mostLooks);
        M wet = isWet(moved(from, velocity, seconds));
        for (int look = 1; any(looks > static_cast<float>(look)); ++look) {
            wet =
                wet && isWet(moved(from, velocity, min(static_cast<float>(look) / looks, F(1.F)) * seconds));
        }
        return wet;
    }

    FLUXSCOPE_LANES M isInside(const Drifter<F>& at) const {
        const F i = at.cellI + at.fractionI;
        const F j = at.cellJ + at.fractionJ;
        const M rows = j >= -0.5F && j <= flow_.gridNy - 0.5F;
        return flow_.wraps ? rows : rows && i >= -0.5F && i <= flow_.gridNx - 0.5F;
    }

    // Points upper_ at the level above the depth, and returns the share of the way to the next.
    FLUXSCOPE_LANES F findLevels(F depthM) {
        if (flow_.levelCount == 1) return 0.F;
        const F depth = clamp(depthM, shallowest_, deepest_);
        if (any(depth < upperM_ || depth > lowerM_)) {
            U level = 0U;
            for (int remaining = flow_.levelCount - 1; remaining > 1; remaining -= remaining / 2) {
                const U middle = level + static_cast<uint32_t>(remaining / 2);
                level = select(fetch(flow_.depthsM, middle) <= depth, middle, level);
            }
            upperM_ = fetch(flow_.depthsM, level);
            lowerM_ = fetch(flow_.depthsM + 1, level);
            upper_ = level * level_;
        }
        return (depth - upperM_) / (lowerM_ - upperM_);
    }

    // The node at the low corner of the particle's cell, on the upper level.
    FLUXSCOPE_LANES U cornerOf(const Drifter<F>& at) const {
        const FlowWindow& window = flow_.window;
        const F i = clamp(at.cellI + (1.F - window.firstI), 0.F, static_cast<float>(window.nx));
        const F j = clamp(at.cellJ + (1.F - window.firstJ), 0.F, static_cast<float>(window.ny));
        return upper_ + toWhole(j) * row_ + toWhole(i);
    }

    FLUXSCOPE_LANES M isWet(const Drifter<F>& at) {
        const F down = findLevels(at.depthM);
        const U nearest = cornerOf(at) + select(at.fractionI > 0.5F, U(1U), U(0U)) +
                          select(at.fractionJ > 0.5F, U(row_), U(0U)) + select(down > 0.5F, U(level_), U(0U));
        return fetch(flow_.before, nearest).w * fetch(flow_.after, nearest).w > 0.F;
    }

    FLUXSCOPE_LANES Velocity velocityAt(const Drifter<F>& at, float share) {
        const F down = findLevels(at.depthM);
        const U corner = cornerOf(at);
        Velocity sum = {0.F, 0.F, 0.F};
        for (int level = 0; level < (level_ == 0 ? 1 : 2); ++level) {
            const F levelWeight = level == 0 ? 1.F - down : down;
            for (int node = 0; node < 4; ++node) {
                const F weight = levelWeight * (node & 1 ? at.fractionI : 1.F - at.fractionI) *
                                 (node & 2 ? at.fractionJ : 1.F - at.fractionJ);
                const uint32_t offset = level * level_ + (node >> 1) * row_ + (node & 1);
                const Four<F> v = fetchBlend(flow_.before + offset, flow_.after + offset, corner, share);
                sum = {sum.i + v.x * weight, sum.j + v.y * weight, sum.down + v.z * weight};
            }
        }
        return sum;
    }

    const Flow& flow_;
    uint32_t row_;
    uint32_t level_;
    float shallowest_;
    float deepest_;
    U upper_ = 0U;
    F upperM_ = 1.F;  // an empty pair, so that the first call searches
    F lowerM_ = 0.F;
};

template <class L>
FLUXSCOPE_LANES void run(const Advect& kernel, int first) {
    const Stepping& stepping = kernel.stepping;
    auto drifter = loadDrifter<L>(kernel.drifters, first);
    FlowSampler<L> sampler(kernel.flow);
    for (int step = 0; step < stepping.count; ++step) {
        sampler.advance(drifter, stepping, step);
        if (kernel.walk.cellsPerMetre)
            sampler.wander(drifter, kernel.walk, L::iota(first) + kernel.walk.firstParticle, step);
    }
    storeDrifter(kernel.drifters, first, drifter);
}

}  // namespace fluxscope::lanes::FLUXSCOPE_TARGET
