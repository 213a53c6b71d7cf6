// The sea's pCO2 from its alkalinity and dissolved inorganic carbon. docs/pco2.md gives the method.
#include "analysis/chemistry/seawater.h"
#include "analysis/inputs/inputs.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"

namespace fluxscope {
namespace {

Plan planPco2(const SourcePtr& source, const Arguments& arguments) {
    Inputs inputs(*source, arguments, {"dic", "alkalinity", "sst", "salinity"});
    const FieldPtr temperature = inputs.get("sst", quantities::temperature);
    const FieldPtr salinity = inputs.get("salinity", quantities::salinity);
    const std::vector<FieldPtr> fields = {inputs.perMass("alkalinity", temperature, salinity),
                                          inputs.perMass("dic", temperature, salinity), temperature,
                                          salinity};
    const FieldInfo pco2 = inputs.describe("pco2", "pCO2 of the sea", "uatm",
                                           "surface_partial_pressure_of_carbon_dioxide_in_sea_water");
    const std::vector<FieldInfo> infos = {
        pco2, inputs.describe("fco2", "fCO2 of the sea", "uatm", "fugacity_of_carbon_dioxide_in_sea_water"),
        inputs.describe("ph", "pH on the total scale", "1", "sea_water_ph_reported_on_total_scale"),
        flagsLike(pco2, "outside_fit", "outside 2 to 35 °C or salinity 19 to 43", {"within", "outside"})};
    const double borate = arguments.text("borate") == "Lee" ? leeBorate : uppstromBorate;
    const auto compute = [borate](const float* const* in, float* const* out, size_t count) {
        carbonateAt({in[0], in[1], in[2], in[3], borate, out[0], out[1], out[2]}, count);
        for (size_t n = 0; n < count; ++n)
            out[3][n] = std::isnan(out[0][n]) ? NAN : isWithinCarbonateFit(in[2][n], in[3][n]) ? 0 : 1;
    };
    return planMaps(computedFields(fields, infos, compute), source, arguments, inputs.notes());
}

const Registration registration({
    .name = "pco2",
    .summary = "The sea's pCO2, fCO2 and pH, from its alkalinity and dissolved inorganic carbon",
    .parameters =
        {required(inputParameter("alkalinity", "The total alkalinity", quantities::perMass)),
         required(inputParameter("dic", "The dissolved inorganic carbon, whose grid and steps the maps get",
                                 quantities::perMass)),
         required(inputParameter("sst", "The sea's temperature", quantities::temperature)),
         required(inputParameter("salinity", "Its practical salinity", quantities::salinity)),
         choiceParameter("borate", "The ratio of boron to salinity", {"Uppstrom", "Lee"}), extendParameter(),
         timeParameter(), regionParameter(), mapsOutputParameter()},
    .plan = planPco2,
});

}  // namespace
}  // namespace fluxscope
