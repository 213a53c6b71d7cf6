#include "render/layers/scenery.h"

#include "render/scene/palette.h"

namespace fluxscope {
namespace {

Load<MapArt> artLoad(const Chart& chart, QColor land, QColor sea) {
    constexpr size_t lineBytes = 2 << 20;
    const QSize size = textureSizeFor(chart);
    return {std::format("art {} {} {}", chart.key(), land.rgb(), sea.rgb()),
            size_t{4} * size.width() * size.height() + lineBytes,
            [=](const Progress&) { return std::make_shared<MapArt>(drawMapArt(chart, land, sea)); }};
}

Load<Relief> reliefLoad(const SourcePtr& source, const FieldPtr& field, const Chart& chart, int side) {
    return {std::format("relief {} {} {}", keyOf(field), chart.key(), side), sizeof(float) * side * side,
            [=](const Progress& progress) {
                return std::make_shared<Relief>(readRelief(*source, *field, chart, side, progress));
            },
            field->info().isRemote};
}

Lines allOf(const std::vector<GraticuleLine>& graticule) {
    Lines lines;
    for (const GraticuleLine& line : graticule)
        lines.insert(lines.end(), line.pieces.begin(), line.pieces.end());
    return lines;
}

}  // namespace

Scenery::Parts Scenery::draw(const Scene& scene, const Setting& setting, const SourcePtr& source,
                             const FieldPtr& deep, Vec3 lightDirection, bool coarse, Feed& feed) {
    const Palette palette = paletteFor(scene.dark);
    const bool globe = setting.space.globe;
    const Setting charted = globe ? setting.wholeEarth() : setting;
    Parts parts = {
        .art = feed.get(artLoad(charted.chart, palette.land, deep ? palette.seaFloor : palette.noData),
                        Feed::Second)};
    if (!globe)
        parts.drawables.push_back(
            {cage_.get({setting}, [&] { return std::make_shared<Mesh>(cageMesh(setting)); }),
             palette.graticule});
    std::shared_ptr<const Relief> relief;
    try {
        // It takes all levels of a step, so a remote one comes coarse first too.
        const bool previews =
            deep && deep->info().isRemote && deep->info().hasQuickStrides && !feed.finalOnly();
        if (deep)
            relief = feed.get(reliefLoad(source, deep, setting.chart, reliefSide),
                              previews ? Feed::Finishing : Feed::Second);
        if (previews && !relief)
            relief = feed.get(reliefLoad(source, deep, setting.chart, reliefSide / 2), Feed::Second);
    } catch (const Error&) {
        if (feed.finalOnly()) throw;  // else the field's own layer reports why it cannot be read
    }
    if (!parts.art) return parts;

    // Level ground would be a lid on the sea, so it does not stand in for the relief.
    if (relief || !deep) {
        const auto& ground = (coarse && relief ? coarseGround_ : fineGround_)
                                 .get({setting, relief, relief ? lightDirection : Vec3()}, [&] {
                                     return groundOf(setting, relief.get(), lightDirection, coarse ? 3 : 1);
                                 });
        parts.drawables.push_back({.mesh = ground.surface, .texture = parts.art->texture});
        parts.drawables.push_back({ground.walls, palette.wall});
    }
    const Bounds& clip = setting.clip;
    const QRectF kept = globe ? QRectF(0, 0, 1, 1)
                              : QRectF(QPointF(clip.low.x, clip.low.y), QPointF(clip.high.x, clip.high.y));
    const auto lines = [&](const Lines& on) {
        return std::make_shared<Mesh>(
            lineMesh(charted, clippedTo(kept, on), setting.landLevel(), 2 * sheetGap));
    };
    parts.drawables.push_back(
        {coasts_.get({setting, parts.art}, [&] { return lines(parts.art->coasts); }), palette.coast});
    if (setting.view != ViewKind::Box || !deep) {
        parts.drawables.push_back(
            {graticule_.get({setting, parts.art}, [&] { return lines(allOf(parts.art->graticule)); }),
             palette.graticule});
    }
    return parts;
}

}  // namespace fluxscope
