// Splits the sea's pCO2 into what temperature does and all the rest (Takahashi et al. 2002).
#include "analysis/chemistry/seawater.h"
#include "analysis/inputs/inputs.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/statistics/climatology.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

// The mean of the months' means, so that neither gaps nor a part of a year favour a season. Missing unless
// the cell has every month that the series has.
FieldPtr meanYear(const FieldPtr& field) {
    const FieldInfo& info = field->info();
    const FieldPtr months = climatologyOf(field, {0, info.stepCount()}, Period::Month);
    const int count = months->info().stepCount();
    return broadcast(
        remembering(blended(months, {}, {byDuration(months->info(), StepRange{0, count})}, count)), info);
}

// The ranges of the two parts over the mean year, and their ratio.
std::vector<FieldPtr> amplitudes(const std::vector<FieldPtr>& parts) {
    const FieldInfo& like = parts[0]->info();
    const StepRange all = {0, like.stepCount()};
    const std::array months = {climatologyOf(parts[0], all, Period::Month),
                               climatologyOf(parts[1], all, Period::Month)};
    std::vector<FieldInfo> infos = {
        infoLike(like, "thermal_amplitude", "seasonal range of the thermal part", "uatm"),
        infoLike(like, "non_thermal_amplitude", "seasonal range of the non-thermal part", "uatm"),
        infoLike(like, "amplitude_ratio", "thermal over non-thermal range", "1")};
    for (FieldInfo& info : infos) info.time.reset();
    return jointFields(infos, [months](const Box& box, std::span<float> values) {
        const size_t count = box.size();
        for (size_t part = 0; part < 2; ++part) {
            std::vector<float> least(count, NAN), most(count, NAN);
            for (int month = 0; month < months[part]->info().stepCount(); ++month) {
                for (size_t n = 0;
                     const float value : valuesIn(*months[part], {{month, 1}, {}, box.j, box.i})) {
                    least[n] = std::fmin(least[n], value);
                    most[n] = std::fmax(most[n], value);
                    ++n;
                }
            }
            std::ranges::transform(most, least, &values[part * count], std::minus());
        }
        for (size_t n = 0; n < count; ++n)
            values[2 * count + n] = values[count + n] > 0 ? values[n] / values[count + n] : NAN;
    });
}

Plan planThermal(const SourcePtr& source, const Arguments& arguments) {
    Inputs inputs(*source, arguments, {"pco2-sea", "sst"});
    const FieldInfo& like = inputs.like();
    checkDated(like);
    if (toMonths(like.time->calendar, like.time->steps.back().end) -
            toMonths(like.time->calendar, like.time->steps[0].begin) <
        11.9)
        throw Error("the steps cover " + spanText(like) + ", and the means must be of whole years",
                    "give a year or more");
    // Both means are of the steps that have both.
    const std::vector<FieldPtr> both =
        computedFields({inputs.get("pco2-sea", quantities::pco2), inputs.get("sst", quantities::temperature)},
                       {like, like}, keepWhereBoth);
    std::vector<FieldPtr> maps =
        computedFields({both[0], both[1], meanYear(both[0]), meanYear(both[1])},
                       {inputs.describe("thermal", "pCO2 if only the temperature changed", "uatm"),
                        inputs.describe("non_thermal", "pCO2 at the mean temperature", "uatm")},
                       [](const float* const* in, float* const* out, size_t count) {
                           for (size_t n = 0; n < count; ++n) {
                               const double factor = plain::warmingFactor<double>(in[1][n] - in[3][n]);
                               out[0][n] = static_cast<float>(in[2][n] * factor);
                               out[1][n] = static_cast<float>(in[0][n] / factor);
                           }
                       });
    if (arguments.has("amplitudes")) maps = amplitudes(maps);
    std::vector<std::string> notes = inputs.notes();
    notes.emplace_back(
        "A cell needs values in every month of the year. The two parts multiply to pCO2 times its mean.");
    return planMaps(maps, source, arguments, notes, 2);
}

const Registration registration({
    .name = "thermal",
    .summary = "The thermal and the non-thermal part of the sea's pCO2",
    .parameters = {required(inputParameter("pco2-sea", "The sea's pCO2, whose grid and steps the maps get",
                                           quantities::pco2)),
                   required(inputParameter("sst", "The sea's temperature", quantities::temperature)),
                   {.name = "amplitudes",
                    .type = Parameter::Type::Flag,
                    .help = "Give the range of each part over the mean year, and their ratio"},
                   extendParameter(),
                   timeParameter(),
                   regionParameter(),
                   mapsOutputParameter()},
    .plan = planThermal,
});

}  // namespace
}  // namespace fluxscope
