#include "render/opaque/ground.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "data/device/parallel.h"
#include "data/units/units.h"
#include "render/chart/resampler.h"

namespace fluxscope {
namespace {

// Mountains at the sea floor's exaggeration would hide the sea.
constexpr double landScale = 0.35;

// Empty if the source has no relief.
std::vector<float> statedHeights(const Source& source, const Chart& chart, QSize lattice) {
    for (const FieldPtr& field : source.fields) {
        const FieldInfo& info = field->info();
        const bool isDepth = info.standardName.starts_with("sea_floor_depth");
        const bool isHeight = info.standardName == "surface_altitude" ||
                              info.standardName == "bedrock_altitude" ||
                              info.standardName == "height_above_mean_sea_level";
        const std::optional<double> metres =
            isDepth || isHeight ? conversionFactor(info.units, "m") : std::nullopt;
        if (!metres || info.depth) continue;
        const auto resampler = Resampler::shared(chart, info.grid, lattice);
        std::vector<float> heights(resampler->nodeCount());
        resampler->read(*field, 0, 0, Resampler::Method::Linear, heights);
        for (float& height : heights) height *= static_cast<float>(isDepth ? -*metres : *metres);
        return heights;
    }
    return {};
}

// The lower edge of each column's last level with a value, or 0; of the top `levelCount` levels.
std::vector<float> columnEnds(const Field& field, const Resampler& resampler, int levelCount,
                              const Progress& progress) {
    std::vector<float> heights(resampler.nodeCount());
    std::mutex mutex;
    forEachRead(field.info(), levelCount, resampler.box(), [&](int level) {
        progress.throwIfCancelled();
        std::vector<float> values(heights.size());
        resampler.read(field, 0, level, Resampler::Method::Nearest, values);
        const auto edge = static_cast<float>(-field.info().depth->edgesM[level + 1]);
        const std::scoped_lock lock(mutex);
        for (size_t n = 0; n < values.size(); ++n)
            heights[n] = std::isnan(values[n]) ? heights[n] : std::min(heights[n], edge);
    });
    return heights;
}

// One line of the mesh's grid: where it is on the chart, and its node of the relief (or -1).
struct Gridline {
    double unit;
    int node;
};

// On the globe the lines go on beyond the chart, to `least` and `most`, so that one mesh is the whole Earth.
std::vector<Gridline> gridlines(int nodes, int stride, double least, double most, double coarseStep) {
    std::vector<Gridline> lines;
    const auto addLevel = [&](double from, double to) {
        const int pieces = static_cast<int>(std::ceil((to - from) / coarseStep));
        for (int piece = 0; piece <= pieces && to - from > 1e-6; ++piece)
            lines.push_back({std::lerp(from, to, 1.0 * piece / pieces), -1});
    };
    if (nodes == 0) {
        addLevel(least, most);
        return lines;
    }
    addLevel(least, 0);
    lines.push_back({0, 0});
    for (int node = stride; node < nodes - 1; node += stride) lines.push_back({(node + 0.5) / nodes, node});
    lines.push_back({1, nodes - 1});
    addLevel(1, most);
    return lines;
}

// A box's ground is cut with its data, or it would hide the section.
std::vector<Gridline> clipped(std::vector<Gridline> lines, double low, double high, int nodes) {
    std::erase_if(lines, [&](const Gridline& line) { return line.unit <= low || line.unit >= high; });
    const auto edge = [nodes](double unit) {
        return Gridline{unit, std::min(static_cast<int>(unit * nodes), nodes - 1)};
    };
    lines.insert(lines.begin(), edge(low));
    lines.push_back(edge(high));
    return lines;
}

void shade(Mesh& mesh, const std::vector<float>& downs, int columns, int rows, Vec3 light, bool globe) {
    for (int j = 0; j < rows; ++j) {
        for (int i = 0; i < columns; ++i) {
            const Vec3 point = mesh.points[j * columns + i];
            const auto near = [&](int di, int dj) {
                const Vec3 other = mesh.points[std::clamp(j + dj, 0, rows - 1) * columns +
                                               std::clamp(i + di, 0, columns - 1)];
                return std::isnan(other.z) ? point : other;
            };
            // Level ground is equally bright everywhere: only slopes catch the light or lose it.
            const Vec3 up = globe ? normalised(point) : Vec3{0, 0, 1};
            const Vec3 normal = cross(near(1, 0) - near(-1, 0), near(0, 1) - near(0, -1));
            const float facing = length(normal) > 1e-9F ? dot(up - normalised(normal), light) : 0;
            const float depth = std::max(downs[j * columns + i], 0.F);
            const auto tint = static_cast<uint8_t>(
                255 * std::clamp((0.85F + 0.4F * facing) * (1 - 0.3F * depth), 0.15F, 1.F));
            mesh.tints.push_back({tint, tint, tint});
        }
    }
}

Mesh wallsOf(const Mesh& mesh, int columns, int rows, float baseZ) {
    Mesh walls;
    const auto isSolid = [&](int i, int j) {
        if (i < 0 || j < 0 || i + 1 >= columns || j + 1 >= rows) return false;
        const Vec3* corner = &mesh.points[j * columns + i];
        return !std::isnan(corner[0].z + corner[1].z + corner[columns].z + corner[columns + 1].z);
    };
    const auto addWall = [&](Vec3 a, Vec3 b) {
        walls.points.insert(walls.points.end(), {a, b, {a.x, a.y, baseZ}, {b.x, b.y, baseZ}});
        triangulateLast(walls, 2, 2);
    };
    for (int j = 0; j < rows; ++j) {
        for (int i = 0; i < columns; ++i) {
            const Vec3* point = &mesh.points[j * columns + i];
            if (isSolid(i, j) != isSolid(i, j - 1)) addWall(point[0], point[1]);
            if (isSolid(i, j) != isSolid(i - 1, j)) addWall(point[0], point[columns]);
        }
    }
    return walls;
}

}  // namespace

Relief readRelief(const Source& source, const Field& field, const Chart& chart, int longestSide,
                  const Progress& progress) {
    const QSize lattice = latticeFor(chart, *field.info().grid, longestSide, 3).expandedTo({96, 64});
    const auto resampler = Resampler::shared(chart, field.info().grid, lattice);
    const std::vector<float> stated = statedHeights(source, chart, lattice);
    Relief relief = {lattice,
                     columnEnds(field, *resampler, stated.empty() ? field.info().levelCount() : 1, progress)};
    for (int j = 0, n = 0; j < lattice.height(); ++j) {
        for (int i = 0; i < lattice.width(); ++i, ++n) {
            float& height = relief.heightsM[n];
            // Models give their land a token depth.
            if (!stated.empty() && !std::isnan(stated[n]))
                height = height < 0 ? std::min(stated[n], 0.F) : std::max(stated[n], 0.F);
            if (!resampler->covers(i, j)) height = NAN;
        }
    }
    return relief;
}

Ground groundOf(const Setting& setting, const Relief* relief, Vec3 lightDirection, int stride) {
    constexpr double facetDegrees = 3;
    const bool globe = setting.space.globe;
    const QPointF size = setting.chart.sizeDegrees();
    const LonLat corner = setting.chart.placeAt({0, 0});
    const Bounds& clip = setting.clip;
    const QSize nodes = relief ? relief->lattice : QSize(0, 0);
    const auto across =
        globe ? gridlines(nodes.width(), stride, 0.5 - 180 / size.x(), 0.5 + 180 / size.x(),
                          facetDegrees / size.x())
              : clipped(gridlines(nodes.width(), stride, 0, 1, 1), clip.low.x, clip.high.x, nodes.width());
    const auto up =
        globe ? gridlines(nodes.height(), stride, (-90 - corner.lat) / size.y(), (90 - corner.lat) / size.y(),
                          facetDegrees / size.y())
              : clipped(gridlines(nodes.height(), stride, 0, 1, 1), clip.low.y, clip.high.y, nodes.height());
    Mesh mesh;
    std::vector<float> downs;
    for (const Gridline& y : up) {
        for (const Gridline& x : across) {
            double height = x.node < 0 || y.node < 0 ? 0 : relief->heightsM[y.node * nodes.width() + x.node];
            if (globe && !(height < 0)) height = 0;
            double down = setting.landLevel();
            if (height != 0)
                down = height < 0 ? setting.unitOfDepth(-height) : -landScale * height / setting.deepestM;
            downs.push_back(relief && !std::isnan(down) ? static_cast<float>(down) : 0);
            mesh.points.push_back(setting.world({x.unit, y.unit}, down));
            const QPointF texel =
                globe ? QPointF((corner.lon + x.unit * size.x()) / 360 + 0.5,
                                (corner.lat + y.unit * size.y()) / 180 + 0.5)
                      : QPointF(std::clamp(x.unit, 5e-4, 1 - 5e-4), std::clamp(y.unit, 5e-4, 1 - 5e-4));
            mesh.texels.push_back({static_cast<float>(texel.x()), static_cast<float>(texel.y())});
        }
    }
    const int columns = static_cast<int>(across.size());
    const int rows = static_cast<int>(up.size());
    triangulateLast(mesh, columns, rows);
    if (relief) shade(mesh, downs, columns, rows, lightDirection, globe);
    Mesh walls = globe || !relief ? Mesh() : wallsOf(mesh, columns, rows, -setting.space.size.z);
    return {std::make_shared<Mesh>(std::move(mesh)), std::make_shared<Mesh>(std::move(walls))};
}

}  // namespace fluxscope
