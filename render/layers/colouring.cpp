#include "render/layers/colouring.h"

#include <algorithm>
#include <cmath>

#include "data/device/parallel.h"
#include "render/scene/colour_map.h"

namespace fluxscope {
namespace {

// Up to `count` of 0..total - 1, evenly spread, with both ends.
std::vector<int> spread(int total, int count) {
    std::vector<int> picks(std::min(total, count));
    for (size_t n = 1; n < picks.size(); ++n)
        picks[n] = static_cast<int>(n * (total - 1) / (picks.size() - 1));
    return picks;
}

std::vector<float> sampleOfSeries(const Field& field, std::optional<int> level, const Progress& progress) {
    const FieldInfo& info = field.info();
    const auto sampleOf = [&](const std::vector<int>& steps, const std::vector<int>& levels, int stride) {
        const Box each = mapBox(info, 0, 0, stride);
        std::vector<std::vector<float>> maps(steps.size() * levels.size());
        forEachRead(info, static_cast<int>(maps.size()), each, [&](int n) {
            progress.throwIfCancelled();
            std::vector<float> values(each.size());
            field.read(mapBox(info, steps[n / levels.size()], levels[n % levels.size()], stride), values);
            maps[n] = sortedSample(values);
        });
        std::vector<float> all;
        for (const std::vector<float>& map : maps) all.insert(all.end(), map.begin(), map.end());
        return sortedSample(all);
    };
    const auto levels = [&](int count) {
        return level ? std::vector{*level} : spread(info.levelCount(), count);
    };
    int stride = 1;
    while (mapBox(info, 0, 0, 2 * stride).size() >= sampleBytes / sizeof(float)) stride *= 2;
    std::vector<float> sample = sampleOf(spread(info.stepCount(), 3), levels(6), stride);
    // Sparse data need a closer look.
    const int close = std::max(stride / 16, 1);
    if (sample.size() < 256 && close < stride)
        sample = sampleOf(spread(info.stepCount(), 3), levels(6), close);
    for (int step = 0; step < info.stepCount() && sample.empty(); ++step)
        sample = sampleOf({step}, levels(info.levelCount()), close);
    if (sample.empty()) {
        throw Error(
            "every value of " + info.name + " is missing" + (level && info.depth ? " at this depth" : ""),
            "check its _FillValue and valid range with fluxscope info");
    }
    return sample;
}

}  // namespace

std::vector<float> sortedSample(std::span<const float> values) {
    constexpr size_t most = sampleBytes / sizeof(float);
    std::vector<float> sample;
    // An odd stride does not fall in step with the rows. Sparse data need a closer look.
    for (const size_t stride : {values.size() / most + 1 + values.size() / most % 2, size_t{1}}) {
        sample.clear();
        for (size_t n = 0; n < values.size(); n += stride) {
            if (std::isfinite(values[n])) sample.push_back(values[n]);
        }
        if (sample.size() > most / 64) break;
    }
    std::ranges::sort(sample);
    return sample;
}

Range robustRange(std::span<const float> sorted, bool centredOnZero) {
    Range range = {sorted[sorted.size() / 50], sorted[sorted.size() - 1 - sorted.size() / 50]};
    if (range.low == range.high) range = {sorted.front(), sorted.back()};
    if (centredOnZero) range = {std::min(range.low, -range.high), std::max(range.high, -range.low)};
    if (range.low == range.high) {
        const double room = range.low == 0 ? 1 : std::abs(range.low) / 10;
        return {range.low - room, range.high + room};
    }
    const double unit = std::pow(10, std::floor(std::log10((range.high - range.low) / 2.5))) / 2;
    // Packing can put a zero just beyond itself.
    return {std::floor(range.low / unit + 0.01) * unit + 0.0,
            std::ceil(range.high / unit - 0.01) * unit + 0.0};
}

std::optional<Range> colourRange(const DrawContext& context, const FieldPtr& field,
                                 std::optional<int> level) {
    if (const std::optional<Range>& own = context.layer.range) {
        if (!(own->low < own->high))
            throw Error("the colour range is empty", "give a low end below the high end");
        return own;
    }
    const Load<std::vector<float>> load = {
        std::format("sample {} {}", keyOf(field), level.value_or(-1)), sampleBytes,
        [field, level](const Progress& progress) {
            return std::make_shared<std::vector<float>>(sampleOfSeries(*field, level, progress));
        },
        field->info().isRemote};
    const auto sample = context.feed.get(load, field->info().isRemote ? Feed::Second : Feed::First);
    return sample ? std::optional(robustRange(*sample, context.layer.centredOnZero)) : std::nullopt;
}

std::optional<Range> standInRange(const DrawContext& context, std::span<const float> sample) {
    const bool isWorthIt = context.field->info().isRemote && !context.feed.finalOnly() && !sample.empty();
    return isWorthIt ? std::optional(robustRange(sample, context.layer.centredOnZero)) : std::nullopt;
}

std::vector<float> histogramOf(std::span<const float> sample, Range range) {
    std::vector<float> counts(64);
    for (const float value : sample) {
        const double bin = (value - range.low) / (range.high - range.low) * counts.size();
        if (bin >= 0 && bin < counts.size()) ++counts[static_cast<size_t>(bin)];
    }
    return counts;
}

std::vector<Quad> transferOf(const Layer& layer, Range range, double extinction) {
    const ColourMap colours = colourMapOver(layer.colourMap, range);
    std::vector<Quad> table(transferEntries);
    for (int entry = 0; entry < transferEntries; ++entry) {
        const double position = entry / (transferEntries - 1.0);
        const QColor colour(colours[std::lround(position * 255)]);
        // Squared, so that the lower half of the curve's editor is of use for thin haze.
        const double opacity = opacityAt(layer.opacity, position);
        table[entry] = {colour.redF(), colour.greenF(), colour.blueF(),
                        static_cast<float>(extinction * opacity * opacity)};
    }
    return table;
}

}  // namespace fluxscope
