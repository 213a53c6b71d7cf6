#include "tests/gpu/reference_marcher.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "data/device/parallel.h"

namespace fluxscope::test {
namespace {

using Point = std::array<double, 3>;

Point widened(Vec3 v) { return {v.x, v.y, v.z}; }
Point stepped(Point p, Point way, double t) {
    return {p[0] + way[0] * t, p[1] + way[1] * t, p[2] + way[2] * t};
}
double inner(Point a, Point b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

class Reference {
public:
    explicit Reference(const VolumeScene& scene)
        : scene_(scene),
          size_(widened(scene.space.size)),
          counts_{scene.shape.nx, scene.shape.ny, scene.shape.nz} {
        step_ = std::min({size_[0] / counts_[0], size_[1] / counts_[1], size_[2] / counts_[2]}) / 4;
        reach_ = scene.space.globe ? 1 : std::hypot(size_[0] / 2, size_[1] / 2, size_[2]);
    }

    uint32_t pixel(int column, int rowFromTop) const {
        const View& eye = scene_.eye;
        const Point offset =
            stepped(stepped({}, widened(eye.right), (column - (eye.width - 1) / 2.0) * eye.pixelSize),
                    widened(eye.up), ((eye.height - 1) / 2.0 - rowFromTop) * eye.pixelSize);
        const Point origin = stepped(widened(eye.position), offset, eye.perspective ? 0 : 1);
        Point way = stepped(widened(eye.forward), offset, eye.perspective ? 1 : 0);
        const double stretch = std::sqrt(inner(way, way));
        way = stepped({}, way, 1 / stretch);

        Point colour = {};
        double through = 1;
        const double nearest = -inner(origin, way);
        const double first = std::max(0.0, nearest - reach_);
        const double last = std::min(nearest + reach_, scene_.wallDepth * stretch);
        for (int n = 0; first + (n + 0.5) * step_ < last && through > 1e-4; ++n) {
            const Point p = stepped(origin, way, first + (n + 0.5) * step_);
            if (scene_.space.globe && std::sqrt(inner(p, p)) < 1 - size_[2] * scene_.clip.high.z) break;
            const std::optional<Quad> sample = sampleAt(p);
            if (!sample || sample->w == 0) continue;
            const double opacity = 1 - std::exp(-sample->w * step_);
            colour = stepped(colour, {sample->x, sample->y, sample->z}, through * opacity * brightnessAt(p));
            through *= 1 - opacity;
        }
        uint32_t packed = 0xff000000;
        for (int channel = 0; channel < 3; ++channel) {
            const double level = 255 * colour[channel] + through * (scene_.background >> 8 * channel & 255);
            packed |= static_cast<uint32_t>(std::lround(level)) << (16 - 8 * channel);
        }
        return packed;
    }

private:
    // In the unit cube; nothing outside the clip.
    std::optional<Point> unitOf(Point p) const {
        Point unit = {p[0] / size_[0] + 0.5, p[1] / size_[1] + 0.5, -p[2] / size_[2]};
        if (scene_.space.globe) {
            const double radius = std::sqrt(inner(p, p));
            if (radius > 1) return {};
            const double east = std::fmod(std::atan2(p[1], p[0]) - scene_.space.west + 4 * std::numbers::pi,
                                          2 * std::numbers::pi);
            unit = {east / size_[0], (std::asin(p[2] / radius) - scene_.space.south) / size_[1],
                    (1 - radius) / size_[2]};
        }
        for (int axis = 0; axis < 3; ++axis) {
            if (unit[axis] < widened(scene_.clip.low)[axis] || unit[axis] > widened(scene_.clip.high)[axis])
                return {};
        }
        return unit;
    }

    std::optional<Quad> sampleAt(Point p) const {
        const std::optional<Point> unit = unitOf(p);
        if (!unit) return {};
        double sum = 0;
        double present = 0;
        for (int corner = 0; corner < 8; ++corner) {
            double weight = 1;
            size_t index = 0;
            for (int axis = 2; axis >= 0; --axis) {
                const double at = (*unit)[axis] * counts_[axis] - 0.5;
                const int node = static_cast<int>(std::floor(at)) + (corner >> axis & 1);
                weight *= 1 - std::abs(at - node);
                index = index * counts_[axis] + std::clamp(node, 0, counts_[axis] - 1);
            }
            if (std::isnan(scene_.values[index])) continue;
            sum += weight * scene_.values[index];
            present += weight;
        }
        if (present < 0.5) return {};
        return scene_.transfer[std::lround(sum / present * (transferEntries - 1))];
    }

    double brightnessAt(Point p) const {
        const Point light = widened(scene_.light);
        const double step = 2 * step_;
        double opticalDepth = 0;
        for (Point q = stepped(p, light, -step / 2); scene_.shadow > 0 && opticalDepth < 8;
             q = stepped(q, light, -step)) {
            if (scene_.space.globe ? inner(q, q) > 1 : !unitOf(q)) break;
            if (const std::optional<Quad> sample = sampleAt(q)) opticalDepth += sample->w * step;
        }
        // On the globe, shadows fade out over the last quarter radius before the terminator.
        const double day = scene_.space.globe ? std::clamp(-4 * inner(p, light), 0.0, 1.0) : 1;
        return 1 - scene_.shadow * day * (1 - std::exp(-opticalDepth));
    }

    const VolumeScene& scene_;
    Point size_;
    std::array<int, 3> counts_;
    double step_;
    double reach_;  // of the volume from the origin
};

}  // namespace

std::vector<uint32_t> referencePicture(const VolumeScene& scene, int stride) {
    const Reference reference(scene);
    std::vector<uint32_t> picture((scene.eye.width * scene.eye.height + stride - 1) / stride);
    parallelEach(static_cast<int>(picture.size()), [&](int n) {
        picture[n] = reference.pixel(n * stride % scene.eye.width, n * stride / scene.eye.width);
    });
    return picture;
}

}  // namespace fluxscope::test
