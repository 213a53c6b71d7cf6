// The series of a variable at one place.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

using nlohmann::json;

struct Probe {
    FieldPtr field;
    StepRange steps;
    std::vector<IndexRange> runs;
    int i = 0;
    int j = 0;
    LevelBlend depth;
    bool depthGiven = false;

    int partCount() const { return std::min<size_t>(runs.size(), partsFor(0, 8 * runs.size())); }

    json run(int part, const Progress& progress) const {
        const auto own = shareOf(runs, part, partCount());
        json series = json::array();
        for (size_t k = 0; k < own.size(); ++k) {
            progress.advanceTo(static_cast<double>(k) / own.size());
            std::vector<float> values(own[k].count);
            readAtDepth(*field, {own[k], {}, {j, 1}, {i, 1}}, depth, values);
            for (const float value : values)
                series.push_back(std::isnan(value) ? json() : json(asDecimal(value)));
        }
        return series;
    }

    Result merge(std::span<const json> parts) const {
        const FieldInfo& info = field->info();
        Result result{.table = {{"time", "value", "units"}},
                      .notes = notesOn(info, depthGiven),
                      .plot = {.kind = Plot::Kind::Lines,
                               .x = "time",
                               .y = {"value"},
                               .title = titleText(info),
                               .units = info.units}};
        bool any = false;
        int step = steps.first;
        for (const json& part : parts) {
            for (const json& value : part) {
                any |= value.is_number();
                result.table.rows.push_back(
                    {stepTime(info, step++), value.is_number() ? value.get<double>() : NAN, info.units});
            }
        }
        if (!any)
            result.notes.emplace_back(
                "Every value here is missing: this may be land, or below the sea floor.");
        return result;
    }
};

Plan planProbe(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr field = source->reported(arguments.text("var"));
    const FieldInfo& info = field->info();
    const Place place = placeWithDepth(arguments, "at");
    const size_t cell = cellHolding(info, place.at);
    const StepRange steps = chooseSteps(info, arguments);
    const auto probe = std::make_shared<const Probe>(Probe{
        .field = field,
        .steps = steps,
        .runs = alignedRuns({steps.first, steps.count}, info.block.steps * std::max(8 / info.block.steps, 1)),
        .i = static_cast<int>(cell % info.grid->nx()),
        .j = static_cast<int>(cell / info.grid->nx()),
        .depth = chooseLevel(info, place.depthM),
        .depthGiven = place.depthM.has_value(),
    });
    return {probe->partCount(), std::bind_front(&Probe::run, probe), std::bind_front(&Probe::merge, probe),
            bytesToRead(info, {{steps.first, steps.count}, {}, {probe->j, 1}, {probe->i, 1}})};
}

const Registration registration({
    .name = "probe",
    .summary = "The values of a variable at one place: the nearest cell, linear in depth",
    .parameters = {variableParameter(),
                   {.name = "at",
                    .type = Parameter::Type::Place,
                    .help = "The place, in degrees east, degrees north and metres down",
                    .required = true},
                   timeParameter(),
                   depthParameter()},
    .plan = planProbe,
});

}  // namespace
}  // namespace fluxscope
