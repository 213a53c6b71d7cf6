// The carbon that the water of a region holds. docs/water.md gives the method.
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/sums/area_sums.h"
#include "analysis/water/carbon.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/field/layers.h"
#include "data/units/carbon_flux.h"

namespace fluxscope {
namespace {

Plan planInventory(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr whole = carbonConcentration(*source, arguments, nullptr);
    if (!whole)
        throw Error("no concentration of carbon with a depth axis was recognised", "name one with --var");
    const FieldPtr carbon = chosenSteps(whole, arguments);
    FieldInfo like = carbon->info();
    const DepthSpan span(arguments);
    const FieldPtr edgesM = edgesOf(*source, carbon);
    span.addNotes(*edgesM, like.assumptions);
    like.depth.reset();
    like.block.steps = 1;
    const std::vector<FieldPtr> maps =
        columnSums(edgesM, span, {storedLevels(carbon)},
                   {infoLike(like, "inventory", "carbon in the water column", "g C m-2"),
                    infoLike(like, "thickness", "thickness of the water with data", "m")},
                   carbonGramsPerMole / 1000);
    const CoversPtr covers = Covers::of(like, arguments);
    const auto finish = [=](const AreaSums& sums) {
        Result result = {
            .table = covers->table(
                {"time", "carbon_TgC", "volume_km3", "mean_mmol_per_m3", "area_km2", "coverage"}),
            .notes = like.assumptions,
            .plot = {Plot::Kind::Lines, "time", {"carbon_TgC"}, "region", "", "Inventory", "Tg C"},
            .maps = maps,
            .outlines = covers->outlines()};
        for (size_t region = 0; region < covers->count(); ++region) {
            // Layers that move change the volume with no gap.
            const auto extent = [&](int step) {
                return carbon->nativeLevels() ? sums.at(step, region).areaM2
                                              : sums.at(step, region, 1).positive;
            };
            double fullest = 0;
            for (int step = 0; step < like.stepCount(); ++step) fullest = std::max(fullest, extent(step));
            for (int step = 0; step < like.stepCount(); ++step) {
                const double coverage = extent(step) / fullest;
                if (coverage < 0.95 && coverage > 0 && !arguments.has("gaps"))
                    throw Error(like.name + " has gaps: at " + stepTime(like, step) + " it has " +
                                    numberText(100 * coverage, 3) + "% of the water of its fullest step",
                                "choose --gaps observed to sum what there is or --gaps scale to fill the "
                                "gaps with its mean, or run `fluxscope fill` first");
                const double scale = arguments.text("gaps") == "scale" ? 1 / coverage : 1;
                const double areaM2 = sums.at(step, region).areaM2;
                const double grams = meanOf(sums.at(step, region)) * areaM2;
                const double volumeM3 = sums.at(step, region, 1).positive;
                covers->addRow(
                    result.table, region,
                    {stepTime(like, step), scale * grams / gramsPerTeragram, scale * volumeM3 / 1e9,
                     1000 * grams / carbonGramsPerMole / volumeM3, areaM2 / 1e6, coverage});
            }
        }
        return delivered(std::move(result), *source, arguments, {});
    };
    Plan plan = arguments.has("output") ? planMaps(maps, source, arguments, like.assumptions)
                                        : planAreaSums({maps, {0, like.stepCount()}, {}, covers}, finish);
    plan.bytesToRead *= storedLevels(carbon)->info().levelCount() / 2.0;
    return plan;
}

const Registration registration({
    .name = "inventory",
    .summary = "The carbon in the water of a region, in Tg C, and a map of it by column",
    .parameters = withCarbonParameters({regionParameter(), gapsParameter(), mapsOutputParameter()}),
    .plan = planInventory,
});

}  // namespace
}  // namespace fluxscope
