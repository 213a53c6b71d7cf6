// The mean year.
#include "analysis/statistics/climatology.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/core/text.h"
#include "data/field/derived.h"

namespace fluxscope {
namespace {

FieldPtr meanYear(const Source& source, const Arguments& arguments) {
    const FieldPtr field = chosenSeries(source, arguments);
    const FieldPtr means =
        climatologyOf(field, {0, field->info().stepCount()}, periodNamed(arguments.text("by")),
                      static_cast<int>(arguments.number("least")));
    FieldInfo info = means->info();
    info.assumptions.push_back("It is the mean of each " + arguments.text("by") + " of " +
                               spanText(field->info()) + ", dated in the first year.");
    return describedAs(means, info);
}

Plan planClimatology(const SourcePtr& source, const Arguments& arguments) {
    std::vector<FieldPtr> maps =
        companionsOf(*source, arguments, std::bind_front(meanYear, std::cref(*source)));
    maps.insert(maps.begin(), meanYear(*source, arguments));
    Plan plan = planMaps(maps, source, arguments, maps[0]->info().assumptions);
    plan.bytesToRead = bytesToRead(std::array{chosenSeries(*source, arguments)});
    return plan;
}

const Registration registration({
    .name = "climatology",
    .summary = "The mean of each month or season over the years",
    .parameters = {variableParameter(),
                   choiceParameter("by", "Twelve months, or DJF, MAM, JJA and SON", {"month", "season"}),
                   leastCountParameter(), timeParameter(), allDepthsParameter(), regionParameter(),
                   mapsOutputParameter()},
    .plan = planClimatology,
});

}  // namespace
}  // namespace fluxscope
