// Labelled contour lines, for maps and sections alike.
#pragma once

#include <span>

#include "render/figure/canvas.h"

namespace fluxscope {

// Round values within the bulk of a sorted sample.
std::vector<double> contourLevelsOf(std::span<const float> sorted);

// `valueAt` takes a point of the unit square, from any thread. Negative levels are dashed.
void paintContours(const Canvas& canvas, const QRectF& area, const std::function<float(QPointF)>& valueAt,
                   std::span<const double> levels);

}  // namespace fluxscope
