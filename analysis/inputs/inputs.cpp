#include "analysis/inputs/inputs.h"

#include "analysis/chemistry/seawater.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/core/remembered.h"
#include "data/core/text.h"
#include "data/source/reference.h"
#include "data/table/table_field.h"
#include "data/table/text_table.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

double reachM(const Arguments& arguments) { return 1000 * arguments.numberIfGiven("extend").value_or(0); }

}  // namespace

Parameter inputParameter(std::string name, std::string help, const Quantity& quantity) {
    return {
        .name = std::move(name),
        .type = Parameter::Type::Input,
        .help = std::move(help),
        .unit = quantity.kind == Quantity::Kind::Salinity || quantity.units() == "1" ? "" : quantity.units()};
}

Parameter extendParameter() {
    return numberParameter("extend", "How far a coarser input is carried on toward the coast", "km", "150", 0,
                           2000);
}

Inputs::Inputs(const Source& source, const Arguments& arguments, FieldInfo like)
    : source_(source), arguments_(arguments), aligner_(std::move(like), reachM(arguments)) {}

Inputs::Inputs(const Source& source, const Arguments& arguments, std::initializer_list<std::string> leading)
    : source_(source), arguments_(arguments), aligner_(lead(leading), reachM(arguments)) {}

FieldInfo Inputs::lead(std::initializer_list<std::string> leading) {
    const auto isMap = [&](const std::string& name) {
        const std::string text = arguments_.text(name);
        return !text.empty() && !parseNumber(text) && !isTextTable(Reference(text).path);
    };
    const auto* found = std::ranges::find_if(leading, isMap);
    const FieldPtr field = found != leading.end()
                               ? stored(*found, {})
                               : mapAt(source_.fields.empty() ? source_.field("") : source_.fields[0], {});
    return chosenSteps(field, arguments_)->info();
}

FieldPtr Inputs::stored(const std::string& name, const Quantity& quantity) {
    const std::string text = arguments_.text(name);
    if (const auto number = parseNumber(text)) {
        if (!quantity.possible.holds(*number) || !(*number == 0 || quantity.usual.holds(*number)))
            throw Error("--" + name + " cannot be " + text,
                        std::string("give ") + quantity.name + " from " + numberText(quantity.usual.least) +
                            " to " + numberText(quantity.usual.most, 3) +
                            (quantity.units().starts_with('1') ? "" : " " + quantity.units()));
        return constantField(infoLike(like(), "--" + name, "", quantity.units()),
                             static_cast<float>(*number));
    }
    return remembered(opened_, name, [&] {
        const Reference reference(text);
        if (!isTextTable(reference.path)) return mapAt(fieldNamedBy(source_, text), {});
        const FieldPtr table = tableField(reference.path, reference.name);
        FieldInfo info = table->info();
        const auto& overrides = source_.spec.overrides;
        if (info.units.empty()) info.units = quantity.units();
        if (overrides.contains(info.name + ".units")) info.units = overrides.at(info.name + ".units");
        if (overrides.contains(info.name + ".repeats"))
            info.attributes["repeats"] = overrides.at(info.name + ".repeats");
        return describedAs(table, info);
    });
}

FieldPtr Inputs::aligned(const std::string& name, const FieldPtr& field) {
    FieldPtr fitted = aligner_.fit(field);
    isRemote_ |= field->info().isRemote;
    const std::vector<std::string>& said = fitted->info().assumptions;
    std::vector<std::string> own;
    for (size_t k = 0; k < said.size(); ++k) {
        const auto tells = [&](const std::string& note) { return contains(note, said[k]); };
        if (k >= field->info().assumptions.size() || std::ranges::none_of(notes_, tells))
            own.push_back(said[k]);
    }
    if (!own.empty()) notes_.push_back("--" + name + ": " + join(own, " "));
    return fitted;
}

