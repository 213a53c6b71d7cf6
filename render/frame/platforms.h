// A library's stations and tracks, over the picture.
#pragma once

#include "data/library/overview.h"
#include "render/figure/drawing.h"
#include "render/frame/viewpoint.h"

namespace fluxscope {

// Each has its name, if they are few and there is room.
void paintPlatforms(const Canvas& canvas, const Overview& library, double sizePx, const Setting& setting,
                    const Viewpoint& viewpoint);

}  // namespace fluxscope
