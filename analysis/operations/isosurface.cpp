// The depth at which a variable has a given value.
#include "analysis/inputs/inputs.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/field/derived.h"
#include "data/field/layers.h"

namespace fluxscope {
namespace {

Plan planIsosurface(const SourcePtr& source, const Arguments& arguments) {
    const FieldPtr field = chosenLevels(*source, arguments);
    const NativeLevels layers = layersOf(field);
    const double wanted = arguments.number("value");
    FieldInfo info = infoLike(field->info(), "isosurface_depth",
                              "depth where " + field->info().name + " is " + arguments.text("value"), "m");
    info.depth.reset();
    const FieldPtr depths = derivedField(info, [=](Box box, std::span<float> found) {
        std::ranges::fill(found, NAN);
        const std::array both = {layers.values, layers.depthsM};
        Stack upper(both, box);
        for (size_t open = 1; open > 0 && ++box.level.first < layers.values->info().levelCount();) {
            if (currentErrand.stop.stop_requested()) throw Cancelled();
            Stack lower(both, box);
            open = 0;
            for (size_t n = 0; n < found.size(); ++n) {
                const double above = upper.each[0][n] - wanted;
                const double below = lower.each[0][n] - wanted;
                if (std::isnan(found[n]) && above * below <= 0)
                    found[n] = std::lerp(upper.each[1][n], lower.each[1][n],
                                         static_cast<float>(above == 0 ? 0 : above / (above - below)));
                open += std::isnan(found[n]) && !std::isnan(below) ? 1 : 0;
            }
            upper = std::move(lower);
        }
    });
    Plan plan = planMaps({depths}, source, arguments,
                         {"This is the shallowest depth with that value, linear between levels. A column "
                          "that never has it has no depth."});
    plan.bytesToRead *= layers.values->info().levelCount();
    return plan;
}

const Registration registration({
    .name = "isosurface",
    .summary = "A map of the depth at which a variable first has a value, such as that of an isotherm",
    .parameters = {variableParameter(),
                   required(numberParameter("value", "The value, in the variable's units", "")),
                   timeParameter(), regionParameter(), mapsOutputParameter()},
    .plan = planIsosurface,
});

}  // namespace
}  // namespace fluxscope
