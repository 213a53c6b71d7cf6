#include "render/plot/axis.h"

#include "render/scene/labels.h"

namespace fluxscope {
namespace {

double rootOf(double value) { return std::copysign(std::sqrt(std::abs(value)), value); }

Range rising(Range range) { return {std::min(range.low, range.high), std::max(range.low, range.high)}; }

}  // namespace

double Axis::shareOf(double value) const {
    if (isRoot) return (rootOf(value) - rootOf(range.low)) / (rootOf(range.high) - rootOf(range.low));
    return (value - range.low) / (range.high - range.low);
}

double Axis::valueAt(double share) const {
    if (!isRoot) return std::lerp(range.low, range.high, share);
    const double root = std::lerp(rootOf(range.low), rootOf(range.high), share);
    return root * std::abs(root);
}

std::vector<Tick> Axis::ticks(int count) const {
    std::vector<Tick> all = ticksOf(rising(range), count);
    for (const double part : {0.2, 0.04}) {
        if (isRoot) std::ranges::copy(ticksOf({0, part * rising(range).high}, 2), std::back_inserter(all));
    }
    std::vector<Tick> kept;
    for (const Tick& tick : all) {
        const double share = shareOf(tick.at);
        const auto crowds = [&](const Tick& other) {
            return isRoot && std::abs(other.at - share) < 0.55 / count;
        };
        if (std::abs(share - 0.5) < 0.5001 && std::ranges::none_of(kept, crowds))
            kept.push_back({share, tick.label});
    }
    std::ranges::sort(kept, {}, &Tick::at);
    return kept;
}

Axis numberAxis(Range range, const QString& title) {
    return {range, title, [](Range own, int count) {
                std::vector<Tick> ticks;
                for (const double value : roundTicks(own, count))
                    ticks.push_back({value, tickLabel(value, std::max(-own.low, own.high))});
                return ticks;
            }};
}

Axis degreeAxis(Range range, bool isLongitude) {
    return {range, "", [=](Range own, int count) {
                const double spacing =
                    own.high - own.low > 30 * count ? 60 : graticuleSpacing(own.high - own.low, count + 1);
                std::vector<Tick> ticks;
                for (int n = std::ceil(own.low / spacing); n * spacing <= own.high; ++n)
                    ticks.push_back(
                        {n * spacing, (isLongitude ? longitudeLabel : latitudeLabel)(n * spacing, -1)});
                return ticks;
            }};
}

}  // namespace fluxscope
