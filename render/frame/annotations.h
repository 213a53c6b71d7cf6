// The words and scales on a picture: date, caption, colour bars, axes and region outlines.
#pragma once

#include <QImage>
#include <vector>

#include "render/chart/map_art.h"
#include "render/frame/viewpoint.h"
#include "render/layers/drawer.h"

namespace fluxscope {

struct Annotations {
    const Scene& scene;
    const Setting& setting;
    const Viewpoint& viewpoint;
    const MapArt* art;         // may be null
    const TimeAxis* timeline;  // may be null
    std::vector<Legend> legends;
    QString remark;  // such as that the data are coarse
};

// The image has its device pixel ratio set.
void annotate(QImage& image, const Annotations& annotations);

}  // namespace fluxscope
