// The kernels of particles.h. Included once for each back end.

namespace fluxscope::lanes::FLUXSCOPE_TARGET {

template <class L>
FLUXSCOPE_LANES void run(const MoveTracers& kernel, int first) {
    using F = typename L::F;
    using U = typename L::U;
    const Stepping& stepping = kernel.stepping;
    const U tracer = L::iota(first);
    const F phase = floor(uniform(randomBits(kernel.seed, tracer, U(~0U))) * static_cast<float>(tracerLife));
    Drifter<F> drifter = loadDrifter<L>(kernel.drifters, first);
    FlowSampler<L> sampler(kernel.flow);
    for (int step = 0; step < stepping.count; ++step) {
        const int tick = kernel.firstTick + step + 1;
        sampler.advance(drifter, stepping, step);
        const F lived = phase + static_cast<float>(tick % tracerLife);
        const auto wrapped = lived >= static_cast<float>(tracerLife);
        const F age = select(wrapped, lived - static_cast<float>(tracerLife), lived);
        const auto born = age < 0.5F;
        if (any(born)) {
            const U generation = select(wrapped, U(1U), U(0U)) + static_cast<uint32_t>(tick / tracerLife);
            const F pick = uniform(randomBits(kernel.seed, tracer, generation)) *
                           static_cast<float>(kernel.releaseCount);
            const Four<F> at = fetch(kernel.releasePoints, toWhole(min(pick, F(kernel.releaseCount - 1.F))));
            drifter = {
                select(born, floor(at.x), drifter.cellI), select(born, at.x - floor(at.x), drifter.fractionI),
                select(born, floor(at.y), drifter.cellJ), select(born, at.y - floor(at.y), drifter.fractionJ),
                select(born, at.z, drifter.depthM),       select(born, F(1.F), drifter.adrift)};
        }
        store(kernel.trails.points + tick % Trails::ringLength * kernel.trails.tracerCount + first,
              Four<F>{drifter.cellI + drifter.fractionI, drifter.cellJ + drifter.fractionJ, drifter.depthM,
                      select(drifter.adrift > 0.F, age, F(-1.F))});
    }
    storeDrifter(kernel.drifters, first, drifter);
}

// Particles above the sea are clipped from the sides only.
template <class F>
FLUXSCOPE_LANES void emit(const Emission& emission, int first, const Vector3<F>& unit, const Four<F>& colour,
                          float size) {
    const Vector3<F> clipped = {unit.x, unit.y, select(unit.z < 0.F, F(emission.clip.low.z), unit.z)};
    const Vector3<F> world = toWorld(emission.space, unit);
    const Particles& to = emission.particles;
    store(to.x + first, world.x);
    store(to.y + first, world.y);
    store(to.z + first, world.z);
    store(to.radius + first, F(emission.radius * size));
    store(to.colour + first, packColour(colour.x, colour.y, colour.z,
                                        select(contains(emission.clip, clipped), colour.w, F(0.F))));
}

template <class L>
FLUXSCOPE_LANES void run(const EmitTracers& kernel, int first) {
    using F = typename L::F;
    const Trails& trails = kernel.trails;
    const int back = first / trails.tracerCount;
    const auto tracer = L::iota(first % trails.tracerCount);
    const Four<F> to =
        fetch(trails.points + (kernel.tick - back) % Trails::ringLength * trails.tracerCount, tracer);
    const Four<F> from =
        fetch(trails.points + (kernel.tick - back - 1) % Trails::ringLength * trails.tracerCount, tracer);

    const F share = kernel.headShare;
    const F i =
        select(abs(to.x - from.x) < kernel.nx * 0.5F, lerp(from.x, to.x, share), to.x);  // not over a seam
    const F depth = saturate(lerp(from.z, to.z, share) * kernel.unitPerMetre);
    const F x = (i + 0.5F) / static_cast<float>(kernel.nx);
    const Vector3<F> unit = {select(x > 1.F, x - 1.F, x),
                             (lerp(from.y, to.y, share) + 0.5F) / static_cast<float>(kernel.ny),
                             (kernel.squareRootDepth ? sqrt(depth) : depth) - kernel.lift};

    Four<F> colour = {kernel.plain.x, kernel.plain.y, kernel.plain.z, 1.F};
    if (kernel.variable.corners) {
        const F shade = shadeAt(kernel.variable, unitToVoxel(kernel.variable.shape, unit));
        colour = classify(kernel.colours, shade);
        colour.w = select(shade > 0.F, F(1.F), F(0.F));
    }
    // A streak fades in after its birth and out before its death, and toward its tail.
    const F age = from.w + share;
    const F headAge = age + static_cast<float>(back);
    const float tail = 1 - static_cast<float>(back) / trailLength;
    const F fade =
        saturate(age * (4.F / trailLength)) * saturate((tracerLife - 1.F - headAge) * (1.F / trailLength));
    // A slow one piles its points on top of each other, so each counts for less.
    const F moved =
        (abs(to.x - from.x) + abs(to.y - from.y)) * (tracerPace / max(kernel.nx * 1.F, kernel.ny * 1.F));
    const F brisk = saturate(0.03F + 1.5F * moved);
    colour.w = select(from.w >= 0.F && to.w > from.w, colour.w * fade * brisk * (0.9F * tail), F(0.F));
    emit(kernel.emission, first, unit, colour, 0.6F + 0.4F * tail);
}

template <class L>
FLUXSCOPE_LANES void run(const EmitFlux& kernel, int first) {
    using F = typename L::F;
    using U = typename L::U;
    const U slot = L::iota(first);
    const F lives = kernel.share / fluxParticleLife + uniform(randomBits(kernel.seed, slot, U(~0U)));
    const F progress = lives - floor(lives);
    const U generation = toWhole(lives) + static_cast<uint32_t>(kernel.step / fluxParticleLife);
    const U bits = randomBits(kernel.seed, slot, generation);
    const auto late = kernel.share - progress * fluxParticleLife >= 0.5F;

    // The first cell whose running sum is past the draw.
    const U draw = bits >> 1;
    U cell = 0U;
    for (int remaining = kernel.nx * kernel.ny; remaining > 1; remaining -= remaining / 2) {
        const U middle = cell + static_cast<uint32_t>(remaining / 2);
        const U sum = select(late, fetch(kernel.after.cumulative, middle - 1U),
                             fetch(kernel.before.cumulative, middle - 1U));
        cell = select(draw < sum, cell, middle);
    }
    const F value = select(late, fetch(kernel.after.values, cell), fetch(kernel.before.values, cell));
    const F chance = select(late, F(kernel.after.birthChance), F(kernel.before.birthChance));
    const auto alive = uniform(scramble(bits + 1U)) < chance;

    const float nx = static_cast<float>(kernel.nx);
    const F row = floor((toFloat(cell) + 0.5F) / nx);
    const F x = (toFloat(cell) - row * nx + uniform(scramble(bits + 2U))) / nx;
    const F y = (row + uniform(scramble(bits + 3U))) / static_cast<float>(kernel.ny);
    const auto rises = value * kernel.upward > 0.F;
    const Vec3& up = kernel.rising;
    const Vec3& down = kernel.sinking;
    Four<F> colour = {select(rises, F(up.x), F(down.x)), select(rises, F(up.y), F(down.y)),
                      select(rises, F(up.z), F(down.z)), 0.F};
    for (int back = 0; back < fluxStreakLength; ++back) {
        const float tail = 1 - static_cast<float>(back) / fluxStreakLength;
        const F flown = progress - back * 0.035F;
        const F above = select(rises, flown, 1.F - flown);
        const F fade = saturate(flown * 6.F) * saturate((1.F - progress) * 6.F);
        colour.w = select(alive, fade * tail * 0.9F, F(0.F));
        emit(kernel.emission, back * kernel.slotCount + first,
             Vector3<F>{x, y, saturate(above) * -kernel.height}, colour, 0.5F + 0.5F * tail);
    }
}

}  // namespace fluxscope::lanes::FLUXSCOPE_TARGET
