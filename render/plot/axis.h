// One axis of a plot.
#pragma once

#include <functional>

#include "render/figure/colour_scale.h"

namespace fluxscope {

struct Axis {
    Range range;  // from left or bottom, and so perhaps reversed
    QString title;
    std::function<std::vector<Tick>(Range range, int count)> ticksOf;  // at values; about that many, or fewer
    bool isRoot = false;                                               // gives more room near zero
    bool isOfNames = false;

    double shareOf(double value) const;
    double valueAt(double share) const;
    // At shares.
    std::vector<Tick> ticks(int count) const;
};

Axis numberAxis(Range range, const QString& title);
Axis degreeAxis(Range range, bool isLongitude);

}  // namespace fluxscope
