// The passes of half-angle slicing (see half_angle.h). Included once for each back end.

namespace fluxscope::lanes::FLUXSCOPE_TARGET {

// A ray stops when less than half a step of an 8-bit channel can still get through.
inline constexpr float opaqueEnough = 1.F / 512;

// A disc too small to be sure of covering a pixel is drawn larger and fainter.
template <class F>
FLUXSCOPE_LANES Four<F> footprintOf(const View& view, const Vector3<F>& world, F radius, F opacity) {
    constexpr float least = 1;
    constexpr float most = 48;  // bounds the tiles that one particle can take
    const Vector3<F> pixel = toPixel(view, world);
    const F pixels = view.perspective ? radius / (pixel.z * view.pixelSize) : radius / view.pixelSize;
    const F shrunk = saturate(pixels * (1 / least));
    return {clamp(pixel.x, -1e5F, 1e5F), clamp(pixel.y, -1e5F, 1e5F), clamp(pixels, least, most),
            opacity * shrunk * shrunk};
}

template <class L>
FLUXSCOPE_LANES Vector3<typename L::F> positionOf(const Particles& particles, int first) {
    return {L::load(particles.x + first), L::load(particles.y + first), L::load(particles.z + first)};
}

template <class L>
FLUXSCOPE_LANES void run(const ProjectParticles& kernel, int first) {
    using F = typename L::F;
    const Vector3<F> world = positionOf<L>(kernel.particles, first);
    const F radius = L::load(kernel.particles.radius + first);
    const F opacity = toFloat(L::load(kernel.particles.colour + first) >> 24) * (1.F / 255);
    store(kernel.eyeFootprints + first, footprintOf(kernel.eye, world, radius, opacity));
    store(kernel.lightFootprints + first, footprintOf(kernel.light.view, world, radius, opacity));
    const F hidden = static_cast<float>(kernel.slicing.count);
    store(kernel.slices + first, toWhole(select(opacity > 0.F, sliceOf(kernel.slicing, world), hidden)));
}

// Where light rays are followed: the lit bounds and their margin.
template <class F>
FLUXSCOPE_LANES Stretch<F> litStretch(const LightBuffer& light, const Ray<F>& ray) {
    const float margin = light.margin;
    const Vec3 grow = {margin, margin, margin};
    Stretch<F> stretch =
        within(Stretch<F>{-1e30F, 1e30F}, ray, {light.lit.low - grow, light.lit.high + grow});
    if (light.outerRadius > 0) {
        stretch = withinShell(stretch, ray, light.innerRadius - margin, light.outerRadius + margin);
        stretch.leave = min(stretch.leave, margin - along(ray.origin, light.view.forward));
    }
    return stretch;
}

template <class L, bool Globe>
FLUXSCOPE_LANES void castLight(const CastLight& kernel, const Packet<L>& packet) {
    using F = typename L::F;
    const LightBuffer& light = kernel.light;
    const Ray<F> ray = rayThrough(light.view, packet.x, packet.y);
    const Stretch<F> lit = litStretch(light, ray);
    const SliceRange slices = Crossings<F>(kernel.slicing, ray).over(lit, kernel.slicing);
    const Marcher<L, Globe> marcher(kernel.medium, kernel.slicing, ray, lit);
    SplatQueue queue(kernel.splats, packet.tile);

    uint16_t* texels = light.pairs + (packet.bottom + 1) * light.view.width + packet.left;
    F reaching = 1.F;
    Samples<L> samples;
    int unused = 0;  // of the samples
    int nextSample = marcher.slices.first;
    int ring = slices.first % light.ringLength;
    for (int slice = slices.first; slice <= slices.last; ++slice) {
        if (slice >= nextSample && slice <= marcher.slices.last &&
            any(reaching > opaqueEnough && marcher.hits)) {
            marcher.sample(slice, 1, marcher.slices.last - slice + 1, samples);
            unused = samples.count;
            nextSample = slice + samples.count + marcher.emptyAfter(samples);
        }
        F atSlice = reaching;
        if (unused > 0) {
            reaching = reaching - reaching * samples.colour[samples.count - unused--].w;
            atSlice = (atSlice + reaching) * 0.5F;  // the slice's plane is in the middle of its thickness
        }
        storeRowPairs(texels + ring * light.slicePitch(), light.view.width, toWhole(atSlice * 255.F + 0.5F));
        ring = ring + 1 == light.ringLength ? 0 : ring + 1;
        while (!queue.isEmpty() && queue.nextSlice() <= slice) {
            reaching =
                reaching - reaching * opacityOf(kernel.splats.footprints[queue.take()], packet.x, packet.y);
        }
    }
}

template <class L>
FLUXSCOPE_LANES void run(const CastLight& kernel, int first) {
    const Packet<L> packet(kernel.light.view, first);
    if (packet.isOutside(kernel.light.view)) return;
    if (kernel.medium.space.globe) return castLight<L, true>(kernel, packet);
    castLight<L, false>(kernel, packet);
}

template <class L>
FLUXSCOPE_LANES void run(const ShadeParticles& kernel, int first) {
    using F = typename L::F;
    const Vector3<F> world = positionOf<L>(kernel.particles, first);
    F brightness = 1.F / 255;
    if (kernel.light.shadow > 0) {
        const F darkness = darknessAt(kernel.light, world, toFloat(L::load(kernel.slices + first)));
        brightness = brightness * (1.F - darkness * kernel.light.shadow);
    }
    const auto colour = L::load(kernel.particles.colour + first);
    store(kernel.paints + first,
          Four<F>{toFloat(colour >> 16 & 0xffU) * brightness, toFloat(colour >> 8 & 0xffU) * brightness,
                  toFloat(colour & 0xffU) * brightness, toPixel(kernel.eye, world).z});
}

// Premultiplied colour, gathered front to back.
template <class F>
struct Gathered {
    F red, green, blue;
    F through;

