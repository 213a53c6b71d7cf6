// Colour ranges, histograms and transfer functions.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "render/layers/drawer.h"
#include "render/scene/film.h"

namespace fluxscope {

// Some thousands of the finite values, evenly spread and sorted.
inline constexpr size_t sampleBytes = sizeof(float) << 14;
std::vector<float> sortedSample(std::span<const float> values);

// From the 2nd to the 98th percentile, widened to round numbers.
Range robustRange(std::span<const float> sorted, bool centredOnZero);

// The layer's own, or a robust range over the field's series: of one level, or of all if there is none.
// Nothing until that is loaded. Throws if the field has no values.
std::optional<Range> colourRange(const DrawContext& context, const FieldPtr& field, std::optional<int> level);

// Until then, a remote field's first picture takes its range from its own sample.
std::optional<Range> standInRange(const DrawContext& context, std::span<const float> sample);

std::vector<float> histogramOf(std::span<const float> sample, Range range);

// transferEntries entries, with `extinction` where the opacity curve is at 1.
std::vector<Quad> transferOf(const Layer& layer, Range range, double extinction);

}  // namespace fluxscope
