// What light rays and eye rays share: stepping through slices of the medium, splats, and reading the light.
// Included once for each back end.

namespace fluxscope::lanes::FLUXSCOPE_TARGET {

// 1 - exp(-x), which is the opacity correction for any path length. Exact to fourth order; the last term is
// fitted so that the error stays under 0.002 for all x.
template <class F>
FLUXSCOPE_LANES F opacityOf(F opticalDepth) {
    const F x = min(opticalDepth, F(50.F));
    const F excess = x * (1.F + x * (1.F / 2 + x * (1.F / 6 + x * (1.F / 24 + x * (1.F / 80)))));
    return excess / (1.F + excess);
}

struct SliceRange {
    int first;
    int last;
};

// Where a packet of rays crosses the slices.
template <class F>
struct Crossings {
    F atZero;
    F perSlice;

    FLUXSCOPE_LANES Crossings(const Slicing& slicing, const Ray<F>& ray) {
        const F inverse = 1.F / along(ray.direction, slicing.normal);
        atZero = (slicing.first - along(ray.origin, slicing.normal)) * inverse;
        perSlice = slicing.spacing * inverse;
    }

    // The slices that any lane's stretch reaches into; empty if last < first.
    FLUXSCOPE_LANES SliceRange over(const Stretch<F>& stretch, const Slicing& slicing) const {
        const auto hits = stretch.enter < stretch.leave;
        if (!any(hits)) return {0, -1};
        const float most = static_cast<float>(slicing.count - 1);
        const F inverse = 1.F / perSlice;
        const F a = clamp((stretch.enter - atZero) * inverse + 0.5F, 0.F, most);
        const F b = clamp((stretch.leave - atZero) * inverse + 0.5F, 0.F, most);
        return {static_cast<int>(leastLane(select(hits, min(a, b), F(most)))),
                static_cast<int>(greatestLane(select(hits, max(a, b), F(0.F))))};
    }
};

// A sample is a long chain of dependent fetches. A CPU overlaps them only if it is given several slices at
// once, one stage at a time; a GPU has other threads to run.
template <class L>
struct Samples {
    static constexpr int most = L::count > 1 ? 8 : 1;
    using F = typename L::F;

    int count;
    F t[most];
    Vector3<F> voxel[most];
    Four<F> colour[most];  // w is the opacity
    bool anyShows;
};

// A packet of rays in the volume. Each slice stands for the half spacing to either side, cut off where the
// ray enters and leaves: a uniform slab then has the same opacity for any slicing, and faces show no bands.
template <class L, bool Globe>
class Marcher {
public:
    using F = typename L::F;
    using U = typename L::U;

    FLUXSCOPE_LANES Marcher(const Medium& medium, const Slicing& slicing, const Ray<F>& ray,
                            Stretch<F> stretch)
        : medium_(medium), crossings_(slicing, ray), ray_(ray) {
        stretch = within(stretch, ray, medium.bounds);
        if constexpr (Globe) {
            const float depth = medium.space.size.z;
            stretch =
                withinShell(stretch, ray, 1 - medium.clip.high.z * depth, 1 - medium.clip.low.z * depth);
        }
        slices = medium.voxels.corners ? crossings_.over(stretch, slicing) : SliceRange{0, -1};
        hits = stretch.enter < stretch.leave;
        stretch_ = {select(hits, stretch.enter, F(0.F)), select(hits, stretch.leave, F(0.F))};
        halfStep_ = abs(crossings_.perSlice) * 0.5F;
        lengthPerT_ = sqrt(inner(ray.direction, ray.direction));
        if constexpr (!Globe) moveToVoxels();
    }

    // Of `count` slices in a row, or as many of them as the samples hold.
    FLUXSCOPE_LANES void sample(int first, int direction, int count, Samples<L>& samples) const {
        constexpr int most = Samples<L>::most;
        count = samples.count = most > 1 && count < most ? count : most;
        F path[most];
        U cell[most];
        for (int n = 0; n < count; ++n) {
            path[n] = locate(first + n * direction, samples.t[n], samples.voxel[n]);
            cell[n] = cellAround(medium_.voxels.shape, samples.voxel[n]);
        }
        Pair<U> corners[most];
        for (int n = 0; n < count; ++n) corners[n] = fetchPair(medium_.voxels.corners, cell[n]);
        F shade[most];
        const F ahead = crossings_.perSlice * static_cast<float>(most * direction);
        for (int n = 0; n < count; ++n) {
            shade[n] = shadeAmong(corners[n], samples.voxel[n]);
            if constexpr (!Globe && most > 1)
                expect(medium_.voxels.corners,
                       cellAround(medium_.voxels.shape, ray_.at(samples.t[n] + ahead)));
        }
        for (int n = 0; n < count; ++n) samples.colour[n] = classify(medium_.transfer, shade[n]);
        F densest = 0.F;
        for (int n = 0; n < count; ++n) {
            samples.colour[n].w = opacityOf(samples.colour[n].w * path[n]);
            densest = max(densest, samples.colour[n].w);
        }
        samples.anyShows = any(densest > 0.F);
    }

