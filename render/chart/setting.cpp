#include "render/chart/setting.h"

#include <algorithm>

namespace fluxscope {
namespace {

Space globeSpace(const Chart& chart, float thickness) {
    const LonLat corner = chart.placeAt({0, 0});
    const auto radians = [](double degrees) { return static_cast<float>(degrees * radiansPerDegree); };
    return {true,
            {radians(chart.sizeDegrees().x()), radians(chart.sizeDegrees().y()), thickness},
            radians(corner.lon),
            radians(corner.lat)};
}

Bounds boundsOf(const Clip& clip) {
    const auto corner = [&](double Range::* end, double least) {
        const auto share = [&](const Range& range) {
            return static_cast<float>(
                std::clamp(std::max(range.*end, range.low + least), least, 0.999 + least));
        };
        return Vec3{share(clip.x), share(clip.y), share(clip.z)};
    };
    return {corner(&Range::low, 0), corner(&Range::high, 0.001)};
}

}  // namespace

double Setting::unitOfDepth(double metres) const {
    const double share = hasLevels() ? std::clamp((metres - topM) / (deepestM - topM), 0.0, 1.0) : 0;
    return depthScale == DepthScale::SquareRoot ? std::sqrt(share) : share;
}

double Setting::depthOfUnit(double unit) const {
    return topM + (deepestM - topM) * (depthScale == DepthScale::SquareRoot ? unit * unit : unit);
}

Vec3 Setting::world(QPointF unit, double down, float lift) const {
    return worldPoint(space, {static_cast<float>(unit.x()), static_cast<float>(unit.y()),
                              static_cast<float>(down) - lift / space.size.z});
}

Setting Setting::within(const QRectF& extent) const {
    Setting part = *this;
    if (extent == QRectF(0, 0, 1, 1)) return part;
    const Vec3 size = space.size;
    part.space.size = {static_cast<float>(size.x * extent.width()),
                       static_cast<float>(size.y * extent.height()), size.z};
    const QPointF origin = space.globe ? extent.topLeft() : extent.center() - QPointF(0.5, 0.5);
    part.space.west += static_cast<float>(origin.x() * size.x);
    part.space.south += static_cast<float>(origin.y() * size.y);
    const auto inPart = [&](Vec3 corner) {
        return Vec3{static_cast<float>(std::clamp((corner.x - extent.x()) / extent.width(), 0.0, 1.0)),
                    static_cast<float>(std::clamp((corner.y - extent.y()) / extent.height(), 0.0, 1.0)),
                    corner.z};
    };
    part.clip = {inPart(clip.low), inPart(clip.high)};
    if (extent.right() > 1) part.clip.high.x = 1;  // across the seam, which only an unclipped chart is seen
    return part;
}

Setting Setting::wholeEarth() const {
    Setting whole = *this;
    whole.chart = Chart();
    whole.space = globeSpace(whole.chart, space.size.z);
    return whole;
}

int drawnVolume(const Scene& scene, std::span<const FieldPtr> fields) {
    if (scene.view == ViewKind::Map) return -1;
    for (int n = static_cast<int>(fields.size()) - 1; n >= 0; --n) {
        if (fields[n] && scene.layers[n].visible && scene.layers[n].kind == Layer::Kind::Volume) return n;
    }
    return -1;
}

Setting settingOf(const Scene& scene, std::span<const FieldPtr> fields) {
    const Grid& grid =
        *(*std::ranges::find_if(fields, [](const FieldPtr& field) { return field != nullptr; }))->info().grid;
    const bool globe = scene.view == ViewKind::Globe;
    Setting setting = {.view = scene.view,
                       .chart = globe ? Chart(grid.extent()) : Chart::around(grid),
                       .clip = boundsOf(scene.view == ViewKind::Map ? Clip() : scene.clip),
                       .depthScale = scene.depthScale};
    const int volume = drawnVolume(scene, fields);
    setting.timeAsHeight =
        volume >= 0 && fields[volume]->info().levelCount() == 1 && fields[volume]->info().stepCount() > 1;
    for (const FieldPtr& field : fields) {
        if (!field || field->info().levelCount() == 1 || setting.timeAsHeight) continue;
        setting.deepestM = std::max(setting.deepestM, field->info().depth->depthsM.back());
        setting.topM = std::min(setting.topM, field->info().depth->depthsM.front());
    }
    // The box is the sea's or the air's, whichever is the larger part of the levels.
    (setting.deepestM > -setting.topM ? setting.topM : setting.deepestM) = 0;
    if (setting.isAloft()) setting.depthScale = DepthScale::Linear;
    const double spanM = setting.deepestM - setting.topM;

    const double longerSideM = std::max(setting.chart.widthM(), setting.chart.heightM());
    const double metresPerUnit = globe ? earthRadiusM : longerSideM;
    double height =
        std::min(setting.timeAsHeight ? 0.3 : 0.15, globe ? 0.05 * earthRadiusM / longerSideM : 1) *
        longerSideM / metresPerUnit;
    if (setting.hasLevels()) {
        if (scene.exaggeration)
            height = std::clamp(*scene.exaggeration * spanM / metresPerUnit, 1e-4, globe ? 0.5 : 2);
        setting.exaggeration = height * metresPerUnit / spanM;
    }
    const Vec3 size = {static_cast<float>(setting.chart.widthM() / longerSideM),
                       static_cast<float>(setting.chart.heightM() / longerSideM), static_cast<float>(height)};
    setting.space = globe ? globeSpace(setting.chart, size.z) : Space{false, size};
    return setting;
}

}  // namespace fluxscope