FieldPtr Inputs::getOr(const std::string& name, const Quantity& quantity, float absent) {
    return arguments_.has(name) ? get(name, quantity) : constantField(like(), absent);
}

FieldPtr Inputs::fraction(const std::string& name, bool missingIsZero) {
    const FieldPtr own = stored(name, quantities::fraction);
    // OISST's ice says % and means a fraction.
    const std::string key = own->info().name + ".units";
    if (conversionFactor(own->info().units, "1").value_or(1) < 0.1 && !source_.spec.overrides.contains(key) &&
        !source_.spec.overrides.contains("*.units")) {
        float most = 0;
        for (int k = 0; k < 4; ++k) {
            for (const float value : valuesIn(*own, mapBox(own->info(), k * own->info().stepCount() / 4)))
                most = std::fmax(most, value);
        }
        if (most > 0 && most <= 1.001)
            throw Error(own->info().name + " is in '" + own->info().units + "', and is never above 1",
                        "if it is a fraction, give --set \"" + key + "=1\", and else percent",
                        {{own->info().name, "units", {"1", "percent"}}});
    }
    const FieldPtr share = inUnitsOf(quantities::fraction, own);
    if (!missingIsZero) return aligned(name, share);
    return aligned(name, cellwiseField(share->info(), [share](const Box& box, std::span<float> values) {
                       share->read(box, values);
                       std::ranges::replace_if(values, [](float value) { return std::isnan(value); }, 0.F);
                   }));
}

FieldPtr Inputs::perVolume(const std::string& name) {
    constexpr double usualKgPerLitre = 1.025;
    const FieldPtr field = stored(name, quantities::perVolume);
    const auto factor = conversionFactor(field->info().units, "umol kg-1");
    const bool isPerMass = factor && contains(field->info().units, "mol");
    return aligned(name,
                   inUnitsOf(quantities::perVolume,
                             isPerMass ? rescaled(field, *factor * usualKgPerLitre, 0, "mmol m-3") : field));
}

FieldPtr Inputs::perMass(const std::string& name, const FieldPtr& temperature, const FieldPtr& salinity) {
    Quantity byVolume = quantities::perMass;
    std::ranges::reverse(byVolume.spellings);
    const FieldPtr field = stored(name, quantities::perMass);
    if (!conversionTo(byVolume, field->info().units)) return get(name, quantities::perMass);
    return computedFields({get(name, byVolume), temperature, salinity}, {like()},
                          [](const float* const* in, float* const* out, size_t count) {
                              for (size_t n = 0; n < count; ++n)
                                  out[0][n] = static_cast<float>(
                                      1000 * in[0][n] / plain::seawaterDensity<double>(in[1][n], in[2][n]));
                          })[0];
}

FieldInfo Inputs::describe(std::string name, std::string longName, std::string units,
                           std::string standardName) const {
    FieldInfo info = infoLike(like(), std::move(name), std::move(longName), std::move(units));
    info.standardName = std::move(standardName);
    info.assumptions = notes_;
    info.isRemote |= isRemote_;
    if (like().attributes.contains("repeats")) info.attributes["repeats"] = like().attribute("repeats");
    return info;
}

void keepWhereBoth(const float* const* inputs, float* const* outputs, size_t count) {
    for (size_t k = 0; k < 2; ++k)
        std::transform(inputs[k], inputs[k] + count, inputs[1 - k], outputs[k],
                       [](float own, float other) { return own + 0 * other; });
}

std::vector<FieldPtr> computedFields(std::vector<FieldPtr> inputs, const std::vector<FieldInfo>& outputs,
                                     CellFormula compute) {
    return jointFields(outputs, [inputs = std::move(inputs), compute = std::move(compute)](
                                    const Box& box, std::span<float> values) {
        std::vector<float*> results;
        for (size_t first = 0; first < values.size(); first += box.size()) results.push_back(&values[first]);
        compute(Stack(inputs, box).each.data(), results.data(), box.size());
    });
}

}  // namespace fluxscope
