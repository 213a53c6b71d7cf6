#include "render/kernels/half_angle_pass.h"

#include <algorithm>

#include "render/kernels/kernels.h"

namespace fluxscope {
namespace {

struct Extent {
    float low = 1e30F;
    float high = -1e30F;
    float size() const { return high - low; }
    float middle() const { return (low + high) / 2; }
};

Extent extentAlong(const Bounds& box, Vec3 axis) {
    Extent extent;
    for (int corner = 0; corner < 8; ++corner) {
        extent = {std::min(extent.low, dot(box.corner(corner), axis)),
                  std::max(extent.high, dot(box.corner(corner), axis))};
    }
    return extent;
}

// The distance along a direction that crosses one voxel.
float voxelLength(const Medium& medium, Vec3 direction) {
    const VoxelShape& shape = medium.voxels.shape;
    const Vec3 perUnit = {shape.nx / medium.space.size.x, shape.ny / medium.space.size.y,
                          shape.nz / medium.space.size.z};
    // On the globe a ray may cross the shell at any angle, and one that grazes it runs long.
    if (medium.space.globe) return 1 / std::max({perUnit.x, perUnit.y, perUnit.z / 2});
    return 1 / length({direction.x * perUnit.x, direction.y * perUnit.y, direction.z * perUnit.z});
}

Slicing slice(const Shot& shot, const Bounds& lit) {
    constexpr int slicesForParticles = 256;
    constexpr int mostSlices = 8192;
    const Vec3 normal = halfVector(shot.eye.forward, shot.lightDirection);
    const Extent extent = extentAlong(lit, normal);
    float spacing = extent.size() / slicesForParticles;
    if (shot.medium.voxels.corners) {
        const float step = std::min(voxelLength(shot.medium, shot.eye.forward),
                                    voxelLength(shot.medium, shot.lightDirection));
        spacing = step * dot(normal, shot.lightDirection) / shot.samplesPerVoxel;
    }
    spacing = std::max({spacing, extent.size() / mostSlices, 1e-6F});
    return {normal, extent.low, spacing, static_cast<int>(extent.size() / spacing) + 2};
}

// The most slices that the light rays of one tile can cross.
int longestCrossing(const LightBuffer& light, const Slicing& slicing) {
    const Vec3 size = light.lit.high - light.lit.low;
    const Vec3 way = light.view.forward;
    const float room = 2 * light.margin + 1.5F * tileSide * light.view.pixelSize;
    float path = std::min({(size.x + room) / std::abs(way.x), (size.y + room) / std::abs(way.y),
                           (size.z + room) / std::abs(way.z)});
    if (light.outerRadius > 0) {
        const float outer = light.outerRadius + room;
        const float inner = std::max(light.innerRadius - room, 0.F);
        path = std::min(path, std::sqrt(outer * outer - inner * inner) + room);
    }
    const float slices = (path * dot(way, slicing.normal) + room) / slicing.spacing + 3;
    return static_cast<int>(std::min(slices, static_cast<float>(slicing.count)));
}

LightBuffer aimLight(const Shot& shot, const Bounds& lit, const Slicing& slicing) {
    // Shadows are soft, so a texel may cover a few pixels.
    constexpr float texelsPerPixel = 0.3F;
    constexpr float leastTexels = 128;
    constexpr size_t mostBytes = size_t{96} << 20;

    LightBuffer light = {.lit = lit, .shadow = shot.shadow};
    if (const Space& space = shot.medium.space; space.globe) {
        light.innerRadius = 1 - shot.occupied.high.z * space.size.z;
        light.outerRadius = 1 - shot.occupied.low.z * space.size.z;
    }
    View& view = light.view;
    view.forward = shot.lightDirection;
    view.right = normalised(cross(view.forward, std::abs(view.forward.y) < std::abs(view.forward.x) + 0.1F
                                                    ? Vec3{0, 1, 0}
                                                    : Vec3{1, 0, 0}));
    view.up = cross(view.right, view.forward);
    const auto covered = [&](Vec3 axis) {
        const Extent box = extentAlong(lit, axis);
        const float radius = light.outerRadius;
        return radius > 0 ? Extent{std::max(box.low, -radius), std::min(box.high, radius)} : box;
    };
    const Extent across = covered(view.right);
    const Extent up = covered(view.up);
    view.position = view.right * across.middle() + view.up * up.middle() +
                    view.forward * (extentAlong(lit, view.forward).low - 1);

    const float texels = std::max(leastTexels, texelsPerPixel * std::max(shot.eye.width, shot.eye.height));
    view.pixelSize = std::max({across.size(), up.size(), 1e-6F}) / texels;
    for (;; view.pixelSize *= 1.15F) {
        view.width = tilesAcross(static_cast<int>(across.size() / view.pixelSize) + 4) * tileSide;
        view.height = tilesAcross(static_cast<int>(up.size() / view.pixelSize) + 4) * tileSide;
        light.margin = 2.1F * view.pixelSize + slicing.spacing;
        light.ringLength = longestCrossing(light, slicing);
        if (sizeof(uint16_t) * light.slicePitch() * light.ringLength <= mostBytes) return light;
    }
}

}  // namespace

void ParticleStore::resize(int count) {
    count_ = count;
    floats_.resize(size_t{4} * (count + lanes::widestPacket));
    colours_.resize(count);
}

Particles ParticleStore::from(int first) {
    const size_t pitch = floats_.size() / 4;
    float* const x = floats_.data() + first;
    return {x, x + pitch, x + 2 * pitch, x + 3 * pitch, colours_.data() + first};
}

Vec3 halfVector(Vec3 view, Vec3 light) {
    return normalised(dot(view, light) >= 0 ? light + view : light - view);
}

HalfAnglePass::HalfAnglePass(Backend backend)
    : backend_(backend),
      light_(backend),
      eyeFootprints_(backend),
      lightFootprints_(backend),
      paints_(backend),
      slices_(backend),
      eyeBins_(backend),
      lightBins_(backend),
      colour_(backend),
      zBuffer_(backend),
      image_(backend) {}

void HalfAnglePass::draw(const Shot& shot, std::span<uint32_t> image) {
    Bounds lit = worldBounds(shot.medium.space, shot.occupied);
    if (shot.medium.voxels.corners) lit = lit.including(shot.medium.bounds);
    const Slicing slicing = slice(shot, lit);
    LightBuffer light = aimLight(shot, lit, slicing);
    if (shot.shadow > 0)
        light.pairs = light_.resize(static_cast<size_t>(light.slicePitch()) * light.ringLength);

    const int count = shot.particleCount;
    Splats eyeSplats;
    Splats lightSplats;
    if (count > 0) {
        dispatch(backend_, RenderKernel(ProjectParticles{
                               shot.particles, count, shot.eye, light, slicing, eyeFootprints_.resize(count),
                               lightFootprints_.resize(count), slices_.resize(count)}));
        const auto bin = [&](const Array<Quad>& footprints, const View& view, Bins& bins) {
            dispatch(backend_,
                     BinParticles{footprints.data(), slices_.data(), count, slicing.count,
                                  dot(view.forward, slicing.normal) < 0, view.width, view.height, &bins});
            return Splats{footprints.data(), slices_.data(), bins.tileStarts.data(), bins.entries.data()};
        };
        parallelEach(shot.shadow > 0 ? 2 : 1, [&](int task) {
            if (task == 0) eyeSplats = bin(eyeFootprints_, shot.eye, eyeBins_);
            if (task == 1) lightSplats = bin(lightFootprints_, light.view, lightBins_);
        });
    }
    if (shot.shadow > 0)
        dispatch(backend_, RenderKernel(CastLight{shot.medium, slicing, lightSplats, light}));
    dispatch(backend_, RenderKernel(ShadeParticles{shot.particles, count, slices_.data(), shot.eye, light,
                                                   paints_.resize(count)}));

    MarchEye march = {shot.medium, slicing,  eyeSplats,     paints_.data(),
                      light,       shot.eye, shot.backdrop, image.data()};
    if (backend_ == Backend::Cuda) {
        march.backdrop.colour = colour_.assign({shot.backdrop.colour, image.size()});
        march.backdrop.zBuffer = zBuffer_.assign({shot.backdrop.zBuffer, image.size()});
        march.image = image_.resize(image.size());
    }
    dispatch(backend_, RenderKernel(march));
    if (backend_ == Backend::Cuda) copyOut(backend_, image.data(), image_.data(), image.size_bytes());
}

}  // namespace fluxscope
