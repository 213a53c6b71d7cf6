// Preparing and sampling a volume (see volume.h). Included once for each back end.

namespace fluxscope::lanes::FLUXSCOPE_TARGET {

template <class L>
FLUXSCOPE_LANES void run(const BlendSteps& kernel, int first) {
    using F = typename L::F;
    const F before = toFloat(L::load(kernel.before.codes + first));
    const F after = toFloat(L::load(kernel.after.codes + first));
    const F from = before * kernel.before.shadePerCode + kernel.before.shadeOfZero;
    const F to = after * kernel.after.shadePerCode + kernel.after.shadeOfZero;
    // A voxel that only one step has, as at an ice edge, follows the nearer step.
    const F nearer = kernel.share < 0.5F ? before : after;
    const F shade =
        select(min(before, after) > 0.F, lerp(from, to, F(kernel.share)), kernel.share < 0.5F ? from : to);
    store(kernel.shades + first,
          toWhole(select(nearer > 0.F, clamp(shade, firstShade, lastShade) + 0.5F, F(0.F))));
}

template <class L>
FLUXSCOPE_LANES void run(const PackCorners& kernel, int first) {
    const uint8_t* upper = kernel.shades + first;
    const uint8_t* lower = upper + kernel.shape.level();
    const int row = kernel.shape.row();
    store(kernel.corners + first,
          L::load(upper) | L::load(upper + row) << 8 | L::load(lower) << 16 | L::load(lower + row) << 24);
}

// Voxel coordinates count from the halo, with whole numbers at the centres.
template <class F>
FLUXSCOPE_LANES Vector3<F> unitToVoxel(const VoxelShape& shape, const Vector3<F>& unit) {
    return {saturate(unit.x) * static_cast<float>(shape.nx) + 0.5F,
            saturate(unit.y) * static_cast<float>(shape.ny) + 0.5F,
            saturate(unit.z) * static_cast<float>(shape.nz) + 0.5F};
}

template <class F, class U>
FLUXSCOPE_LANES F bilinear(U bytes, F first, F second) {
    return lerp(lerp(toFloat(bytes & 0xffU), toFloat(bytes >> 8 & 0xffU), first),
                lerp(toFloat(bytes >> 16 & 0xffU), toFloat(bytes >> 24), first), second);
}

// One in each byte that is not zero.
template <class U>
FLUXSCOPE_LANES U presentBytes(U bytes) {
    return (((bytes & 0x7f7f7f7fU) + 0x7f7f7f7fU) | bytes) >> 7 & 0x01010101U;
}

// The element that holds the corners of the cell around a point.
template <class F>
FLUXSCOPE_LANES auto cellAround(const VoxelShape& shape, const Vector3<F>& at) {
    return toWhole(at.z) * static_cast<uint32_t>(shape.level()) +
           toWhole(at.y) * static_cast<uint32_t>(shape.row()) + toWhole(at.x);
}

// The shade at a point, from the corners that have a value; 0 where those weigh less than half. So a missing
// cell is a hole with the cell's own outline, and it never tints its neighbours.
template <class F, class U>
FLUXSCOPE_LANES F shadeAmong(const Pair<U>& corners, const Vector3<F>& at) {
    const auto [west, east] = corners;
    const F x = fraction(at.x);
    const F y = fraction(at.y);
    const F z = fraction(at.z);
    const F shade = lerp(bilinear(west, y, z), bilinear(east, y, z), x);
    const auto westPresent = presentBytes(west);
    const auto eastPresent = presentBytes(east);
    if (all((westPresent & eastPresent) == 0x01010101U)) return shade;
    const F weight = lerp(bilinear(westPresent, y, z), bilinear(eastPresent, y, z), x);
    return select(weight >= 0.5F, shade / max(weight, F(0.5F)), F(0.F));
}

template <class F>
FLUXSCOPE_LANES F shadeAt(const Voxels& voxels, const Vector3<F>& at) {
    return shadeAmong(fetchPair(voxels.corners, cellAround(voxels.shape, at)), at);
}

// The transfer function's entry for a shade. Entry -1 is for missing cells.
template <class F>
FLUXSCOPE_LANES Four<F> classify(const Quad* transfer, F shade) {
    return fetch(transfer - 1, toWhole(max(shade * 2.F - 0.5F, F(0.F))));
}

// 0xAARRGGBB from channels within 0..1.
template <class F>
FLUXSCOPE_LANES auto packColour(F red, F green, F blue, F opacity) {
    return toWhole(saturate(opacity) * 255.F + 0.5F) << 24 | toWhole(saturate(red) * 255.F + 0.5F) << 16 |
           toWhole(saturate(green) * 255.F + 0.5F) << 8 | toWhole(saturate(blue) * 255.F + 0.5F);
}

}  // namespace fluxscope::lanes::FLUXSCOPE_TARGET
