// Series of millions of points, which are drawn a pixel column at a time.
#pragma once

#include "render/figure/drawing.h"
#include "render/plot/marks.h"

namespace fluxscope {

// For each name in the plot's column of series, in order of time, which is in months since year 0. A gap
// breaks a line.
std::vector<Series> denseSeriesOf(const Plot& plot, const Table& table);

// Its ticks go from years down to minutes.
Axis timeAxis(Range months);

// Of the points within the range of x, those that show at that width: the first, the least, the most and the
// last of each column.
QPolygonF thinned(const QPolygonF& points, Range x, int columns);

}  // namespace fluxscope
