#include "data/units/carbon_flux.h"

#include <algorithm>

#include "data/core/text.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

constexpr std::string_view moleFlux = "mol m-2 s-1";
constexpr std::string_view massFlux = "g m-2 s-1";

bool isFluxUnit(std::string_view units) {
    return conversionFactor(units, moleFlux) || conversionFactor(units, massFlux);
}

Substance statedSubstance(std::string_view units) {
    const auto parsed = parseUnits(units);
    return parsed ? parsed->substance : Substance::Unstated;
}

// The units outrank the standard name, since they are what the user overrides.
Substance substanceOf(const FieldInfo& field) {
    const Substance stated = statedSubstance(field.units);
    if (stated != Substance::Unstated) return stated;
    const std::string& name = field.standardName;
    const size_t as = name.find("expressed_as_");
    const std::string counted = as == std::string::npos ? name : name.substr(as);
    if (contains(counted, "carbon_dioxide")) return Substance::CarbonDioxide;
    const std::vector<std::string> words = split(counted, "_");
    const bool carbon = std::ranges::count(words, "carbon") > 0 && !contains(counted, "carbon_monoxide");
    return carbon ? Substance::Carbon : Substance::Unstated;
}

bool namesAnotherSubstance(const FieldInfo& field) {
    return contains(field.standardName, "_of_") && substanceOf(field) == Substance::Unstated &&
           !contains(lowerCase(field.standardName), "co2");
}

// Grams of carbon per square metre and second, or what stands in the way of knowing them.
struct Reading {
    double grams = 0;
    std::string fault;
    std::vector<std::string> choices;
};

Reading readUnits(const FieldInfo& field) {
    std::vector<std::string> choices;
    std::ranges::copy_if(field.unitHints, std::back_inserter(choices), isFluxUnit);
    choices.insert(choices.end(), {"mol m-2 yr-1", "mmol m-2 d-1", "mol m-2 s-1", "g C m-2 month-1",
                                   "g C m-2 yr-1", "kg C m-2 s-1"});
    if (field.units.empty()) return {0, "has no units", choices};
    if (!isFluxUnit(field.units)) {
        return {0, "is in '" + field.units + "', which is not an amount per area and time", choices};
    }
    if (namesAnotherSubstance(field)) {
        return {0, "is a " + field.standardName + ", which is not carbon", choices};
    }
    if (const auto moles = conversionFactor(field.units, moleFlux)) return {*moles * carbonGramsPerMole};

    const double grams = *conversionFactor(field.units, massFlux);
    const Substance substance = substanceOf(field);
    if (substance == Substance::Carbon) return {grams};
    if (substance == Substance::CarbonDioxide) return {grams * carbonGramsPerMole / co2GramsPerMole};

    const size_t afterMass = std::min(field.units.find_first_of(" /.", field.units.find('g')),  //
                                      field.units.size());
    const auto of = [&](const char* name) { return std::string(field.units).insert(afterMass, name); };
    return {
        0, "is in '" + field.units + "', which may be a mass of carbon or of CO2", {of(" C"), of(" CO2")}};
}

}  // namespace

bool looksLikeCarbonFlux(const FieldInfo& field) {
    if (namesAnotherSubstance(field)) return false;
    const std::string name = lowerCase(field.name + " " + field.longName);
    const bool namedCarbon = contains(name, "co2") || contains(name, "carbon");
    if (field.units.empty() || !parseUnits(field.units)) {
        if (!field.standardName.empty()) return contains(field.standardName, "flux_of_carbon");
        return contains(name, "fgco2") || (namedCarbon && contains(name, "flux"));
    }
    // Rain and evaporation are in kg m-2 s-1 too.
    if (conversionFactor(field.units, massFlux))
        return namedCarbon || substanceOf(field) != Substance::Unstated;
    return conversionFactor(field.units, moleFlux).has_value();
}

bool crossesTheSurface(const FieldInfo& field) {
    const std::string& name = field.standardName;
    return looksLikeCarbonFlux(field) && field.levelCount() == 1 &&
           (name.empty() || (name.starts_with("surface") && contains(name, "carbon")));
}

std::string onlyCarbonFlux(const Source& source) {
    std::vector<std::string> names;
    for (const FieldPtr& field : source.fields) {
        if (looksLikeCarbonFlux(field->info()) && !field->info().isCompanion())
            names.push_back(field->info().name);
    }
    return names.size() == 1 ? names[0] : "";
}

std::string uncertaintyNote(double kErrorPercent, bool hasPco2Error) {
    return "The uncertainty is that of " + numberText(kErrorPercent, 4) + "% in the transfer velocity" +
           (hasPco2Error ? " and of the error in pCO2, each" : " alone,") +
           " the same way everywhere and at all times.";
}

std::vector<Question> openFluxQuestions(const FieldInfo& field) {
    std::vector<Question> questions;
    if (Reading units = readUnits(field); !units.fault.empty()) {
        questions.push_back({field.name, "units", std::move(units.choices)});
    }
    if (field.positive == Positive::Unknown) questions.push_back({field.name, "positive", {"up", "down"}});
    return questions;
}

CarbonFluxScale::CarbonFluxScale(const FieldInfo& field)
    : calendar_(field.time ? field.time->calendar : Calendar::Standard) {
    const Reading units = readUnits(field);
    std::vector<std::string> faults;
    std::vector<std::string> remedies;
    if (!units.fault.empty()) {
        faults.push_back(units.fault);
        remedies.push_back("its units, as in --set \"" + field.name + ".units=" + units.choices[0] + "\"");
    }
    if (field.positive == Positive::Unknown) {
        faults.emplace_back("does not say which way is positive");
        remedies.push_back("its sign with --set " + field.name + ".positive=up (into the air) or down");
    }
    if (!faults.empty()) {
        throw Error(field.name + " " + join(faults, " and "),
                    "if it is a carbon flux, give " + join(remedies, ", and "), openFluxQuestions(field));
    }

    // The conversion took a year for 365.25 days and a month for a twelfth of that.
    const double nominalYear = secondsPerYear(Calendar::Standard);
    const ParsedUnits parsed = *parseUnits(field.units);
    perMonth_ = parsed.monthPower == -1;
    grams_ = field.positive == Positive::Up ? units.grams : -units.grams;
    if (perMonth_) grams_ *= nominalYear / 12;
    if (parsed.yearPower == -1) grams_ *= nominalYear / secondsPerYear(calendar_);
}

double CarbonFluxScale::over(Interval interval) const {
    if (perMonth_) return grams_ * (toMonths(calendar_, interval.end) - toMonths(calendar_, interval.begin));
    return grams_ * (interval.end - interval.begin);
}

double CarbonFluxScale::perYear() const { return grams_ * (perMonth_ ? 12 : secondsPerYear(calendar_)); }

}  // namespace fluxscope
