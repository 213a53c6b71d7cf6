#include "render/figure/drawing.h"

#include "data/core/text.h"
#include "render/figure/contour_lines.h"
#include "render/layers/colouring.h"
#include "render/scene/labels.h"

namespace fluxscope {

void Samples::add(const Samples& more) {
    for (const auto member : {&Samples::colours, &Samples::contours, &Samples::arrows}) {
        std::vector<float>& own = this->*member;
        const auto middle = own.insert(own.end(), (more.*member).begin(), (more.*member).end());
        std::inplace_merge(own.begin(), middle, own.end());
    }
}

std::vector<float> sampleWithEnds(std::span<const float> values) {
    std::vector<float> sample = sortedSample(values);
    for (size_t n = 0; n < values.size() && !sample.empty(); ++n) {
        if (!std::isfinite(values[n])) continue;
        sample.front() = std::min(sample.front(), values[n]);
        sample.back() = std::max(sample.back(), values[n]);
    }
    return sample;
}

Scales scalesOf(const Panel& panel, const Drawing& drawing, const Samples& samples) {
    Scales scales = {.contourLevels = panel.contourLevels.empty() ? contourLevelsOf(samples.contours)
                                                                  : panel.contourLevels};
    const double interval =
        parseNumber(drawing.meaning ? drawing.meaning->attribute("contour_interval") : "").value_or(0);
    if (interval > 0 && panel.contours.empty() && panel.contourLevels.empty() && !samples.contours.empty()) {
        scales.contourLevels.clear();
        for (long n = std::lround(samples.contours.front() / interval + 0.5);
             n * interval < samples.contours.back() && scales.contourLevels.size() < 200; ++n)
            scales.contourLevels.push_back(n * interval);
    }
    if (drawing.meaning) scales.colours.emplace(panel.shading, *drawing.meaning, samples.colours);
    // A round value that few arrows exceed.
    const double fast = samples.arrows.empty() ? 0 : samples.arrows[samples.arrows.size() * 85 / 100];
    scales.arrowKey = panel.arrowKey > 0 ? panel.arrowKey : fast > 0 ? roundTicks({0, 4 * fast}, 4)[1] : 1;
    return scales;
}

}  // namespace fluxscope
