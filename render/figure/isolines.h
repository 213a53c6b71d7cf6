// Lines of one value through a lattice, to be painted.
#pragma once

#include <QPolygonF>
#include <QSize>
#include <functional>
#include <span>

namespace fluxscope {

// `crossing` gives the point of a line between two neighbouring nodes. Squares with a missing corner have no
// lines. A closed line ends where it began.
std::vector<QPolygonF> isolines(std::span<const float> values, QSize lattice, float level,
                                const std::function<QPointF(QPoint, QPoint)>& crossing);

}  // namespace fluxscope
