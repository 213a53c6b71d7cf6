// Tracers that ride the currents, in the field's own time. Their state at a time depends on nothing but the
// layer and the data, however the timeline got there.
#include <cmath>

#include "render/chart/resampler.h"
#include "render/kernels/kernels.h"
#include "render/layers/chart_flow.h"
#include "render/layers/colouring.h"
#include "render/layers/volume_stream.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

// Ticks are counted from this long before the first step, during which that step's currents are held.
constexpr int leadTicks = 2 * tracerLife;

class Flock {
public:
    Flock(ChartFlow flow, const Layer& layer, const Array<Quad>& typicalStep, Backend backend)
        : flow_(std::move(flow)),
          seed_(layer.seed),
          backend_(backend),
          depthsM_(backend, flow_.depthsM),
          releasePoints_(backend, flow_.releasePoints(typicalStep, layer.depthM, layer.release, seed_)),
          count_((layer.count + lanes::widestPacket - 1) / lanes::widestPacket * lanes::widestPacket),
          trails_(backend) {
        if (releasePoints_.size() == 0)
            throw Error("there is no water to release tracers in", "choose another region");
        // A life spans at most eight steps, which bounds
        // what a jump in time must read.
        const double tickSeconds = std::max(flow_.window.nx, flow_.window.ny) / tracerPace /
                                   std::max(flow_.briskSpeed(typicalStep), 1e-12);
        const FieldInfo& info = flow_.currents.east->info();
        steadyTickSeconds_ = std::min(tickSeconds, 30 * secondsPerDay);
        if (info.stepCount() > 1)
            ticksPerStep_ =
                static_cast<int>(std::clamp(secondsOfStep(0) / tickSeconds, tracerLife / 8.0, 2000.0));
    }

    // Moves on as far as the cached steps allow, and says whether that was all the way.
    bool advanceTo(double step, const DrawContext& context) {
        const double ticks = leadTicks + step * ticksPerStep_;
        const int target = static_cast<int>(std::ceil(ticks));
        if (!drifters_ || tick_ > target || tick_ < target - tracerLife) restartAt(target - tracerLife);
        const int lastStep = flow_.currents.east->info().stepCount() - 1;
        while (tick_ < target) {
            const int before = std::min(std::max(tick_ - leadTicks, 0) / ticksPerStep_, lastStep);
            const int after = std::min(before + 1, lastStep);
            const auto from = context.feed.get(flow_.load(before), Feed::Second);
            const auto to = context.feed.get(flow_.load(after), Feed::Second);
            if (!from || !to) return false;
            const int start = leadTicks + before * ticksPerStep_;
            const int end = before == after ? target : std::min(target, start + ticksPerStep_);
            const double seconds =
                before == after ? steadyTickSeconds_ : secondsOfStep(before) / ticksPerStep_;
            move(context.residence.of(from, *from).get(), context.residence.of(to, *to).get(),
                 {end - tick_, static_cast<float>(seconds), static_cast<float>(tick_ - start),
                  1.F / ticksPerStep_});
        }
        headShare_ = static_cast<float>(1 - (target - ticks));
        return true;
    }

    EmitTracers emitter() {
        return {{}, {trails_.data(), count_}, flow_.window.nx, flow_.window.ny, tick_, headShare_};
    }

private:
    double secondsOfStep(int step) const {
        const std::vector<TimeStep>& steps = flow_.currents.east->info().time->steps;
        return steps[step + 1].instant - steps[step].instant;
    }

    void restartAt(int tick) {
        drifters_.emplace(backend_, std::vector(count_, DrifterStore::Position{.adrift = false}));
        trails_.assign(std::vector(static_cast<size_t>(count_) * Trails::ringLength, Quad{0, 0, 0, -1}));
        tick_ = tick;
    }

    void move(const Quad* before, const Quad* after, const Stepping& stepping) {
        const FlowWindow& window = flow_.window;
        const Flow flow = {before,
                           after,
                           window,
                           window.nx,
                           window.ny,
                           flow_.chart.wraps(),
                           depthsM_.data(),
                           static_cast<int>(flow_.levels.size()),
                           flow_.depthsM.front(),
                           flow_.depthsM.back()};
        dispatch(backend_, RenderKernel(MoveTracers{flow,
                                                    drifters_->drifters(),
                                                    {trails_.data(), count_},
                                                    releasePoints_.data(),
                                                    static_cast<int>(releasePoints_.size()),
                                                    seed_,
                                                    tick_,
                                                    stepping}));
        tick_ += stepping.count;
    }

