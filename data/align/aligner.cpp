#include "data/align/aligner.h"

#include "data/align/coast.h"
#include "data/align/time_means.h"
#include "data/core/remembered.h"
#include "data/core/text.h"
#include "data/field/recent_boxes.h"

namespace fluxscope {
namespace {

double meanCellAreaM2(const Grid& grid) {
    double sum = 0;
    for (const double area : grid.cellAreasM2()) sum += area > 0 ? area : 0;
    return sum / grid.cellCount();
}

}  // namespace

FieldPtr Aligner::fit(const FieldPtr& field) {
    const FieldPtr timed = onStepsOf(field, like_);
    FieldInfo info = timed->info();
    const std::shared_ptr<const Grid> from = std::exchange(info.grid, like_.grid);
    if (areAlike(*from, *like_.grid)) return describedAs(timed, info);
    if (!overlap(from->extent(), like_.grid->extent()))
        throw Error("the grid of " + info.name + " lies outside that of " + like_.name,
                    "give inputs that cover the same place");

    const bool interpolates = reachM_ && meanCellAreaM2(*from) > 0.7 * meanCellAreaM2(*like_.grid);
    const auto remap = remembered(remaps_, from, [&] {
        return std::make_shared<const Remap>(
            *from, *like_.grid,
            Regridding{.method = interpolates ? Resampling::Bilinear : Resampling::Conservative,
                       .reachesPastCoast = true});
    });
    const auto coast =
        interpolates && *reachM_ > 0 ? std::make_shared<CoastExtension>(from, like_.grid, *reachM_) : nullptr;
    info.assumptions.push_back(
        std::string(interpolates ? "It is interpolated bilinearly to" : "It is averaged by area onto") +
        " the grid of " + like_.name +
        (coast ? ", and extended by up to " + numberText(*reachM_ / 1000) + " km." : "."));
    info.block = {1, like_.grid->ny(), like_.grid->nx()};

    return byWholeMaps(cellwiseField(info, [=](const Box& box, std::span<float> values) {
        Box own = mapBox(timed->info(), box.step.first);
        own.level = box.level;
        const std::vector<float> maps = valuesIn(*timed, own);
        const size_t perMap = values.size() / box.level.count;
        for (size_t level = 0; level < box.level.count; ++level) {
            const auto map = std::span(maps).subspan(level * from->cellCount(), from->cellCount());
            remap->apply(map.data(), &values[level * perMap], box.i.count);
            if (coast) coast->extend(map, values.subspan(level * perMap, perMap));
        }
    }));
}

}  // namespace fluxscope
