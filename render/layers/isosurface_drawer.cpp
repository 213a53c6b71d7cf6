// The surface on which a field has one value, at the nearest step.
#include "render/chart/resampler.h"
#include "render/layers/colouring.h"
#include "render/layers/memo.h"
#include "render/opaque/contour.h"
#include "render/scene/colour_map.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

constexpr int longestSide = 256;

using Values = std::vector<float>;

Load<Values> valuesOf(const FieldPtr& field, const Chart& chart, QSize lattice, int step) {
    const size_t perLevel = static_cast<size_t>(lattice.width()) * lattice.height();
    const auto make = [=](const Progress& progress) {
        const auto resampler = Resampler::shared(chart, field->info().grid, lattice);
        const auto values = std::make_shared<Values>(perLevel * field->info().levelCount());
        forEachRead(field->info(), field->info().levelCount(), resampler->box(), [&](int level) {
            progress.throwIfCancelled();
            resampler->read(*field, step, level, Resampler::Method::Linear,
                            std::span(*values).subspan(level * perLevel, perLevel));
        });
        return values;
    };
    return {std::format("isosurface {} {} {}", keyOf(field), chart.key(), step),
            sizeof(float) * perLevel * field->info().levelCount(), make, field->info().isRemote};
}

// Slopes are shaded as if lit from the upper left.
Mesh meshOf(const Contour& contour, const Setting& setting, QSize lattice, const std::vector<double>& depthsM,
            QRgb colour) {
    Mesh mesh;
    std::vector<bool> isKept;
    for (const auto [i, j, k] : contour.points) {
        const size_t upper = std::min<size_t>(k, depthsM.size() - 2);
        const Vec3 unit = {(i + 0.5F) / lattice.width(), (j + 0.5F) / lattice.height(),
                           static_cast<float>(setting.unitOfDepth(
                               std::lerp(depthsM[upper], depthsM[upper + 1], 1.0 * k - upper)))};
        const auto& [low, high] = setting.clip;
        isKept.push_back(unit.x >= low.x && unit.x <= high.x && unit.y >= low.y && unit.y <= high.y &&
                         unit.z >= low.z && unit.z <= high.z);
        mesh.points.push_back(setting.world(QPointF(unit.x, unit.y), unit.z));
    }
    std::vector<Vec3> normals(mesh.points.size(), {0, 0, 0});
    for (auto first = contour.corners.begin(); first != contour.corners.end(); first += 3) {
        if (!isKept[first[0]] || !isKept[first[1]] || !isKept[first[2]]) continue;
        mesh.corners.insert(mesh.corners.end(), first, first + 3);
        const Vec3 normal = cross(mesh.points[first[1]] - mesh.points[first[0]],
                                  mesh.points[first[2]] - mesh.points[first[0]]);
        for (const int corner : {first[0], first[1], first[2]}) normals[corner] = normals[corner] + normal;
    }
    for (size_t n = 0; const Vec3 normal : normals) {
        const Vec3 light = normalised((setting.space.globe ? normalised(mesh.points[n++]) : Vec3{0, 0, 1}) +
                                      Vec3{-0.6F, 0.4F, 0});
        const float lit = 0.35F + 0.65F * (length(normal) > 0 ? std::abs(dot(normalised(normal), light)) : 1);
        const auto tint = [&](int channel) { return static_cast<uint8_t>(lit * channel); };
        mesh.tints.push_back({tint(qRed(colour)), tint(qGreen(colour)), tint(qBlue(colour))});
    }
    return mesh;
}

class IsosurfaceDrawer : public Drawer {
public:
    Contribution draw(const DrawContext& context) override {
        const FieldInfo& info = context.field->info();
        if (info.levelCount() < 2)
            throw Error(info.name + " has only one level, and so no isosurface",
                        "choose a variable with depth");
        if (context.setting.view == ViewKind::Map)
            return {.status = {.note = "An isosurface is drawn in the 3D box and on the globe."},
                    .isCurrent = true};
        const Chart& chart = context.setting.chart;
        const QSize lattice = latticeFor(chart, *info.grid, longestSide, 2).expandedTo({2, 2});
        const std::optional<Range> range = colourRange(context, context.field, std::nullopt);
        const auto values = context.feed.get(
            valuesOf(context.field, chart, lattice, context.momentOf(*context.field).nearest()), Feed::First);
        if (values && range) {
            const double value = context.layer.isoValue.value_or((range->low + range->high) / 2);
            const QRgb colour = colourAt(colourMapOver(context.layer.colourMap, *range), *range, value);
            const auto& mesh = mesh_.get({values, value, context.setting, colour}, [&] {
                const Contour contour =
                    contourOf(*values, {lattice.width(), lattice.height(), info.levelCount()}, value);
                return std::make_shared<const Mesh>(
                    meshOf(contour, context.setting, lattice, info.depth->depthsM, colour));
            });

            shown_ = {
                .status = {.note = mesh->corners.empty() ? "The field does not have this value here." : "",
                           .range = range},
                .coarseness = cellsPerNode(chart, *info.grid, lattice),
                .legend = Legend{titleOf(info) + ", surface of " + numberLabel(value),
                                 context.layer.colourMap, *range}};
            shown_.drawables = {{mesh}};
            shownIn_ = context.setting;
        }
        Contribution result = shownIn_ == context.setting ? shown_ : Contribution();
        result.isCurrent = values && range;
        return result;
    }

private:
    Memo<std::shared_ptr<const Mesh>, std::shared_ptr<const Values>, double, Setting, QRgb> mesh_;
    Contribution shown_;  // stays while the next step is on its way
    Setting shownIn_;
};

}  // namespace

std::unique_ptr<Drawer> makeIsosurfaceDrawer() { return std::make_unique<IsosurfaceDrawer>(); }

}  // namespace fluxscope
