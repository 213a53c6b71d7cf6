// Each step less the climatology of its month.
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "analysis/statistics/climatology.h"
#include "data/core/text.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

Plan planAnomaly(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr field = chosenSeries(*source, arguments);
    const FieldPtr base = arguments.has("base")
                              ? chosenSeries(*source, arguments.with({{"time", arguments.text("base")}}))
                              : field;
    const FieldPtr anomaly = anomalyOf(field, base, static_cast<int>(arguments.number("least")));
    FieldInfo info = anomaly->info();
    info.assumptions = field->info().assumptions;
    info.assumptions.push_back("The mean seasonal cycle of " + spanText(base->info()) + " is taken off.");
    return planMaps({describedAs(anomaly, info)}, source, arguments, info.assumptions);
}

const Registration registration({
    .name = "anomaly",
    .summary = "Each step less the mean of its month over the years",
    .parameters = {variableParameter(),
                   {.name = "base",
                    .type = Parameter::Type::Time,
                    .help = "The years of those means, such as 1991/2020. Default: those of --time"},
                   leastCountParameter(),
                   timeParameter(),
                   allDepthsParameter(),
                   regionParameter(),
                   mapsOutputParameter()},
    .plan = planAnomaly,
});

}  // namespace
}  // namespace fluxscope
