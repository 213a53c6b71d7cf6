#include "render/layers/volume_stream.h"

#include <map>

#include "render/chart/resampler.h"
#include "render/layers/between.h"
#include "render/layers/colouring.h"

namespace fluxscope {
namespace {

struct Level {
    VoxelShape shape;
    bool isCoarse = false;  // then it takes the nearest of the field's levels, and so reads few of them
};

// The planes of a volume are a step's levels, or with time as height the steps of the only level.
bool stacksSteps(const Setting& setting, const FieldInfo& field) {
    return setting.timeAsHeight && field.levelCount() == 1;
}

Level fineLevel(const DrawContext& context, const FieldInfo& field) {
    // The volume on show takes 5 bytes a voxel, a step 2, and reading one 4; several steps must fit.
    const double mostVoxels = std::min<double>(context.feed.budgetBytes() / 24.0,
                                               context.residence.backend() == Backend::Cuda ? 3e8 : 4e7);
    const int nz = stacksSteps(context.setting, field) ? std::min(field.stepCount(), 128)
                   : field.levelCount() == 1           ? 1
                                                       : 64;
    const QSize cells = latticeFor(context.setting.chart, *field.grid, 4096, 1);
    QSize lattice =
        latticeFor(context.setting.chart, *field.grid, std::max({cells.width(), cells.height(), 320}), 3);
    while (1.0 * lattice.width() * lattice.height() * nz > mostVoxels && lattice.width() > 16)
        lattice = (lattice / 2).expandedTo({1, 1});
    return {{lattice.width(), lattice.height(), nz}};
}

// Nothing if the fine level is quick enough by itself.
std::optional<Level> coarseLevel(const VoxelShape& fine) {
    if (fine.size() < 4'000'000) return {};
    const int divisor = std::max(fine.nx, fine.ny) / 192 + 1;
    return Level{{std::max(fine.nx / divisor, 1), std::max(fine.ny / divisor, 1), std::min(fine.nz, 16)},
                 true};
}

std::optional<Between> planesAt(const Setting& setting, const FieldInfo& field, double down) {
    if (!stacksSteps(setting, field)) return levelsAt(field, setting.depthOfUnit(down));
    const int step = std::min(static_cast<int>((1 - down) * field.stepCount()), field.stepCount() - 1);
    return Between{step, step, 0};
}

VolumeData readVolume(const Field& field, int step, const Setting& setting, Level level,
                      const Progress& progress) {
    const FieldInfo& info = field.info();
    const VoxelShape shape = level.shape;
    std::vector<std::optional<Between>> taps(shape.nz);
    std::map<int, size_t> places;  // by plane
    for (int k = 0; k < shape.nz; ++k) {
        std::optional<Between>& tap = taps[k] = planesAt(setting, info, (k + 0.5) / shape.nz);
        if (!tap) continue;
        if (level.isCoarse) tap->other = tap->nearer;
        for (const int plane : {tap->nearer, tap->other}) places.try_emplace(plane, places.size());
    }

    const auto resampler = Resampler::shared(setting.chart, info.grid, {shape.nx, shape.ny});
    const size_t nodes = resampler->nodeCount();
    Array<float> planes(Backend::Host, nodes * places.size());
    parallelEach(static_cast<int>(places.size()), [&](int n) {
        progress.throwIfCancelled();
        const auto [plane, place] = *std::next(places.begin(), n);
        const bool isStep = stacksSteps(setting, info);
        resampler->read(field, isStep ? plane : step, isStep ? 0 : plane, Resampler::Method::Linear,
                        planes.span().subspan(place * nodes, nodes));
    });

    // The codes reach well past the sample, so that only wild outliers are clamped and none costs precision.
    std::vector<float> sample = sortedSample(planes.span());
    const Range usual = sample.empty() ? Range() : robustRange(sample, false);
    const double room = 20 * (usual.high - usual.low);
    const auto fillRow = [&](int j, int k, std::span<float> row) {
        if (!taps[k]) return (void)std::ranges::fill(row, NAN);
        const Between tap = *taps[k];
        const float* nearer = planes.data() + places.at(tap.nearer) * nodes + j * shape.nx;
        const float* other = planes.data() + places.at(tap.other) * nodes + j * shape.nx;
        for (size_t i = 0; i < row.size(); ++i) row[i] = tap.blend(nearer[i], other[i]);
    };
    return {makeVoxelStep(shape, usual.low - room, usual.high + room, setting.chart.wraps(), fillRow),
            std::move(sample)};
}

std::string seriesKey(const Setting& setting, const FieldPtr& field) {
    return std::format("volume {} {} {} {} {} {}", keyOf(field), setting.chart.key(), setting.topM,
                       setting.deepestM, static_cast<int>(setting.depthScale), setting.timeAsHeight);
}

// Gives the load of any step.
auto loadsOf(const DrawContext& context, const FieldPtr& field, Level level) {
    return [field, level, setting = context.setting, preload = context.residence.preloader(),
            series = seriesKey(context.setting, field)](int wanted) {
        const int step = stacksSteps(setting, field->info()) ? 0 : wanted;
        const auto make = [=](const Progress& progress) {
            const auto data =
                std::make_shared<const VolumeData>(readVolume(*field, step, setting, level, progress));
            preload(data, data->voxels.codes);
            return data;
        };
        return Load<VolumeData>{std::format("{} {} {} {}", series, level.shape.nx, level.shape.nz, step),
                                level.shape.size() * sizeof(uint16_t) * 129 / 128 + sampleBytes, make};
    };
}

}  // namespace

bool VolumeStream::update(const DrawContext& context, const FieldPtr& field, Range range) {
    Feed& feed = context.feed;
    const FieldInfo& info = field->info();
    const std::string series = seriesKey(context.setting, field);
    if (shown_ && shown_->series != series) shown_.reset();
    field_ = field;
    const Moment moment = stacksSteps(context.setting, info) ? Moment() : context.momentOf(*field);

    const Level fine = fineLevel(context, info);
    const std::optional<Level> coarse = feed.finalOnly() ? std::nullopt : coarseLevel(fine.shape);
    const auto stepsOf = [&](const auto& loads, Feed::Urgency urgency) {
        return std::pair(feed.get(loads(moment.before), urgency), feed.get(loads(moment.after), urgency));
    };
    const auto fineLoads = loadsOf(context, field, fine);
    auto [before, after] = stepsOf(fineLoads, coarse ? Feed::Fine : Feed::First);
    if (coarse) {
        const auto coarseLoads = loadsOf(context, field, *coarse);
        if (!before || !after) std::tie(before, after) = stepsOf(coarseLoads, Feed::First);
        // So that playback has something to drop to, if the fine steps fall behind.
        prefetchSteps(feed, moment, info.stepCount(), [&](int step) {
            return feed.holds(fineLoads(step)) ? fineLoads(step) : coarseLoads(step);
        });
    }
    prefetchSteps(feed, moment, info.stepCount(), fineLoads);
    if (!before || !after) return false;

    const Shown next = {series, before->voxels.shape, moment, range};
    if (next == shown_) return true;
    const auto beforeCodes = context.residence.of(before, before->voxels.codes);
    const auto afterCodes = context.residence.of(after, after->voxels.codes);
    live_.blend({&before->voxels, beforeCodes.get()}, {&after->voxels, afterCodes.get()}, moment.share,
                range.low, range.high);
    shown_ = next;
    sample_ = (moment.share < 0.5F ? before : after)->sample;
    coarseness_ = cellsPerNode(context.setting.chart, *info.grid, {next.shape.nx, next.shape.ny});
    return true;
}

std::function<std::string(int)> VolumeStream::stepKeys(const DrawContext& context, const FieldPtr& field) {
    return [loads = loadsOf(context, field, fineLevel(context, field->info()))](int step) {
        return loads(step).key;
    };
}

}  // namespace fluxscope
