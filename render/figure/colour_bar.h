// A colour scale as a bar, with pointed ends where values lie beyond it.
#pragma once

#include "render/figure/canvas.h"
#include "render/figure/colour_scale.h"

namespace fluxscope {

double widestOf(const Lettering& lettering, std::span<const Tick> ticks);

// Lying, with its numbers and title under it, in the middle of the area.
double colourBarHeight(const Lettering& lettering, const ColourScale& scale, double width);
void paintColourBar(const Canvas& canvas, const ColourScale& scale, const QRectF& area);

// Standing, with its numbers to the right, and its title if there is room.
double standingBarWidth(const Lettering& lettering, const ColourScale& scale, bool hasTitle);
void paintStandingBar(const Canvas& canvas, const ColourScale& scale, const QRectF& area, bool hasTitle);

}  // namespace fluxscope
