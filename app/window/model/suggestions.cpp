#include "app/window/model/suggestions.h"

#include "data/core/text.h"
#include "data/library/overview.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

struct Clue {
    std::string option;
    std::vector<std::string> standardNames;  // or parts of them
    std::vector<std::string> names;          // in lower case
};

const std::vector<Clue> clues = {
    {"pco2-sea", {"partial_pressure_of_carbon_dioxide_in_sea_water"}, {"spco2", "pco2", "pco2_sw", "pco2sw"}},
    {"pco2-air", {"partial_pressure_of_carbon_dioxide_in_air"}, {"pco2_air", "apco2"}},
    {"sst",
     {"sea_surface_temperature", "sea_water_temperature", "sea_water_potential_temperature"},
     {"sst", "sst_t", "tos", "temp"}},
    {"salinity", {"salinity"}, {"salinity", "sss", "sos", "salt"}},
    {"wind", {"wind_speed"}, {"wind", "wind_t", "wind_speed", "windspeed"}},
    {"ice", {"sea_ice_area_fraction"}, {"ice", "siconc", "sea_ice_coverage"}},
    {"alkalinity", {"alkalinity"}, {"talk", "ta", "alkalinity"}},
    {"dic", {"dissolved_inorganic_carbon"}, {"dic", "dissic"}},
    {"chl", {"chlorophyll"}, {"chl", "chlor_a"}},
};

// Empty if none fits.
std::string variableFor(const Clue& clue, const Source& source) {
    for (const FieldPtr& field : source.fields) {
        const FieldInfo& info = field->info();
        if (std::ranges::any_of(clue.standardNames,
                                [&](const std::string& part) { return contains(info.standardName, part); }) ||
            std::ranges::count(clue.names, lowerCase(info.name)) > 0)
            return info.name;
    }
    return "";
}

}  // namespace

void suggestArguments(const Operation& operation, const Source& source, const FieldInfo& shown,
                      std::optional<double> depthM, std::map<std::string, std::string>& arguments) {
    const auto suggest = [&](const std::string& name, const std::string& value,
                             std::optional<Parameter::Type> type = {}) {
        const auto found = std::ranges::find(operation.parameters, name, &Parameter::name);
        if (found != operation.parameters.end() && !value.empty() &&
            type.value_or(found->type) == found->type)
            arguments.try_emplace(name, value);
    };
    suggest("var", shown.name, Parameter::Type::Variable);
    if (contains(shown.standardName + lowerCase(shown.longName), "carbon") && shown.depth)
        suggest("var", shown.name);
    for (const Clue& clue : clues) suggest(clue.option, variableFor(clue, source), Parameter::Type::Input);
    if (operation.name == "budget") suggest("by", shown.stepCount() > 120 ? "year" : "step");
    if (depthM && !isOneOf(operation.name, {"section", "zonal"})) suggest("depth", numberText(*depthM, 6));
    if (operation.name != "advect") return;
    const double days =
        shown.time ? (shown.time->steps.back().instant - shown.time->steps.front().instant) / secondsPerDay
                   : 0;
    suggest("days", numberText(days > 0 ? std::min(days, 30.0) : 1, 3));
    if (days < 10) suggest("every", "3");
    if (arguments.contains("region") || arguments.contains("line")) suggest("count", "100");
}

std::map<std::string, std::string> suggestedForLibrary(const std::string& operation, const Source& library,
                                                       const std::string& variable, const FieldInfo* field) {
    if (operation == "sql")
        return {{"query",
                 "SELECT platform, variable, count(*) AS n\nFROM measurements\nGROUP BY ALL\nORDER BY ALL"},
                {"rows", "10000"}};
    if (operation == "join") return {{"table", "counts"}};
    if (operation == "density")
        return {{"cell",
                 numberText(std::pow(10, std::round(std::log10(
                                             library.fields[0]->info().grid->extent().widthDegrees() / 100))),
                            1)}};
    const std::vector<Overview::Observed>& all = library.library->variables;
    if (all.empty() || !isOneOf(operation, {"rollup", "series", "fingerprint", "annual", "matchup"}))
        return {};
    const bool isMatch = operation == "matchup" && field;
    const Overview::Observed& best = *std::ranges::max_element(all, {}, [&](const Overview::Observed& each) {
        const std::string name = lowerCase(each.name);
        const bool isFitting = isMatch ? contains(name, "co2") == contains(lowerCase(field->name), "co2") &&
                                             !contains(name, "air")
                                       : name.starts_with("nee") || name == "fc";
        return std::tuple(each.name == variable, isFitting,
                          isMatch && conversionFactor(each.units, field->units), each.count,
                          -std::ssize(name));
    });
    if (operation == "matchup")
        return {{"with", library.spec.paths[0]}, {"obs", best.name}, {"var", field ? field->name : ""}};
    if (operation == "fingerprint") return {{"var", best.name}, {"platform", best.platform}};
    if (operation == "rollup") return {{"var", best.name}, {"by", "site,month"}};
    return {{"var", best.name}};
}

}  // namespace fluxscope
