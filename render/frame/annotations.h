// The words and scales on a picture: date, caption, colour bars, axes and region outlines.
#pragma once

#include <QImage>
#include <vector>

#include "render/chart/map_art.h"
#include "render/frame/viewpoint.h"
#include "render/layers/drawer.h"

namespace fluxscope {

struct Annotations {
    Scene scene;
    Setting setting;
    Viewpoint viewpoint;
    std::shared_ptr<const MapArt> art;  // may be null
    FieldPtr timeline;                  // may be null
    std::vector<Legend> legends;
    QString remark;  // such as that the data are coarse
    bool hasDate = true;
    std::vector<SourcePtr> sources;
};

// `size` is the picture's, in device-independent pixels.
void annotate(const Annotations& annotations, QSizeF size, QPainter& painter, const QString& family);

}  // namespace fluxscope
