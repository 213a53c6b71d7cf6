#include "render/layers/volume_stream.h"

#include <map>

#include "render/chart/resampler.h"
#include "render/layers/between.h"
#include "render/layers/colouring.h"

namespace fluxscope {
namespace {

// The planes of a volume are a step's levels, or with time as height the steps of the only level.
bool stacksSteps(const Setting& setting, const FieldInfo& field) {
    return setting.timeAsHeight && field.levelCount() == 1;
}

// A preview takes the nearest of the field's levels, and so reads few of them; of a very large grid, fewer.
int planeCount(const Setting& setting, const FieldInfo& field, bool isPreview) {
    const int all = stacksSteps(setting, field) ? std::min(field.stepCount(), 128)
                    : field.levelCount() == 1   ? 1
                                                : 64;
    return isPreview ? std::min<int>(all, std::clamp<size_t>(48'000'000 / field.grid->cellCount(), 3, 16))
                     : all;
}

VoxelShape shapeOf(const Setting& setting, const FieldInfo& field, const Rung& rung) {
    return {rung.lattice.part.width(), rung.lattice.part.height(),
            planeCount(setting, field, rung.isPreview)};
}

std::optional<Between> planesAt(const Setting& setting, const FieldInfo& field, double down) {
    if (!stacksSteps(setting, field)) return levelsAt(field, setting.depthOfUnit(down));
    const int step = std::min(static_cast<int>((1 - down) * field.stepCount()), field.stepCount() - 1);
    return Between{step, step, 0};
}

VolumeData readVolume(const Field& field, int step, const Setting& setting, const Rung& rung,
                      const Progress& progress) {
    const FieldInfo& info = field.info();
    const VoxelShape shape = shapeOf(setting, info, rung);
    std::vector<std::optional<Between>> taps(shape.nz);
    std::map<int, size_t> places;  // by plane
    for (int k = 0; k < shape.nz; ++k) {
        std::optional<Between>& tap = taps[k] = planesAt(setting, info, (k + 0.5) / shape.nz);
        if (!tap) continue;
        if (rung.isPreview) tap->other = tap->nearer;
        for (const int plane : {tap->nearer, tap->other}) places.try_emplace(plane, places.size());
    }

    const auto resampler = Resampler::shared(setting.chart, info.grid, rung.lattice);
    const size_t nodes = resampler->nodeCount();
    Array<float> planes(Backend::Host, nodes * places.size());
    forEachRead(info, static_cast<int>(places.size()), resampler->box(), [&](int n) {
        progress.throwIfCancelled();
        const auto [plane, place] = *std::next(places.begin(), n);
        const bool isStep = stacksSteps(setting, info);
        resampler->read(field, isStep ? plane : step, isStep ? 0 : plane, Resampler::Method::Linear,
                        planes.span().subspan(place * nodes, nodes));
    });

    progress.advanceTo(1);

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
    return {makeVoxelStep(shape, usual.low - room, usual.high + room,
                          setting.chart.wraps() && shape.nx == rung.lattice.whole.width(), fillRow),
            std::move(sample)};
}

std::string seriesKey(const Setting& setting, const FieldPtr& field) {
    return std::format("volume {} {} {} {} {} {}", keyOf(field), setting.chart.key(), setting.topM,
                       setting.deepestM, static_cast<int>(setting.depthScale), setting.timeAsHeight);
}

Ladder<VolumeData>::Loads loadsOf(const DrawContext& context, const FieldPtr& field) {
    return [field, setting = context.setting, preload = context.residence.preloader(),
            series = seriesKey(context.setting, field)](const Rung& rung, int wanted) {
        const int step = stacksSteps(setting, field->info()) ? 0 : wanted;
        const auto make = [=](const Progress& progress) {
            const auto data =
                std::make_shared<const VolumeData>(readVolume(*field, step, setting, rung, progress));
            preload(data, data->voxels.codes);
            return data;
        };
        return Load<VolumeData>{
            std::format("{} {} {} {}", series, rung.lattice.key(), rung.isPreview, step),
            shapeOf(setting, field->info(), rung).size() * sizeof(uint16_t) * 129 / 128 + sampleBytes, make,
            field->info().isRemote};
    };
}

Ladder<VolumeData>::Ascent ascentOf(const DrawContext& context, const FieldPtr& field, const Sight& sight) {
    const FieldInfo& info = field->info();
    const Setting& setting = context.setting;
    // Several steps must fit the cache, at 2 bytes a voxel. Beside it, the volume on show takes 5, and
    // reading one 4.
    const double mostVoxels =
        std::min<double>(context.feed.budgetBytes() / 12.0, context.residence.mostVoxels());
    const QSize cells = latticeFor(setting.chart, *info.grid, anyLength, 1);
    const QSize full =
        latticeFor(setting.chart, *info.grid, std::max({cells.width(), cells.height(), 320}), 3);
    const Detail detail = detailFor(full, sight, mostVoxels / planeCount(setting, info, false));
    const Rung preview = {halvedTo(detail.overview.whole, info.isRemote ? 96 : 160), true};
    const size_t voxels = shapeOf(setting, info, {detail.finest}).size();
    const bool previews = voxels > (info.isRemote ? 4 * shapeOf(setting, info, preview).size() : 4'000'000);
    return {info, detail, previews ? std::optional(preview.lattice) : std::nullopt,
            stacksSteps(setting, info) ? Moment() : context.momentOf(*field), loadsOf(context, field)};
}

}  // namespace

bool VolumeStream::update(const DrawContext& context, const FieldPtr& field, const Sight& sight) {
    const std::string series = seriesKey(context.setting, field);
    if (shown_ && shown_->series != series) shown_.reset();
    field_ = field;
    const auto ascent = ascentOf(context, field, sight);
    const Rung finest = {ascent.detail.finest};
    keyOfStep_ = ascent.keyOfStep();
    std::optional<Range> range = colourRange(context, field, std::nullopt);
    auto [best, whole] = ladder_.climb(context.feed, ascent);

    // The volume on show stays while a finer one is on its way, if it still fills the view.
    const bool isFinest = best && best.rung == finest;
    if (!best) best = whole;

    if (!isFinest && shown_ && shown_->moment == ascent.moment &&
        shown_->steps.fineness() > best.fineness() && sight.isWithin(extent()))
        best = shown_->steps;
    if (best && !range) range = standInRange(context, best.before->sample);
    if (!best || !range) return false;

    isAsFineAsScreen_ = isFinest && ascent.detail.suitsScreen;
    const Shown next = {series, best, ascent.moment, *range};
    if (next == shown_) return true;
    const auto beforeCodes = context.residence.of(best.before, best.before->voxels.codes);
    const auto afterCodes = context.residence.of(best.after, best.after->voxels.codes);
    live_.blend({&best.before->voxels, beforeCodes.get()}, {&best.after->voxels, afterCodes.get()},
                next.moment.share, range->low, range->high);
    shown_ = next;
    coarseness_ = cellsPerNode(context.setting.chart, *field->info().grid, best.rung.lattice.whole);
    return true;
}

}  // namespace fluxscope
