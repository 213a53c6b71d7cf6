#include "analysis/inputs/quantity.h"

#include <regex>

#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/table/text_table.h"
#include "data/units/carbon_flux.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

// The median of those that are neither zero nor missing, if it does not fit. Zeros fit any units.
template <class Value>
std::optional<double> misfitOf(const Quantity& quantity, std::vector<Value> values, Conversion conversion) {
    std::erase_if(values, [](Value value) { return std::isnan(value) || value == 0; });
    if (values.empty()) return {};
    std::ranges::nth_element(values, values.begin() + values.size() / 2);
    const double median = values[values.size() / 2];
    return quantity.usual.holds(median * conversion.factor + conversion.offset) ? std::nullopt
                                                                                : std::optional(median);
}

}  // namespace

std::optional<Conversion> conversionTo(const Quantity& quantity, const std::string& units) {
    const std::string word = join(split(lowerCase(units), " _."), "");
    if (quantity.kind == Quantity::Kind::Temperature) {
        static const std::regex celsius("(°|º|deg|degrees?)?(c|celsius|centigrade)");
        static const std::regex kelvin("(°|deg|degrees?)?(k|kelvins?)");
        if (word.size() > 30) return {};
        if (std::regex_match(word, celsius)) return Conversion();
        return std::regex_match(word, kelvin) ? std::optional(Conversion{1, -273.15}) : std::nullopt;
    }
    // However it is labelled, a salinity is about 35, and its size is checked.
    if (quantity.kind == Quantity::Kind::Salinity) {
        if (isOneOf(word, {"", "1", "psu", "pss", "pss78", "pss-78", "ppt", "‰", "none", "unitless",
                           "dimensionless"}) ||
            contains(word, "salinity"))
            return Conversion();
    }
    if (quantity.units() == "1" && isOneOf(word, {"fraction", "(0-1)", "0-1", "unitless", "dimensionless"}))
        return Conversion();
    if (units.size() > 200) return {};
    static const std::regex equivalents(R"(eq(?=[ /]))");
    static const std::regex millibars(R"(^mb$)");
    static const std::regex massRatio(R"(g\b.*g)");
    if (quantity.units() == "ppm" && std::regex_search(units, massRatio)) return {};
    auto factor =
        conversionFactor(std::regex_replace(std::regex_replace(units, equivalents, "mol"), millibars, "mbar"),
                         quantity.units());
    // A mass is of carbon only if that is known: alkalinity also comes in mg of CaCO3.
    const auto parsed = parseUnits(units);
    const bool isCarbon =
        parsed && (parsed->substance == Substance::Carbon || (quantity.kind == Quantity::Kind::Carbon &&
                                                              parsed->substance != Substance::CarbonDioxide));
    if (!factor && isCarbon && contains(quantity.units(), "mol")) {
        const std::string byMass = std::regex_replace(quantity.units(), std::regex("mol"), "g");
        if (const auto grams = conversionFactor(units, byMass)) factor = *grams / carbonGramsPerMole;
    }
    return factor ? std::optional(Conversion{*factor}) : std::nullopt;
}

bool hasTrueZero(const FieldInfo& field) {
    const auto celsius = conversionTo(quantities::temperature, field.units);
    return !celsius || celsius->offset != 0;
}

FieldPtr inUnitsOf(const Quantity& quantity, const FieldPtr& field) {
    const FieldInfo& own = field->info();
    std::vector<std::string> choices = {quantity.units()};
    if (quantity.spellings[1]) choices.emplace_back(quantity.spellings[1]);
    for (const std::string& hint : own.unitHints) {
        if (conversionTo(quantity, hint) && std::ranges::count(choices, hint) == 0)
            choices.insert(choices.begin(), hint);
    }
    if (choices.size() > 1 && choices[0] == own.units) std::swap(choices[0], choices[1]);
    const auto fault = [name = own.name, choices](const std::string& cause) {
        return Error(name + cause,
                     "give its true units, as in --set \"" + name + ".units=" + choices[0] + "\"",
                     {{name, "units", choices}});
    };
    const std::optional<Conversion> conversion = conversionTo(quantity, own.units);
    if (!conversion)
        throw fault(own.units.empty() ? " has no units"
                                      : " is in '" + own.units + "', which is not " + quantity.name);
    int stride = 1;
    while (mapBox(own, 0, 0, stride).size() > 100'000) stride *= 2;
    if (const auto median = misfitOf(quantity, valuesIn(*field, mapBox(own, 0, 0, stride)), *conversion))
        throw fault(" is about " + numberText(*median, 4) + ", which is unlikely for " + quantity.name +
                    " in '" + own.units + "'");

    FieldInfo info = own;
    info.units = quantity.units();
    return cellwiseField(info, [=, to = *conversion](const Box& box, std::span<float> values) {
        field->read(box, values);
        const auto within = [](Quantity::Span span) {
            return
                [least = static_cast<float>(span.least), most = static_cast<float>(span.most)](float value) {
                    return static_cast<int>(value >= least) & static_cast<int>(value <= most);
                };
        };
        const auto isPossible = within(quantity.possible), isTelling = within(quantity.telling);
        int tells = 0;
        for (float& value : values) {
            const auto converted = static_cast<float>(value * to.factor + to.offset);
            tells |= isTelling(converted);
            value = isPossible(converted) != 0 ? converted : NAN;
        }
        if (tells == 0) return;
        if (quantity.telling.most < 0)
            throw Error(field->info().name + " has negative values, so it is not " + quantity.name,
                        "give the size of the vector, not a component");
        throw fault(" has values that are too large for " + std::string(quantity.name) + " in '" +
                    field->info().units + "'");
    });
}

std::vector<double> columnIn(const Quantity& quantity, const TextTable& table,
                             const std::vector<std::string>& names) {
    const std::string units = table.units(names).empty() ? quantity.units() : table.units(names);
    const std::string column = names[0] + " in " + table.path();
    const std::string remedy =
        "give its units in its heading, as in " + names[0] + " (" + quantity.units() + ")";
    const std::optional<Conversion> conversion = conversionTo(quantity, units);
    if (!conversion) throw Error(column + " is in '" + units + "', which is not " + quantity.name, remedy);
    std::vector<double> values = table.numbers(names);
    if (const auto median = misfitOf(quantity, values, *conversion))
        throw Error(column + " is about " + numberText(*median, 4) + ", which is unlikely in '" + units + "'",
                    remedy);
    for (size_t row = 0; double& value : values) {
        value = value * conversion->factor + conversion->offset;
        if (!std::isnan(value) && !quantity.possible.holds(value))
            throw Error(table.placeOf(row) + " has an impossible " + names[0], "mend it, or leave it empty");
        ++row;
    }
    return values;
}

}  // namespace fluxscope