    // How many slices after the samples are sure to be empty. The globe's shell is too thin
    // and too curved to gain by it.
    FLUXSCOPE_LANES int emptyAfter(const Samples<L>& samples) const {
        if (Globe || samples.anyShows) return 0;
        const Vector3<F>& last = samples.voxel[samples.count - 1];
        const VoxelShape& shape = medium_.voxels.shape;
        const auto brick = ((toWhole(last.z) >> 3) * static_cast<uint32_t>(bricksAcross(shape.ny)) +
                            (toWhole(last.y) >> 3)) *
                               static_cast<uint32_t>(bricksAcross(shape.nx)) +
                           (toWhole(last.x) >> 3);
        static_assert(brickSide == 8);
        const F voxels = (toFloat(fetch(medium_.clearance, brick)) - 1.F) * static_cast<float>(brickSide);
        const Vector3<F>& d = ray_.direction;
        const F voxelsPerSlice = max(max(abs(d.x), abs(d.y)), abs(d.z)) * halfStep_ * 2.F;
        return static_cast<int>(
            leastLane(clamp(select(hits, voxels / voxelsPerSlice - 1.F, F(1e4F)), 0.F, 1e4F)));
    }

    SliceRange slices;
    typename L::M hits;

private:
    // Where the slice is sampled; returns the length that the sample stands for.
    FLUXSCOPE_LANES F locate(int slice, F& t, Vector3<F>& voxel) const {
        const F middle = crossings_.atZero + crossings_.perSlice * static_cast<float>(slice);
        const F from = min(max(middle - halfStep_, stretch_.enter), stretch_.leave);
        const F to = min(max(middle + halfStep_, stretch_.enter), stretch_.leave);
        F path = (to - from) * lengthPerT_;
        t = (from + to) * 0.5F;
        voxel = ray_.at(t);
        if constexpr (Globe) {
            const Vector3<F> unit = globeToUnit(medium_.space, voxel);
            const Bounds& clip = medium_.clip;
            path = select(unit.x >= clip.low.x && unit.x <= clip.high.x && unit.y >= clip.low.y &&
                              unit.y <= clip.high.y,
                          path, F(0.F));
            voxel = unitToVoxel(medium_.voxels.shape, unit);
        }
        return path;
    }

    // A ray that misses stays on the first voxel, where it is safe to fetch.
    FLUXSCOPE_LANES void moveToVoxels() {
        const VoxelShape& shape = medium_.voxels.shape;
        const Vec3& size = medium_.space.size;
        const Vec3 scale = {shape.nx / size.x, shape.ny / size.y, -shape.nz / size.z};
        ray_ = {
            {select(hits, (ray_.origin.x - medium_.space.west) * scale.x + (shape.nx + 1) * 0.5F, F(1.F)),
             select(hits, (ray_.origin.y - medium_.space.south) * scale.y + (shape.ny + 1) * 0.5F, F(1.F)),
             select(hits, ray_.origin.z * scale.z + 0.5F, F(1.F))},
            {ray_.direction.x * scale.x, ray_.direction.y * scale.y, ray_.direction.z * scale.z}};
    }

    const Medium& medium_;
    Crossings<F> crossings_;
    Ray<F> ray_;  // in voxels in a box, in the world on the globe
    Stretch<F> stretch_;
    F halfStep_;
    F lengthPerT_;
};

// A tile's particles, taken in turn.
class SplatQueue {
public:
    FLUXSCOPE_LANES SplatQueue(const Splats& splats, int tile)
        : splats_(splats),
          next_(splats.tileStarts ? splats.tileStarts[tile] : 0),
          end_(splats.tileStarts ? splats.tileStarts[tile + 1] : 0) {}

