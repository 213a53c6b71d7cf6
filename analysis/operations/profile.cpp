// A variable down through the water at one place.
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/operation/step_means.h"
#include "data/field/layers.h"
#include "data/field/sampler.h"

namespace fluxscope {
namespace {

Plan planProfile(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr field = chosenLevels(*source, arguments);
    const FieldInfo& info = field->info();
    const NativeLevels layers = layersOf(field);
    const std::vector<Stencil> cell = {{{cellHolding(info, arguments.place("at").at)}, {1}}};
    const std::array samplers = {Sampler(layers.values, cell, Sampler::Needs::Any),
                                 Sampler(layers.depthsM, cell, Sampler::Needs::Any)};
    const auto ofStep = [samplers](int step) {
        Numbers numbers;
        for (const Sampler& sampler : samplers) {
            for (const std::vector<float>& level : sampler.readLevels(step)) addWeighted(level, numbers);
        }
        return numbers;
    };
    const auto finish = [field, &info](const std::vector<Numbers>& means) {
        Result result = {
            .table = {{"time", "depth", "value", "units"}},
            .notes = info.assumptions,
            .plot = {Plot::Kind::Lines, "depth", {"value"}, "", "", titleText(info), info.units}};
        const Numbers& sums = means[0];
        const auto mean = [&](size_t k) {
            return asDecimal(static_cast<float>(sums[2 * k + 1] / sums[2 * k]));
        };
        const size_t levels = sums.size() / 4;
        for (size_t level = 0; level < levels; ++level) {
            if (sums[2 * level] > 0)
                result.table.rows.push_back({spanText(info), mean(levels + level), mean(level), info.units});
        }
        if (result.table.rows.empty())
            result.notes.emplace_back("Every value here is missing: this may be land.");
        return result;
    };
    return planStepMeans(groupsBy("all", info).groups, ofStep, finish,
                         samplers[0].bytesPerStep() * info.stepCount());
}

const Registration registration({
    .name = "profile",
    .summary = "A variable at each of its own levels, in the cell that holds a place",
    .parameters = {variableParameter(),
                   {.name = "at",
                    .type = Parameter::Type::Place,
                    .help = "The place, in degrees east and north",
                    .required = true},
                   meanTimeParameter()},
    .plan = planProfile,
});

}  // namespace
}  // namespace fluxscope
