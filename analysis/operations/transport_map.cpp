// The carbon that the currents carry, summed over the depth. docs/water.md gives the method.
#include "analysis/inputs/inputs.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/water/ocean.h"
#include "data/align/time_means.h"
#include "data/field/derived.h"
#include "data/field/layers.h"
#include "data/field/recent_boxes.h"
#include "data/units/carbon_flux.h"

namespace fluxscope {
namespace {

// The means of fields that are computed together, which must then be read together.
std::vector<FieldPtr> meansOverAll(const std::vector<FieldPtr>& fields) {
    const FieldInfo& own = fields[0]->info();
    const StepRange all = {0, own.stepCount()};
    FieldInfo stacked = own;
    stacked.depth = nominalLevels(fields.size());
    const FieldPtr mean =
        meanOver(derivedField(stacked,
                              [=](const Box& box, std::span<float> values) {
                                  const Box map = {box.step, {}, box.j, box.i};
                                  for (size_t k = 0; k < fields.size(); ++k)
                                      fields[k]->read(map, values.subspan(k * map.size(), map.size()));
                              }),
                 all);
    std::vector<FieldInfo> infos;
    infos.reserve(fields.size());
    for (const FieldPtr& field : fields) infos.push_back(meanOver(field, all)->info());
    std::vector<FieldPtr> means = jointFields(infos, [mean](const Box& box, std::span<float> values) {
        mean->read({box.step, {0, mean->info().levelCount()}, box.j, box.i}, values);
    });
    std::ranges::transform(means, means.begin(), byWholeMaps);
    return means;
}

Plan planTransportMap(const SourcePtr& source, const Arguments& arguments) {
    const Ocean ocean(*source, arguments);
    if (!ocean.carbon) throw Error("no concentration of carbon was recognised", "name one with --var");
    const FieldPtr east = storedLevels(ocean.east);
    FieldInfo like = east->info();
    like.depth.reset();
    like.block.steps = 1;
    const std::string units = "g C m-1 s-1";
    std::vector<FieldPtr> parts =
        columnSums(ocean.edgesM, ocean.span,
                   {Aligner(east->info(), 0).fit(ocean.carbon), east, storedLevels(ocean.north)},
                   {infoLike(like, "transport_east", "eastward carbon transport", units),
                    infoLike(like, "transport_north", "northward carbon transport", units), like},
                   carbonGramsPerMole / 1000);
    parts.pop_back();
    if (arguments.text("by") == "all") parts = meansOverAll(parts);
    const std::vector<FieldInfo> infos = {
        infoLike(parts[0]->info(), "transport", "carbon transport through each metre of width", units),
        parts[0]->info(), parts[1]->info()};
    const std::vector<FieldPtr> maps =
        computedFields(parts, infos, [](const float* const* in, float* const* out, size_t count) {
            std::transform(in[0], in[0] + count, in[1], out[0],
                           [](float a, float b) { return std::hypot(a, b); });
            for (const size_t k : {0, 1}) std::copy_n(in[k], count, out[k + 1]);
        });
    Plan plan = planMaps(maps, source, arguments, ocean.notes, 3);
    plan.notes.emplace_back("A column is left out if over 5% of its flow has no concentration.");
    plan.bytesToRead = 3 * bytesToRead({&east, 1});
    return plan;
}

const Registration registration({
    .name = "transport-map",
    .summary = "Maps of the carbon that the currents carry, summed over the depth",
    .parameters = withCarbonParameters({choiceParameter("by", "The mean of all steps, or each",
                                                        {"all", "step"}),
                                        regionParameter(), mapsOutputParameter()}),
    .plan = planTransportMap,
});

}  // namespace
}  // namespace fluxscope