    ChartFlow flow_;
    uint32_t seed_;
    Backend backend_;
    Array<float> depthsM_;
    Array<Quad> releasePoints_;
    int count_;
    int ticksPerStep_ = 60;
    double steadyTickSeconds_ = 0;
    std::optional<DrifterStore> drifters_;
    Array<Quad> trails_;
    int tick_ = 0;
    float headShare_ = 1;
};

class TracerDrawer : public Drawer {
public:
    explicit TracerDrawer(Backend backend) : variable_(backend), colours_(backend) {}

    Contribution draw(const DrawContext& context) override {
        const Layer& layer = context.layer;
        const Setting& setting = context.setting;
        const FieldInfo& info = context.field->info();
        const ChartFlow flow(*context.source.currents, setting.chart, layer.depthM);
        const Moment moment = context.momentOf(*context.field);
        Contribution result = {.keyOfStep = [flow](int step) { return flow.load(step).key; }};
        if (info.levelCount() > 1 && !flow.currents.up)
            result.status.note = "There is no vertical velocity, so tracers keep their depth.";

        const Recipe recipe = {flow.key, layer.count, layer.seed, layer.depthM, layer.release};
        if (recipe != recipe_) flock_.reset();
        if (!flock_) {
            // Not the first: models often start from rest.
            const auto typicalStep = context.feed.get(flow.load(info.stepCount() / 2), Feed::Second);
            if (!typicalStep) return result;
            flock_.emplace(flow, layer, *typicalStep, context.residence.backend());
            recipe_ = recipe;
        }
        const bool arrived = flock_->advanceTo(
            info.stepCount() > 1 ? moment.before + static_cast<double>(moment.share) : context.time, context);
        for (int ahead = 0; ahead < info.stepCount() && ahead <= furthestAhead; ++ahead)
            context.feed.prefetch(flow.load((moment.before + ahead) % info.stepCount()), Feed::Ahead + ahead);
        EmitTracers kernel = flock_->emitter();
        kernel.plain =
            context.dark || setting.view == ViewKind::Map ? Vec3{1, 1, 1} : Vec3{0.1F, 0.12F, 0.16F};
        if (!layer.variable.empty() && !colour(context, kernel, result)) return result;
        if (!arrived) return result;

        kernel.emission.space = setting.space;
        kernel.emission.clip = setting.clip;
        kernel.unitPerMetre = setting.deepestM > 0 ? static_cast<float>(1 / setting.deepestM) : 0;
        kernel.squareRootDepth = setting.depthScale == DepthScale::SquareRoot;
        result.isCurrent = true;
        result.coarseness = cellsPerNode(setting.chart, *info.grid, {flow.window.nx, flow.window.ny});
        result.particleCount = kernel.count();
        result.particleHeight = kernel.lift = 3 * sheetGap / setting.space.size.z;
        result.emitParticles = [kernel, backend = context.residence.backend(), sizePx = layer.sizePx](
                                   Particles particles, float pixelSize) {
            EmitTracers launch = kernel;
            launch.emission.radius = static_cast<float>(sizePx / 2 * pixelSize);
            launch.emission.particles = particles;
            dispatch(backend, RenderKernel(launch));
        };
        return result;
    }

private:
    // What the tracers' paths depend on.
    using Recipe = std::tuple<std::string, int, int, double, std::optional<GeoBox>>;

    // False until the variable has arrived.
    bool colour(const DrawContext& context, EmitTracers& kernel, Contribution& result) {
        const FieldPtr field = context.source.reported(context.layer.variable);
        // Tracers go everywhere, whatever the camera sees.
        if (!variable_.update(context, field, {.pixelsPerUnit = {1, 1}})) return false;
        const Range range = variable_.range();
        kernel.variable = variable_.live().voxels();
        kernel.colours = colours_.assign(transferOf(context.layer, range, 0));
        result.status.range = range;
        result.status.histogram = histogramOf(variable_.sample(), range);
        result.legend = {titleOf(field->info()), context.layer.colourMap, range};
        return true;
    }

    Recipe recipe_;
    std::optional<Flock> flock_;
    VolumeStream variable_;
    TransferTable colours_;
};

}  // namespace

std::unique_ptr<Drawer> makeTracerDrawer(Backend backend) { return std::make_unique<TracerDrawer>(backend); }

}  // namespace fluxscope
