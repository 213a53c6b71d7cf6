#include "data/align/overlaps.h"

#include "data/core/progress.h"
#include "data/device/errand.h"
#include "data/grid/box_index.h"
#include "data/grid/patches.h"

namespace fluxscope {
namespace {

using sphere::Cap;
using sphere::Quad;

Cap capAround(std::span<const Patch> patches) {
    std::vector<sphere::Vector> corners;
    for (const Patch& patch : patches)
        corners.insert(corners.end(), patch.corners.begin(), patch.corners.end());
    return sphere::capAround(corners);
}

WeightLists overlapsOf(const Patches& from, const Patches& to, size_t nx, IndexRange rows, IndexRange columns,
                       bool dropsSlivers) {
    const auto numberOf = [&](const Patch& patch) {
        return (patch.cell / nx - rows.first) * columns.count + patch.cell % nx - columns.first;
    };
    std::vector<Patch> targets;
    std::vector<GeoBox> boxes;
    std::vector<double> areas(static_cast<size_t>(rows.count) * columns.count);
    to.forCells(rows, columns, [&](const Patch& patch) {
        targets.push_back(patch);
        boxes.push_back(sphere::boxAround(patch.corners));
        areas[numberOf(patch)] += patch.area * patch.scale;
    });
    std::vector<std::vector<Weight>> lists(areas.size());
    if (!targets.empty()) {
        const BoxIndex index(boxes);
        from.forNear(capAround(targets), [&](const Patch& source) {
            Progress{currentErrand.stop}.throwIfCancelled();
            for (const uint32_t near : index.near(sphere::boxAround(source.corners))) {
                const Patch& target = targets[near];
                const double shared = sphere::sharedArea(source.corners, target.corners);
                // Bounds in single precision leave slivers, which would carry values onto land.
                if (!(shared > (dropsSlivers ? 1e-4 : 1e-9) * std::min(source.area, target.area)) ||
                    target.scale == 0)
                    continue;
                std::vector<Weight>& list = lists[numberOf(target)];
                if (list.empty() || list.back().index != source.cell)
                    list.push_back({static_cast<uint32_t>(source.cell), 0});
                list.back().weight += static_cast<float>(shared * source.scale / areas[numberOf(target)]);
            }
        });
    }
    WeightLists all;
    for (std::vector<Weight>& list : lists) {
        std::ranges::stable_sort(list, {}, &Weight::index);
        all.add(list);
    }
    return all;
}

}  // namespace

Weigher overlapWeigher(const Grid& from, const Grid& to, bool keepsTotals) {
    return [source = std::make_shared<const Patches>(from, keepsTotals),
            target = std::make_shared<const Patches>(to, keepsTotals), nx = to.nx(),
            keepsTotals](IndexRange rows, IndexRange columns) {
        return Weights{.cells = overlapsOf(*source, *target, nx, rows, columns, !keepsTotals)};
    };
}

}  // namespace fluxscope
