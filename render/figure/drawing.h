// One panel with its data at hand: a map, a plot or a view.
#pragma once

#include <memory>

#include "render/figure/canvas.h"
#include "render/figure/colour_scale.h"

namespace fluxscope {

// What the scales of a panel are chosen from. Panels that share a bar, and the frames of a film, pool theirs.
struct Samples {
    // Each is sorted, and has the least and the greatest of all its values.
    std::vector<float> colours;
    std::vector<float> contours;
    std::vector<float> arrows;

    void add(const Samples& more);
};

// Sorted, and at most some thousands.
std::vector<float> sampleWithEnds(std::span<const float> values);

struct Scales {
    std::optional<ColourScale> colours;
    std::vector<double> contourLevels;
    double arrowKey = 1;
};

class Drawing {
public:
    virtual ~Drawing() = default;

    // With its labels, but with no title and no colour bar.
    virtual double heightFor(const Lettering& lettering, double width) const = 0;

    // What its labels take of an area of that size.
    virtual QMarginsF marginsOf(const Lettering& /*lettering*/, QSizeF /*size*/) const { return {}; }

    // Returns the frame of the data, with which titles and bars line up.
    virtual QRectF paint(const Canvas& canvas, const QRectF& area, const Scales& scales) const = 0;

    std::optional<FieldInfo> meaning;  // of its colours, if it has a bar
    Samples samples;
    QString remark;  // such as its date and depth
};
using DrawingPtr = std::shared_ptr<const Drawing>;

Scales scalesOf(const Panel& panel, const Drawing& drawing, const Samples& samples);

}  // namespace fluxscope
