// A field at one depth, or a surface field, with each cell in its own colour.
#include "render/chart/resampler.h"
#include "render/layers/between.h"
#include "render/layers/colouring.h"
#include "render/layers/ladder.h"
#include "render/layers/memo.h"
#include "render/scene/colour_map.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

struct MapData {
    std::vector<float> values;
    std::vector<float> sample;
};
using Maps = Footing<MapData>;

Ladder<MapData>::Loads loadsOf(const FieldPtr& field, const Chart& chart, Between levels) {
    const std::string series = std::format("map {} {} {} {} {}", keyOf(field), chart.key(), levels.nearer,
                                           levels.other, levels.weight);
    return [=](const Rung& rung, int step) {
        const auto make = [=](const Progress&) {
            const auto resampler = Resampler::shared(chart, field->info().grid, rung.lattice);
            std::vector<std::vector<float>> maps(levels.weight > 0 ? 2 : 1);
            forEachRead(field->info(), maps.size(), resampler->box(), [&](int n) {
                maps[n].resize(resampler->nodeCount());
                resampler->read(*field, step, n == 0 ? levels.nearer : levels.other,
                                Resampler::Method::Nearest, maps[n]);
            });
            std::vector<float>& values = maps[0];
            for (size_t n = 0; n < values.size() && maps.size() > 1; ++n)
                values[n] = levels.blend(values[n], maps[1][n]);
            std::vector<float> sample = sortedSample(values);
            return std::make_shared<MapData>(std::move(values), std::move(sample));
        };
        return Load<MapData>{std::format("{} {} {}", series, rung.lattice.key(), step),
                             sizeof(float) * rung.lattice.nodeCount() + sampleBytes, make,
                             field->info().isRemote};
    };
}

// `hole` is a part of the chart that another sheet covers.
QImage coloured(const Maps& maps, float share, const ColourMap& colours, Range range, const QRectF& hole) {
    const Lattice& lattice = maps.rung.lattice;
    const Between steps = between(0, 1, share);
    const std::vector<float>& nearer = (steps.nearer == 0 ? maps.before : maps.after)->values;
    const std::vector<float>& other = (steps.other == 0 ? maps.before : maps.after)->values;
    QImage image(lattice.part.size(), QImage::Format_ARGB32);
    auto* const pixels = reinterpret_cast<uint32_t*>(image.bits());
    const auto low = static_cast<float>(range.low);
    const auto scale = static_cast<float>(colours.size() / (range.high - range.low));
    parallelFor(static_cast<int>(nearer.size()), 1 << 16, [&](int begin, int end) {
        for (int n = begin; n < end; ++n) {
            const float index = (steps.blend(nearer[n], other[n]) - low) * scale;
            pixels[n] = std::isnan(index) ? 0 : colours[static_cast<int>(std::clamp(index, 0.F, 255.F))];
        }
    });
    const int width = image.width();
    for (int j = std::ceil(hole.top() * image.height()); j + 1 <= hole.bottom() * image.height(); ++j) {
        for (int i = std::ceil(hole.left() * width); i + 1 <= hole.right() * width; ++i)
            pixels[j * width + i % width] = 0;
    }
    return std::move(image).convertToFormat(QImage::Format_RGBA8888);
}

class Sheet {
public:
    Drawable draw(const DrawContext& context, const Maps& maps, float share, Range range, double down,
                  float lift, const QRectF& hole = {}) {
        const std::string& colours = context.layer.colourMap;
        const QRectF extent = maps.rung.lattice.extent();
        return {.mesh = mesh_.get(
                    {context.setting, extent, down, lift},
                    [&] { return std::make_shared<Mesh>(sheetMesh(context.setting, extent, down, lift)); }),
                .texture = texture_.get(
                    {maps, share, colours, range, hole},
                    [&] { return coloured(maps, share, colourMapOver(colours, range), range, hole); }),
                .blocky = true};
    }

private:
    Memo<QImage, Maps, float, std::string, Range, QRectF> texture_;
    Memo<std::shared_ptr<const Mesh>, Setting, QRectF, double, float> mesh_;
};

Between levelsOf(const FieldInfo& info, double depthM) {
    const std::optional<Between> levels = depthM == 0 ? Between() : levelsAt(info, depthM);
    if (levels) return *levels;
    throw Error(
        std::format("{} has no data at {} m", info.name, depthM),
        std::format("choose a depth from {} to {} m", info.depth->edgesM.front(), info.depth->edgesM.back()));
}

