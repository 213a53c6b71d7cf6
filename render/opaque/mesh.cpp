#include "render/opaque/mesh.h"

#include <cmath>

namespace fluxscope {

void triangulateLast(Mesh& mesh, int columns, int rows) {
    const int first = static_cast<int>(mesh.points.size()) - columns * rows;
    for (int j = 0; j + 1 < rows; ++j) {
        for (int i = 0; i + 1 < columns; ++i) {
            const int a = first + j * columns + i;
            const int c = a + columns;
            if (std::isnan(mesh.points[a].z + mesh.points[a + 1].z + mesh.points[c].z + mesh.points[c + 1].z))
                continue;
            mesh.corners.insert(mesh.corners.end(), {a, a + 1, c + 1, a, c + 1, c});
        }
    }
}

Mesh sheetMesh(const Setting& setting, const QRectF& extent, double down, float lift) {
    // Facets this small stay within a third of the gap between sheets.
    constexpr double facetDegrees = 1.5;
    const auto pointsOver = [&](double degrees) {
        return setting.space.globe ? static_cast<int>(degrees / facetDegrees) + 2 : 2;
    };
    const QRectF clip(QPointF(setting.clip.low.x, setting.clip.low.y),
                      QPointF(setting.clip.high.x, setting.clip.high.y));
    Mesh mesh;
    for (const QRectF& kept : {extent & clip, extent & clip.translated(1, 0)}) {  // either side of the seam
        if (kept.width() < 1e-9 || kept.height() < 1e-9) continue;
        const int columns = pointsOver(setting.chart.sizeDegrees().x() * kept.width());
        const int rows = pointsOver(setting.chart.sizeDegrees().y() * kept.height());
        for (int j = 0; j < rows; ++j) {
            for (int i = 0; i < columns; ++i) {
                const double x = std::lerp(kept.left(), kept.right(), i / (columns - 1.0));
                const double y = std::lerp(kept.top(), kept.bottom(), j / (rows - 1.0));
                mesh.points.push_back(setting.world({x, y}, down, lift));
                mesh.texels.push_back({static_cast<float>((x - extent.x()) / extent.width()),
                                       static_cast<float>((y - extent.y()) / extent.height())});
            }
        }
        triangulateLast(mesh, columns, rows);
    }
    return mesh;
}

Mesh lineMesh(const Setting& setting, const Lines& lines, double down, float lift) {
    Mesh mesh = {.isLines = true};
    for (const QPolygonF& line : lines) {
        for (qsizetype n = 0; n < line.size(); ++n) {
            const int point = static_cast<int>(mesh.points.size());
            mesh.points.push_back(setting.world(line[n], down, lift));
            if (n > 0) mesh.corners.insert(mesh.corners.end(), {point - 1, point});
        }
    }
    return mesh;
}

Mesh cageMesh(const Setting& setting) {
    const bool flat = setting.view == ViewKind::Map || (!setting.hasLevels() && !setting.timeAsHeight);
    const double top = flat ? setting.landLevel() : 0;
    Mesh mesh = {.isLines = true};
    for (int corner = 0; corner < (flat ? 4 : 8); ++corner) {
        mesh.points.push_back(
            setting.world(QPointF(corner & 1, corner >> 1 & 1), corner & 4 ? 1 : top, 3 * sheetGap));
        for (const int axis : {1, 2, 4}) {
            if (corner & axis) mesh.corners.insert(mesh.corners.end(), {corner - axis, corner});
        }
    }
    return mesh;
}

}  // namespace fluxscope
