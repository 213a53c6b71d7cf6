// The pCO2 of a river-fed sea, term by term. docs/pco2.md gives the method.
#include "analysis/chemistry/mesaa_fit.h"
#include "analysis/inputs/inputs.h"
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/time/periods.h"

namespace fluxscope {
namespace {

void need(const Arguments& arguments, std::vector<std::string> names) {
    std::erase_if(names, [&](const std::string& name) { return arguments.has(name); });
    if (!names.empty())
        throw Error("the model has no numbers of its own, and lacks --" + join(names, ", --"),
                    "give them, or a table to --fit");
}

FieldPtr salinityOf(Inputs& inputs, const Arguments& arguments) {
    if (arguments.has("salinity") == arguments.has("cdom"))
        throw Error("one of --salinity and --cdom is needed", "give just one");
    if (arguments.has("salinity")) return inputs.get("salinity", quantities::salinity);
    need(arguments, {"s0", "s1"});
    const SalinityLaw law = {arguments.text("cdom-law") == "exponential", arguments.number("s0"),
                             arguments.number("s1")};
    return computedFields({inputs.get("cdom", quantities::absorption)}, {inputs.like()},
                          [law](const float* const* in, float* const* out, size_t count) {
                              for (size_t n = 0; n < count; ++n)
                                  out[0][n] = static_cast<float>(std::max(law.at(in[0][n]), 0.0));
                          })[0];
}

// The same at every cell of a step.
FieldPtr byStep(const FieldInfo& like, const std::function<double(double seconds)>& valueAt) {
    if (!like.time || !like.time->hasEpoch) return constantField(like, 0);
    return derivedField(like, [time = *like.time, valueAt](const Box& box, std::span<float> values) {
        const size_t perStep = values.size() / box.step.count;
        for (size_t k = 0; k < box.step.count; ++k)
            std::fill_n(&values[k * perStep], perStep, valueAt(time.steps[box.step.first + k].instant));
    });
}

double yearsSpanned(const FieldInfo& field) {
    return field.time ? (field.time->steps.back().instant - field.time->steps[0].instant) /
                            secondsPerYear(field.time->calendar)
                      : 0;
}

// With a fixed ocean, the rise of the air's CO2 would fake a growing sink.
FieldPtr riseOf(Inputs& inputs, const Arguments& arguments) {
    const FieldInfo& like = inputs.like();
    if (!arguments.has("growth") && !arguments.has("reference-year")) {
        if (yearsSpanned(like) <= 1 ||
            (!parseNumber(arguments.text("ocean-dic")) &&
             yearsSpanned(inputs.stored("ocean-dic", quantities::perMass)->info()) > 0.95))
            return constantField(like, 0);
        throw Error("the steps span several years, over which the ocean's pCO2 has risen",
                    "give --growth and --reference-year, or --ocean-dic by year");
    }
    need(arguments, {"growth", "reference-year"});
    checkDated(like);
    return byStep(like, [calendar = like.time->calendar, growth = arguments.number("growth"),
                         year = arguments.number("reference-year") + 0.5](double seconds) {
        return growth * (decimalYear(calendar, seconds) - year);
    });
}

std::vector<FieldInfo> termsOf(const Inputs& inputs, const std::vector<std::string>& notes) {
    FieldInfo pco2 = inputs.describe("pco2", "pCO2 by a MeSAA-type model", "uatm",
                                     "surface_partial_pressure_of_carbon_dioxide_in_sea_water");
    pco2.assumptions = notes;
    return {
        pco2,
        infoLike(pco2, "base", "pCO2 of ocean water at the reference temperature", "uatm"),
        infoLike(pco2, "thermal", "difference made by temperature", "uatm"),
        infoLike(pco2, "mixing", "difference made by mixing with the river", "uatm"),
        infoLike(pco2, "vertical", "difference made by mixing with deep water", "uatm"),
        infoLike(pco2, "biology", "difference made by biology", "uatm"),
        infoLike(pco2, "salinity", "salinity", "1e-3"),
        flagsLike(
            pco2, "flag",
            "sum of 1 (river share limited), 2 (outside the carbonate fit) and 4 (outside the fitted months)",
            {"none", "share", "fit", "share_fit", "month", "share_month", "fit_month", "share_fit_month"})};
}

Plan planMesaa(const SourcePtr& source, const Arguments& given) {
    const MesaaFit fit = given.has("fit") ? fitMesaa(given) : MesaaFit();
    const Arguments arguments = given.with(fit.options);
    need(arguments, {"river-alkalinity", "river-dic", "ocean-alkalinity", "ocean-dic", "biology"});
    Inputs inputs(*source, arguments, {"chl", "cdom", "salinity", "sst"});
    const FieldPtr temperature = inputs.get("sst", quantities::temperature);
    const Calendar calendar = inputs.like().time ? inputs.like().time->calendar : Calendar::Standard;
    const auto monthFlag = [=](double seconds) {
        return fit.months.empty() || fit.months.contains(monthOf(calendar, seconds)) ? 0 : 4;
    };
    std::vector<FieldPtr> fields = {temperature, salinityOf(inputs, arguments),
                                    inputs.get("chl", quantities::chlorophyll), riseOf(inputs, arguments),
                                    byStep(inputs.like(), monthFlag)};
    const auto addEndMember = [&](const std::string& end) {
        const FieldPtr salinity = inputs.get(end + "-salinity", quantities::salinity);
        fields.insert(fields.end(), {salinity, inputs.perMass(end + "-alkalinity", temperature, salinity),
                                     inputs.perMass(end + "-dic", temperature, salinity)});
    };
    addEndMember("river");
    addEndMember("ocean");
    if (arguments.text("river-salinity") == arguments.text("ocean-salinity") ||
        parseNumber(arguments.text("river-salinity")).value_or(0) >
            parseNumber(arguments.text("ocean-salinity")).value_or(INFINITY))
        throw Error("the river is not fresher than the ocean", "give the river a lower salinity");
    const bool isDeep =
        std::ranges::any_of(std::array{"deep-fraction", "deep-salinity", "deep-alkalinity", "deep-dic"},
                            [&](const char* name) { return arguments.has(name); });
    if (isDeep) {
        need(arguments, {"deep-fraction", "deep-salinity", "deep-alkalinity", "deep-dic"});
        fields.push_back(inputs.get("deep-fraction", quantities::fraction));
        addEndMember("deep");
    }
    const MesaaConstants constants = {arguments.number("reference-temperature"), arguments.number("biology"),
                                      arguments.number("chl0")};
    const auto compute = [=](const float* const* in, float* const* out, size_t count) {
        const auto member = [&](size_t first) { return EndMember{in[first], in[first + 1], in[first + 2]}; };
        mesaaAt({in[0], in[1], in[2], in[3], member(5), member(8), isDeep ? in[11] : nullptr,
                 isDeep ? member(12) : EndMember()},
                constants, out, count);
        for (size_t n = 0; n < count; ++n) out[MesaaFlag][n] += in[4][n];
    };
    std::vector<std::string> notes = {
        "This is a MeSAA-type model with the numbers that were given or fitted, not the published "
        "algorithm."};
    notes.insert(notes.end(), fit.notes.begin(), fit.notes.end());
    notes.insert(notes.end(), inputs.notes().begin(), inputs.notes().end());
    return planMaps(computedFields(fields, termsOf(inputs, notes), compute), source, arguments, notes,
                    MesaaSalinity);
}

const Registration registration({
    .name = "mesaa",
    .summary =
        "The pCO2 of a river-fed sea by a MeSAA-type model: temperature, mixing and biology, each as a map",
    .parameters =
        {required(inputParameter("sst", "The sea's temperature", quantities::temperature)),
         required(inputParameter("chl", "Its chlorophyll a, whose grid and steps the maps get",
                                 quantities::chlorophyll)),
         inputParameter("salinity", "Its practical salinity", quantities::salinity),
         inputParameter("cdom", "Or the absorption by CDOM, a, to derive that from", quantities::absorption),
         choiceParameter("cdom-law", "Salinity is s0 - s1 a, or s0 exp(-s1 a)", {"linear", "exponential"}),
         numberParameter("s0", "The salinity at no absorption", ""),
         numberParameter("s1", "Its fall with absorption", "m"),
         required(inputParameter("river-salinity", "The salinity of the river's end-member",
                                 quantities::salinity)),
         inputParameter("river-alkalinity", "Its alkalinity", quantities::perMass),
         inputParameter("river-dic", "Its dissolved inorganic carbon", quantities::perMass),
         required(inputParameter("ocean-salinity", "The salinity of the ocean's end-member",
                                 quantities::salinity)),
         inputParameter("ocean-alkalinity", "Its alkalinity", quantities::perMass),
         inputParameter("ocean-dic", "Its dissolved inorganic carbon", quantities::perMass),
         required(numberParameter("reference-temperature", "Where the thermal term is zero", "degC", "", -2,
                                  40)),
         numberParameter("biology", "The fall in pCO2 for ten times the chlorophyll", "uatm", "", 0),
         required(numberParameter("chl0", "The chlorophyll below which biology does nothing", "mg m-3", "",
                                  1e-4)),
         inputParameter("deep-fraction", "The share of deep water that is mixed in. Default: none",
                        quantities::fraction),
         inputParameter("deep-salinity", "Its salinity", quantities::salinity),
         inputParameter("deep-alkalinity", "Its alkalinity", quantities::perMass),
         inputParameter("deep-dic", "Its dissolved inorganic carbon", quantities::perMass),
         numberParameter("reference-year", "The year of the ocean's end-member", ""),
         numberParameter("growth", "The rise of the ocean's pCO2. Needed for a run of several years",
                         "uatm/yr"),
         {.name = "fit",
          .type = Parameter::Type::Table,
          .help = "Observations to fit what is not given to, with the columns sst, salinity, chl and pco2, "
                  "and perhaps cdom, alkalinity, dic and time"},
         extendParameter(),
         timeParameter(),
         regionParameter(),
         mapsOutputParameter()},
    .plan = planMesaa,
});

}  // namespace
}  // namespace fluxscope