Ladder<MapData>::Ascent ascentOf(const DrawContext& context, const FieldPtr& field, Between levels) {
    const FieldInfo& info = field->info();
    const Chart& chart = context.setting.chart;
    // Off a rectilinear grid, each node needs a search and a stencil of its own.
    const double mostNodes =
        std::min(info.grid->kind() == Grid::Kind::Rectilinear ? 4096.0 * 4096 : 1600.0 * 1600,
                 context.feed.budgetBytes() / 32.0);
    const Detail detail = detailFor(latticeFor(chart, *info.grid, anyLength, 8), context.sight, mostNodes);
    const Lattice preview = halvedTo(detail.overview.whole, 512);
    const bool previews = info.hasQuickStrides && (info.isRemote || !detail.finest.isWhole()) &&
                          cellsPerNode(chart, *info.grid, preview.whole) > 1.9;
    return {info, detail, previews ? std::optional(preview) : std::nullopt, context.momentOf(*context.field),
            loadsOf(field, chart, levels)};
}

class SliceDrawer : public Drawer {
public:
    Contribution draw(const DrawContext& context) override {
        const FieldInfo& info = context.field->info();
        // In the map view a volume is drawn by its top level.
        const double depthM =
            context.layer.kind == Layer::Kind::Slice && info.levelCount() > 1 ? context.layer.depthM : 0;
        const bool isNativeTop = depthM == 0 && info.terrainLevels > 0;
        const FieldPtr& field = isNativeTop ? context.field->nativeLevels()->values : context.field;
        const Between levels = levelsOf(info, depthM);
        const auto ascent = ascentOf(context, field, levels);
        std::optional<Range> range = colourRange(context, field, levels.nearer);
        auto [best, whole] = ladder_.climb(context.feed, ascent);

        // A close-up stays while that for the camera's new place is on its way.
        const std::string subject =
            ascent.loads({}, ascent.moment.before).key + " " + std::to_string(ascent.moment.after);

        const bool isFinest = best && best.rung == Rung{ascent.detail.finest};
        if (!best) best = whole;
        if (!isFinest && subject == subject_ && best_.fineness() > best.fineness()) best = best_;
        if (best && !range) range = standInRange(context, best.before->sample);

        if (best && range) {
            std::tie(subject_, best_) = std::tie(subject, best);
            show(context, best, whole, ascent.moment.share, *range, depthM);
            shown_.isAsFineAsScreen = isFinest && ascent.detail.suitsScreen;
        }
        Contribution result = shownIn_ == context.setting ? shown_ : Contribution();
        result.isCurrent = best && range;
        result.keyOfStep = ascent.keyOfStep();
        return result;
    }

private:
    void show(const DrawContext& context, const Maps& best, const Maps& whole, float share, Range range,
              double depthM) {
        const FieldInfo& info = context.field->info();
        const Setting& setting = context.setting;
        const double levelM = depthM == 0 && info.depth ? info.depth->depthsM.front() : depthM;
        const bool isOnSurface = depthM == 0 && (info.levelCount() == 1 || info.depth->edgesM.front() == 0);
        const double down =
            setting.view == ViewKind::Map || isOnSurface ? setting.landLevel() : setting.unitOfDepth(levelM);
        const float lift = sheetGap * (1 + 0.6F * context.height);
        const QString level = depthM == 0 && info.terrainLevels > 0 ? "the top level"
                              : info.depth
                                  ? numberLabel(std::abs(levelM), 5) + (levelM < 0 ? " m height" : " m")
                                  : "";
        const std::vector<float>& sample = (share < 0.5F ? best.before : best.after)->sample;
        const Lattice& lattice = best.rung.lattice;
        shown_ = {.status = {.range = range, .histogram = histogramOf(sample, range)},
                  .coarseness = cellsPerNode(setting.chart, *info.grid, lattice.whole),
                  .legend = Legend{titleOf(info), context.layer.colourMap, range, level},
                  .drawables = {front_.draw(context, best, share, range, down, lift)}};
        if (whole && !context.sight.isWithin(lattice.extent()))
            shown_.drawables.push_back(
                around_.draw(context, whole, share, range, down, 0.9F * lift, lattice.extent()));
        if (sample.empty() && lattice.isWhole()) shown_.status.note = "Every value is missing at this time.";
        shownIn_ = setting;
    }

    Ladder<MapData> ladder_;
    Sheet front_;
    Sheet around_;
    std::string subject_;
    Maps best_;
    Contribution shown_;  // stays while the next is on its way
    Setting shownIn_;
};

}  // namespace

std::unique_ptr<Drawer> makeSliceDrawer() { return std::make_unique<SliceDrawer>(); }

}  // namespace fluxscope
