#include "render/figure/isolines.h"

#include "data/grid/crossings.h"

namespace fluxscope {

std::vector<QPolygonF> isolines(std::span<const float> values, QSize lattice, float level,
                                const std::function<QPointF(QPoint, QPoint)>& crossing) {
    const int nx = lattice.width();
    std::vector<QPolygonF> lines;
    for (const std::vector<Crossing>& crossings : crossingsOf(values, nx, level)) {
        QPolygonF& line = lines.emplace_back();
        for (const auto [from, to] : crossings) line << crossing({from % nx, from / nx}, {to % nx, to / nx});
    }
    return lines;
}

}  // namespace fluxscope
