// A surface flux as particles: born at a rate proportional to |flux| x area, rising where the sea releases
// carbon and sinking where it takes it up.
#include <cmath>

#include "data/units/carbon_flux.h"
#include "render/chart/resampler.h"
#include "render/kernels/kernels.h"

#include "render/layers/colouring.h"
#include "render/layers/ladder.h"
#include "render/scene/palette.h"

namespace fluxscope {
namespace {

struct FluxData {
    Array<float> values;
    Array<uint32_t> cumulative;
    double total = 0;  // of |flux| x area
    double area = 0;   // of the whole field, with or without values
};

FluxData readFlux(const Field& field, int step, const Chart& chart, QSize lattice) {
    const auto resampler = Resampler::shared(chart, field.info().grid, lattice);
    const size_t nodes = resampler->nodeCount();
    FluxData data = {Array<float>(Backend::Host, nodes), Array<uint32_t>(Backend::Host, nodes)};
    resampler->read(field, step, 0, Resampler::Method::Nearest, data.values.span());
    std::vector<double> sums(nodes);
    for (int j = 0, n = 0; j < lattice.height(); ++j) {
        for (int i = 0; i < lattice.width(); ++i, ++n) {
            const double area =
                resampler->covers(i, j)
                    ? chart.areaScale({(i + 0.5) / lattice.width(), (j + 0.5) / lattice.height()})
                    : 0;
            const float value = data.values.data()[n];
            data.area += area;
            sums[n] = data.total += std::isfinite(value) ? std::abs(value) * area : 0;
        }
    }
    for (size_t n = 0; n < nodes; ++n)
        data.cumulative.data()[n] = data.total > 0 ? static_cast<uint32_t>(sums[n] / data.total * 0x1p31) : 0;

    return data;
}

// Particles are born everywhere, whatever the camera sees.
Ladder<FluxData>::Ascent ascentOf(const DrawContext& context) {
    const FieldInfo& info = context.field->info();
    const Chart& chart = context.setting.chart;
    const Lattice lattice = latticeFor(chart, *info.grid, 1024, 3);
    const auto loads = [field = context.field, chart](const Rung& rung, int step) {
        return Load<FluxData>{
            std::format("flux {} {} {} {}", keyOf(field), chart.key(), rung.lattice.key(), step),
            8 * rung.lattice.nodeCount(),
            [=](const Progress&) {
                return std::make_shared<FluxData>(readFlux(*field, step, chart, rung.lattice.whole));
            },
            field->info().isRemote};
    };
    const Lattice preview = halvedTo(lattice.whole, 256);
    const bool previews =
        info.isRemote && info.hasQuickStrides && cellsPerNode(chart, *info.grid, preview.whole) > 1.9;
    return {info,
            {lattice, lattice},
            previews ? std::optional(preview) : std::nullopt,
            context.momentOf(*context.field),
            loads};
}

Vec3 channelsOf(const QColor& colour) { return {colour.redF(), colour.greenF(), colour.blueF()}; }

class FluxDrawer : public Drawer {
public:
    Contribution draw(const DrawContext& context) override {
        const FieldPtr& field = context.field;
        const FieldInfo& info = field->info();
        if (!info.units.empty() && !looksLikeCarbonFlux(info))
            throw Error(info.name + ", in " + info.units + ", is not a carbon flux",
                        "choose another variable");
        if (info.positive == Positive::Unknown) {
            throw Error("it is not known which way a positive " + info.name + " goes",
                        "give --set " + info.name + ".positive=up (into the air) or down",
                        openFluxQuestions(info));
        }
        const Setting& setting = context.setting;
        const auto ascent = ascentOf(context);
        const Moment& moment = ascent.moment;
        std::optional<Range> range = colourRange(context, field, 0);
        const Footing<FluxData> steps = ladder_.climb(context.feed, ascent).best;
        if (steps && !range) range = standInRange(context, sortedSample(steps.before->values.span()));
        Contribution result = {.keyOfStep = ascent.keyOfStep()};
        if (!range || !steps) return result;

        // All slots are in use when the mean |flux| is this share of the end of the flux's robust range.
        constexpr double busiest = 0.35;
        const double ceiling = busiest * std::max(std::abs(range->low), std::abs(range->high));
        std::vector<std::shared_ptr<const void>> held;
        const auto stepOf = [&](const std::shared_ptr<const FluxData>& data) {
            const auto cumulative = context.residence.of(data, data->cumulative);
            const auto values = context.residence.of(data, data->values);
            held.insert(held.end(), {cumulative, values});
            return EmitFlux::Step{cumulative.get(), values.get(),
                                  static_cast<float>(data->total / (ceiling * data->area))};
        };
        const double clock =
            info.stepCount() > 1 ? moment.before + static_cast<double>(moment.share) : context.time;
        const Palette palette = paletteFor(context.dark);
        const float flight = 0.05F * std::min(std::max(setting.space.size.x, setting.space.size.y), 1.8F);
        const int slotCount =
            (context.layer.count + lanes::widestPacket - 1) / lanes::widestPacket * lanes::widestPacket;
        const EmitFlux kernel = {.emission = {setting.space, setting.clip},
                                 .before = stepOf(steps.before),
                                 .after = stepOf(steps.after),
                                 .step = static_cast<int>(clock),
                                 .share = static_cast<float>(clock - std::floor(clock)),
                                 .nx = steps.rung.lattice.whole.width(),
                                 .ny = steps.rung.lattice.whole.height(),
                                 .upward = info.positive == Positive::Up ? 1.F : -1.F,
                                 .rising = channelsOf(palette.release),
                                 .sinking = channelsOf(palette.uptake),
                                 .height = flight / setting.space.size.z,
                                 .seed = static_cast<uint32_t>(context.layer.seed),
                                 .slotCount = slotCount};

        result.isCurrent = true;

        result.legend = {.title = "Particles: born in proportion to the flux"};
        result.particleCount = slotCount * fluxStreakLength;
        result.particleHeight = kernel.height;
        result.emitParticles = [kernel, held, backend = context.residence.backend(),
                                sizePx = context.layer.sizePx](Particles particles, float pixelSize) {
            EmitFlux launch = kernel;
            launch.emission.radius = static_cast<float>(sizePx / 2 * pixelSize);
            launch.emission.particles = particles;
            dispatch(backend, RenderKernel(launch));
        };
        return result;
    }

private:
    Ladder<FluxData> ladder_;
};

}  // namespace

std::unique_ptr<Drawer> makeFluxDrawer() { return std::make_unique<FluxDrawer>(); }

}  // namespace fluxscope