    FLUXSCOPE_LANES bool isEmpty() const { return next_ == end_; }
    FLUXSCOPE_LANES int nextSlice() const { return static_cast<int>(splats_.slices[splats_.entries[next_]]); }
    FLUXSCOPE_LANES uint32_t take() { return splats_.entries[next_++]; }

private:
    const Splats& splats_;
    uint32_t next_;
    uint32_t end_;
};

// A disc with a soft rim.
template <class F>
FLUXSCOPE_LANES F opacityOf(const Quad& footprint, F x, F y) {
    const F dx = x - footprint.x;
    const F dy = y - footprint.y;
    const F inside = 1.F - (dx * dx + dy * dy) * (1 / (footprint.z * footprint.z));
    return min(max(inside * 1.5F, F(0.F)), F(1.F)) * footprint.w;
}

// The share of the light that is missing at a texel position, given the element where its slice starts.
template <class F, class U>
FLUXSCOPE_LANES F darknessAt(const LightBuffer& light, F x, F y, U slice) {
    const U i = toWhole(x);
    const U j = toWhole(y);
    const U texels =
        fetchPair(light.pairs + light.view.width, slice + j * static_cast<uint32_t>(light.view.width) + i);
    return 1.F - bilinear(texels, y - toFloat(j), x - toFloat(i)) * (1.F / 255);
}

// The globe has no night: shadows fade out toward the terminator, past which no light ray is followed.
template <class F>
FLUXSCOPE_LANES F daylight(const LightBuffer& light, const Vector3<F>& world) {
    return saturate(along(world, light.view.forward) * -4.F);
}

// The element where a slice's texels start.
template <class F>
FLUXSCOPE_LANES auto startOfSlice(const LightBuffer& light, F slice) {
    const float length = static_cast<float>(light.ringLength);
    return toWhole(clamp(modulo(slice + 0.5F, length), 0.F, length - 1)) *
           static_cast<uint32_t>(light.slicePitch());
}

// Within the globe's shell, light dies out in less than a texel's width, which would draw a ring for each
// texel. The mean of two places at the same depth, half a texel apart, cancels that.
template <class F>
FLUXSCOPE_LANES F darknessInShell(const LightBuffer& light, const Slicing& slicing, const Vector3<F>& world,
                                  F x, F y, int slice) {
    const View& view = light.view;
    const Vec3 aside = (view.right + view.up) * (0.25F * view.pixelSize);
    const F onward = along(world, aside) / max(-along(world, view.forward), F(0.1F));
    const F slices =
        (onward * dot(view.forward, slicing.normal) + dot(aside, slicing.normal)) * (1 / slicing.spacing);
    F sum = 0.F;
    for (int side = -1; side <= 1; side += 2) {
        const float sign = static_cast<float>(side);
        const F there =
            clamp(slices * sign + static_cast<float>(slice), 0.F, static_cast<float>(slicing.count - 1));
        sum = sum + darknessAt(light, max(x + 0.25F * sign, F(0.F)), max(y + 0.25F * sign, F(0.F)),
                               startOfSlice(light, there));
    }
    return sum * 0.5F * daylight(light, world);
}

// The share of the light that is missing at any point of the world; none outside the lit bounds.
template <class F>
FLUXSCOPE_LANES F darknessAt(const LightBuffer& light, const Vector3<F>& world, F slice) {
    const Vector3<F> texel = toPixel(light.view, world);
    F darkness = darknessAt(light, clamp(texel.x, 0.F, light.view.width - 1.5F),
                            clamp(texel.y, 0.F, light.view.height - 1.5F), startOfSlice(light, slice));
    auto isLit = contains(light.lit, world);
    if (light.outerRadius > 0) {
        const F radius = sqrt(inner(world, world));
        isLit = isLit && radius >= light.innerRadius && radius <= light.outerRadius;
        darkness = darkness * daylight(light, world);
    }
    return select(isLit, darkness, F(0.F));
}

template <class F>
FLUXSCOPE_LANES F sliceOf(const Slicing& slicing, const Vector3<F>& world) {
    const F slice = (along(world, slicing.normal) - slicing.first) * (1 / slicing.spacing);
    return floor(clamp(slice + 0.5F, 0.F, static_cast<float>(slicing.count - 1)));
}

}  // namespace fluxscope::lanes::FLUXSCOPE_TARGET