    FLUXSCOPE_LANES void addUnder(F r, F g, F b, F opacity, F brightness) {
        const F weight = through * opacity;
        const F lit = weight * brightness;
        red = red + r * lit;
        green = green + g * lit;
        blue = blue + b * lit;
        through = through - weight;
    }
};

template <class L, class F>
FLUXSCOPE_LANES void addSplat(const MarchEye& kernel, const Packet<L>& packet, uint32_t particle,
                              F opaqueDepth, Gathered<F>& gathered) {
    const Quad paint = kernel.paints[particle];
    const F opacity = opacityOf(kernel.splats.footprints[particle], packet.x, packet.y);
    gathered.addUnder(paint.x, paint.y, paint.z, select(opaqueDepth > paint.w, opacity, F(0.F)), 1.F);
}

template <class L, bool Globe, class F>
FLUXSCOPE_LANES void marchVolume(const MarchEye& kernel, const Packet<L>& packet, const Ray<F>& ray,
                                 F opaqueDepth, SplatQueue& queue, Gathered<F>& gathered) {
    const LightBuffer& light = kernel.light;
    const Marcher<L, Globe> marcher(kernel.medium, kernel.slicing, ray,
                                    {kernel.backdrop.nearDepth, opaqueDepth});
    int remaining = marcher.slices.last - marcher.slices.first + 1;
    if (remaining <= 0) return;
    const int direction = dot(kernel.eye.forward, kernel.slicing.normal) > 0 ? 1 : -1;
    int slice = direction > 0 ? marcher.slices.first : marcher.slices.last;

    // The ray in the light's texels. One that misses the volume stays on the first.
    const Vector3<F> texel = toPixel(light.view, ray.origin);
    const F texelX = select(marcher.hits, texel.x, F(0.F));
    const F texelY = select(marcher.hits, texel.y, F(0.F));
    const F texelXPerT = along(ray.direction, light.view.right) / light.view.pixelSize;
    const F texelYPerT = along(ray.direction, light.view.up) / light.view.pixelSize;

    Samples<L> samples;
    F brightness[Samples<L>::most];
    while (remaining > 0 && any(gathered.through > opaqueEnough && marcher.hits)) {
        marcher.sample(slice, direction, remaining, samples);
        const int shown = samples.anyShows ? samples.count : 0;
        for (int n = 0; n < shown; ++n) {
            brightness[n] = 1.F;
            if (light.shadow == 0) continue;
            const F x = texelX + texelXPerT * samples.t[n];
            const F y = texelY + texelYPerT * samples.t[n];
            const int own = slice + n * direction;
            if constexpr (Globe) {
                brightness[n] =
                    1.F -
                    darknessInShell(light, kernel.slicing, ray.at(samples.t[n]), x, y, own) * light.shadow;
            } else {
                const typename L::U start =
                    static_cast<uint32_t>(own % light.ringLength * light.slicePitch());
                brightness[n] = 1.F - darknessAt(light, x, y, start) * light.shadow;
            }
        }
        for (int n = 0; n < shown; ++n) {
            while (!queue.isEmpty() && (queue.nextSlice() - slice) * direction <= n)
                addSplat(kernel, packet, queue.take(), opaqueDepth, gathered);
            const Four<F>& colour = samples.colour[n];
            gathered.addUnder(colour.x, colour.y, colour.z, colour.w, brightness[n]);
        }
        const int advance = samples.count + marcher.emptyAfter(samples);
        slice += advance * direction;
        remaining -= advance;
    }
}

template <class L>
FLUXSCOPE_LANES void run(const MarchEye& kernel, int first) {
    using F = typename L::F;
    const View& eye = kernel.eye;
    Packet<L> packet(eye, first);
    if (packet.isOutside(eye)) return;
    packet.x = min(packet.x, F(eye.width - 1.F));  // lanes past the edge repeat it
    packet.y = min(packet.y, F(eye.height - 1.F));
    const auto width = static_cast<uint32_t>(eye.width);
    const auto pixel = toWhole(packet.y) * width + toWhole(packet.x);

    const Backdrop& backdrop = kernel.backdrop;
    const F z = fetch(backdrop.zBuffer, pixel);
    const F opaqueDepth = eye.perspective ? 1.F / lerp(F(1 / backdrop.nearDepth), F(1 / backdrop.farDepth), z)
                                          : lerp(F(backdrop.nearDepth), F(backdrop.farDepth), z);
    const Ray<F> ray = rayThrough(eye, packet.x, packet.y);
    SplatQueue queue(kernel.splats, packet.tile);
    Gathered<F> gathered = {0.F, 0.F, 0.F, 1.F};
    if (kernel.medium.space.globe) {
        marchVolume<L, true>(kernel, packet, ray, opaqueDepth, queue, gathered);
    } else {
        marchVolume<L, false>(kernel, packet, ray, opaqueDepth, queue, gathered);
    }
    while (!queue.isEmpty()) addSplat(kernel, packet, queue.take(), opaqueDepth, gathered);

    F brightness = 1.F / 255;
    const float shadow = kernel.light.shadow * backdrop.shadowShare;
    if (shadow > 0 && any(z < 1.F)) {
        const Vector3<F> hit = ray.at(opaqueDepth);
        brightness =
            brightness * (1.F - darknessAt(kernel.light, hit, sliceOf(kernel.slicing, hit)) * shadow);
    }
    const auto colour = fetch(backdrop.colour, pixel);
    gathered.addUnder(toFloat(colour & 0xffU), toFloat(colour >> 8 & 0xffU), toFloat(colour >> 16 & 0xffU),
                      1.F, brightness);
    scatter(kernel.image, toWhole(eye.height - 1.F - packet.y) * width + toWhole(packet.x),
            packColour(gathered.red, gathered.green, gathered.blue, F(1.F)));
}

}  // namespace fluxscope::lanes::FLUXSCOPE_TARGET
