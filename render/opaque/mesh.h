// What the opaque scene is made of.
#pragma once

#include <QColor>
#include <QImage>
#include <array>
#include <memory>
#include <vector>

#include "render/chart/map_art.h"
#include "render/chart/setting.h"

namespace fluxscope {

// Unlit: any shading is in the tints.
struct Mesh {
    std::vector<Vec3> points;
    std::vector<std::array<float, 2>> texels;   // none, or one for each point
    std::vector<std::array<uint8_t, 3>> tints;  // the same
    std::vector<int> corners;                   // of triangles, or of line segments
    bool isLines = false;
};

struct Drawable {
    std::shared_ptr<const Mesh> mesh;
    QColor colour = Qt::white;
    QImage texture;       // RGBA or RGBX bytes; where it is transparent there is a hole
    bool blocky = false;  // shows each texel as a cell

    bool operator==(const Drawable& other) const {
        return mesh == other.mesh && colour == other.colour && texture.cacheKey() == other.texture.cacheKey();
    }
};

// Sheets and lines on one level are this far apart, in the world.
inline constexpr float sheetGap = 0.0006F;

// Joins a grid of points that was just added, row by row, leaving out cells with a corner that is NaN.
void triangulateLast(Mesh& mesh, int columns, int rows);

// A part of the chart at one level, clipped, for a texture of that part.
Mesh sheetMesh(const Setting& setting, const QRectF& extent, double down, float lift);

Mesh lineMesh(const Setting& setting, const Lines& lines, double down, float lift);

// The edges of the data's box.
Mesh cageMesh(const Setting& setting);

}  // namespace fluxscope
