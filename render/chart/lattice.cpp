#include "render/chart/lattice.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace fluxscope {
namespace {

// Outwards, to multiples of `step`, so that a small move of the camera asks for the same part.
Lattice partOf(QSize whole, const QRectF& extent, int step) {
    const auto down = [step](double node) {
        return std::max(static_cast<int>(std::floor(node / step + 1e-9)) * step, 0);
    };
    const auto up = [step](double node) { return static_cast<int>(std::ceil(node / step - 1e-9)) * step; };
    const int width = whole.width();
    int left = std::min(down(extent.left() * width), width - 1);
    int right = std::min(up(extent.right() * width), extent.right() > 1 + 1e-9 ? 2 * width : width);
    if (right - left >= width) std::tie(left, right) = std::pair(0, width);
    const int bottom = std::min(down(extent.top() * whole.height()), whole.height() - 1);
    const int top = std::min(up(extent.bottom() * whole.height()), whole.height());
    return {whole, QRect(left, bottom, std::max(right - left, 1), std::max(top - bottom, 1))};
}

// The most halvings that leave a node to each pixel. A small picture gets what one of 1,024 pixels would, so
// that resizing the window loads nothing anew.
int halvingsFor(QSize full, QPointF pixelsPerUnit) {
    const double spare = std::min({full.width() / pixelsPerUnit.x(), full.height() / pixelsPerUnit.y(),
                                   std::max(full.width(), full.height()) / 1024.0});
    return spare >= 2 ? static_cast<int>(std::log2(spare)) : 0;
}

}  // namespace

QRectF Lattice::extent() const {
    const double width = whole.width();
    const double height = whole.height();
    return {part.x() / width, part.y() / height, part.width() / width, part.height() / height};
}

Lattice Lattice::halved(int times) const {
    const auto half = [times](int nodes) { return ((nodes - 1) >> times) + 1; };
    return partOf({half(whole.width()), half(whole.height())}, extent(), 1);
}

std::string Lattice::key() const {
    return std::format("{}x{} {},{} {}x{}", whole.width(), whole.height(), part.x(), part.y(), part.width(),
                       part.height());
}

bool Sight::isWithin(const QRectF& extent) const {
    const QRectF roomy = extent.adjusted(-1e-6, -1e-6, extent.width() > 1 - 1e-6 ? 1 : 1e-6, 1e-6);
    return roomy.contains(seen) || roomy.contains(seen.translated(1, 0));
}

Detail detailFor(QSize full, const Sight& sight, double mostNodes) {
    const Lattice all(full);
    int halvings = halvingsFor(full, sight.pixelsPerUnit / std::max(sight.zoom, 1.0));
    while (all.halved(halvings).nodeCount() > std::max(mostNodes, 256.0)) ++halvings;
    const Lattice overview = all.halved(halvings);

    const int wanted = halvingsFor(full, sight.pixelsPerUnit);
    const int step = std::max(static_cast<int>(std::sqrt(mostNodes)) / 128 * 8, 8);
    for (int finer = wanted; finer < halvings; ++finer) {
        const Lattice whole = all.halved(finer);
        const Lattice part = partOf(whole.whole, sight.seen, step);
        // The whole serves every later move of the camera.
        const bool takesWhole =
            whole.nodeCount() <= std::min(mostNodes, std::max(2.0 * part.nodeCount(), mostNodes / 8));
        if (takesWhole || part.nodeCount() <= mostNodes)
            return {overview, takesWhole ? whole : part, finer == wanted};
    }
    return {overview, overview, halvings <= wanted};
}

Lattice halvedTo(QSize whole, int longestSide) {
    int times = 0;
    while (std::max(whole.width(), whole.height()) > longestSide << times) ++times;
    return Lattice(whole).halved(times);
}

}  // namespace fluxscope
