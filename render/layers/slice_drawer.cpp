// A field at one depth, or a surface field, with each cell in its own colour.
#include "render/chart/resampler.h"
#include "render/layers/between.h"
#include "render/layers/colouring.h"
#include "render/layers/memo.h"
#include "render/scene/colour_map.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

struct MapData {
    std::vector<float> values;
    std::vector<float> sample;
};
using MapPtr = std::shared_ptr<const MapData>;

auto loadsOf(const FieldPtr& field, const Chart& chart, QSize lattice, Between levels) {
    const std::string series = std::format("map {} {} {} {} {} {}", keyOf(field), chart.key(),
                                           lattice.width(), levels.nearer, levels.other, levels.weight);
    return [=](int step) {
        const auto make = [=](const Progress&) {
            const auto resampler = Resampler::shared(chart, field->info().grid, lattice);
            std::vector<float> values(resampler->nodeCount());
            resampler->read(*field, step, levels.nearer, Resampler::Method::Nearest, values);
            if (levels.weight > 0) {
                std::vector<float> other(values.size());
                resampler->read(*field, step, levels.other, Resampler::Method::Nearest, other);
                for (size_t n = 0; n < values.size(); ++n) values[n] = levels.blend(values[n], other[n]);
            }
            std::vector<float> sample = sortedSample(values);
            return std::make_shared<MapData>(std::move(values), std::move(sample));
        };
        return Load<MapData>{std::format("{} {}", series, step),
                             sizeof(float) * lattice.width() * lattice.height() + sampleBytes, make};
    };
}

QImage coloured(const MapData& nearer, const MapData& other, Between steps, QSize lattice,
                const ColourMap& colours, Range range) {
    QImage image(lattice, QImage::Format_ARGB32);
    auto* const pixels = reinterpret_cast<uint32_t*>(image.bits());
    const auto low = static_cast<float>(range.low);
    const auto scale = static_cast<float>(colours.size() / (range.high - range.low));
    parallelFor(static_cast<int>(nearer.values.size()), 1 << 16, [&](int begin, int end) {
        for (int n = begin; n < end; ++n) {
            const float index = (steps.blend(nearer.values[n], other.values[n]) - low) * scale;
            pixels[n] = std::isnan(index) ? 0 : colours[static_cast<int>(std::clamp(index, 0.F, 255.F))];
        }
    });
    return std::move(image).convertToFormat(QImage::Format_RGBA8888);
}

class SliceDrawer : public Drawer {
public:
    Contribution draw(const DrawContext& context) override {
        const FieldInfo& info = context.field->info();
        const Layer& layer = context.layer;
        const Setting& setting = context.setting;
        // In the map view a volume is drawn by its top level.
        const double depthM = layer.kind == Layer::Kind::Slice && info.levelCount() > 1 ? layer.depthM : 0;
        const bool isNativeTop = depthM == 0 && info.terrainLevels > 0;
        const FieldPtr& field = isNativeTop ? context.field->nativeLevels()->values : context.field;
        const std::optional<Between> levels = depthM == 0 ? Between() : levelsAt(info, depthM);
        if (!levels) {
            throw Error(std::format("{} has no data at {} m", info.name, depthM),
                        std::format("choose a depth from {} to {} m", info.depth->edgesM.front(),
                                    info.depth->edgesM.back()));
        }
        const int longestSide = std::min(info.grid->kind() == Grid::Kind::Rectilinear ? 4096 : 1600,
                                         static_cast<int>(std::sqrt(context.feed.budgetBytes() / 32.0)));
        const QSize lattice = latticeFor(setting.chart, *info.grid, std::max(longestSide, 64), 8);
        const auto loads = loadsOf(field, setting.chart, lattice, *levels);
        const Moment moment = context.momentOf(*context.field);
        const Between steps = between(moment.before, moment.after, moment.share);
        const std::optional<Range> range = colourRange(context, field, levels->nearer);
        const MapPtr nearer = context.feed.get(loads(steps.nearer), Feed::First);
        const MapPtr other = context.feed.get(loads(steps.other), Feed::First);
        prefetchSteps(context.feed, moment, info.stepCount(), loads);

        if (range && nearer && other) {
            const QImage& texture = texture_.get({nearer, other, steps.weight, layer.colourMap, *range}, [&] {
                return coloured(*nearer, *other, steps, lattice, colourMap(layer.colourMap), *range);
            });
            const double levelM = depthM == 0 && info.depth ? info.depth->depthsM.front() : depthM;
            const bool isOnSurface =
                depthM == 0 && (info.levelCount() == 1 || info.depth->edgesM.front() == 0);
            const double down = setting.view == ViewKind::Map || isOnSurface ? setting.landLevel()
                                                                             : setting.unitOfDepth(levelM);
            const float lift = sheetGap * (1 + 0.6F * context.height);
            const auto& sheet = sheet_.get({setting, down, lift}, [&] {
                return std::make_shared<Mesh>(sheetMesh(setting, down, lift));
            });
            const QString level = isNativeTop ? "the top level"
                                  : info.depth
                                      ? numberLabel(std::abs(levelM), 5) + (levelM < 0 ? " m height" : " m")
                                      : "";
            shown_ = {.status = {.range = range, .histogram = histogramOf(nearer->sample, *range)},
                      .coarseness = cellsPerNode(setting.chart, *info.grid, lattice),
                      .legend = Legend{titleOf(info), layer.colourMap, *range, level},
                      .drawables = {{.mesh = sheet, .texture = texture, .blocky = true}}};
            if (nearer->sample.empty()) shown_.status.note = "Every value is missing at this time.";
            shownIn_ = setting;
        }
        Contribution result = shownIn_ == setting ? shown_ : Contribution();
        result.isCurrent = range && nearer && other;
        result.keyOfStep = [loads](int step) { return loads(step).key; };
        return result;
    }

private:
    Memo<QImage, MapPtr, MapPtr, float, std::string, Range> texture_;
    Memo<std::shared_ptr<const Mesh>, Setting, double, float> sheet_;
    Contribution shown_;  // stays while the next is on its way
    Setting shownIn_;
};

}  // namespace

std::unique_ptr<Drawer> makeSliceDrawer() { return std::make_unique<SliceDrawer>(); }

}  // namespace fluxscope
