#include "data/source/formulas.h"

#include <regex>

#include "data/align/aligner.h"
#include "data/cf/naming.h"
#include "data/core/text.h"
#include "data/field/derived.h"
#include "data/field/layers.h"
#include "data/source/formula_program.h"
#include "data/source/reference.h"
#include "data/time/periods.h"

namespace fluxscope {
namespace {

const std::string suffix = ".formula";

// lon, lat, depth, year or month.
FieldPtr coordinate(const std::string& name, const FieldPtr& lead) {
    if (name == "depth") return layersOf(lead).depthsM;
    const FieldInfo& like = storedLevels(lead)->info();
    const bool isPlace = name == "lon" || name == "lat";
    if (!isPlace && !(like.time && like.time->hasEpoch))
        throw Error(like.name + " has no dates, and so no " + name, "leave it out of the formula");
    FieldInfo info = infoLike(like, name, "", "");
    info.depth.reset();
    if (isPlace) info.time.reset();
    return broadcast(remembering(derivedField(
                         info,
                         [=](const Box& box, std::span<float> values) {
                             if (!isPlace) {
                                 const double seconds = info.time->steps[box.step.first].instant;
                                 const Calendar calendar = info.time->calendar;
                                 std::ranges::fill(values, name == "year" ? toDate(calendar, seconds).year
                                                                          : monthOf(calendar, seconds) + 1);
                                 return;
                             }
                             for (size_t n = 0; n < values.size(); ++n) {
                                 const LonLat place =
                                     centreOf(*info.grid, (box.j.first + n / box.i.count) * info.grid->nx() +
                                                              box.i.first + n % box.i.count);
                                 values[n] = static_cast<float>(name == "lon" ? place.lon : place.lat);
                             }
                         })),
                     like);
}

}  // namespace

FieldPtr formulaField(const Source& source, const std::string& formula, const FieldInfo& meaning) {
    const auto program = std::make_shared<const FormulaProgram>(formula);
    std::vector<FieldPtr> inputs;
    FieldPtr lead;
    const auto axes = [](const FieldPtr& field) {
        return std::pair(field->info().levelCount() > 1, field->info().stepCount() > 1);
    };
    for (const std::string& name : program->names()) {
        const bool isCoordinate = isOneOf(name, {"lon", "lat", "depth", "year", "month"}) &&
                                  std::ranges::none_of(source.fields, [&](const FieldPtr& own) {
                                      return own->info().name == name;
                                  });
        inputs.push_back(isCoordinate ? nullptr : fieldNamedBy(source, name));
        if (inputs.back() && (!lead || axes(inputs.back()) > axes(lead))) lead = inputs.back();
    }
    if (!lead)
        throw Error("the formula '" + formula + "' has no variable to take its grid from",
                    "use one, even if times zero");

    const FieldInfo& like = storedLevels(lead)->info();
    FieldInfo info =
        infoLike(like, meaning.name,
                 meaning.longName.empty() ? std::string(trimmed(formula)) : meaning.longName, meaning.units);
    std::tie(info.standardName, info.positive, info.attributes) =
        std::tie(meaning.standardName, meaning.positive, meaning.attributes);
    Aligner aligner(like, 0);
    for (size_t k = 0; k < inputs.size(); ++k) {
        if (!inputs[k]) {
            inputs[k] = coordinate(program->names()[k], lead);
            continue;
        }
        const FieldInfo& own = inputs[k]->info();
        if (own.levelCount() > 1 &&
            (own.depth != lead->info().depth || own.terrainLevels != lead->info().terrainLevels))
            throw Error(own.name + " and " + like.name + " have different levels",
                        "extract one depth of either first");
        const FieldPtr fitted = aligner.fit(storedLevels(inputs[k]));
        for (const std::string& note : std::span(fitted->info().assumptions).subspan(own.assumptions.size()))
            info.assumptions.push_back(own.name + note.substr(2));
        info.isRemote |= own.isRemote;
        inputs[k] = own.levelCount() == 1 && like.levelCount() > 1 ? broadcast(fitted, like) : fitted;
    }
    const auto read = [program, inputs](const Box& box, std::span<float> values) {
        program->evaluate(Stack(inputs, box).each, values);
    };
    return onLevelsOf(cellwiseField(info, read), *lead);
}

std::pair<std::string, std::string> splitDefinition(const std::string& text) {
    static const std::regex plainName(R"([A-Za-z_]\w{0,99})");
    const size_t equals = std::min(text.find('='), text.size());
    const std::string name(trimmed(text.substr(0, equals)));
    if (equals + 1 >= text.size() || text[equals + 1] == '=' || name.size() > 100 ||
        !std::regex_match(name, plainName))
        throw Error("'" + text + "' does not define a variable",
                    "write NAME = FORMULA, with a name of letters, digits and _");
    return {name, std::string(trimmed(text.substr(equals + 1)))};
}

void addFormulas(Source& source) {
    std::map<std::string, Variable> waiting;
    const auto& overrides = source.spec.overrides;
    const auto rest = withoutFormulas(overrides);
    for (const auto& [key, value] : overrides) {
        if (rest.contains(key)) continue;
        const std::string name = key.substr(0, key.rfind('.'));
        waiting[name].name = name;
        waiting[name].attributes[key.substr(name.size() + 1)] = {.text = value, .overridden = true};
    }
    // One formula may use another, so those that fail are tried again for as long as any succeeds.
    std::map<std::string, Error> faults;
    const auto add = [&](const auto& entry) {
        const auto& [name, variable] = entry;
        try {
            if (std::ranges::any_of(source.fields,
                                    [&](const FieldPtr& own) { return own->info().name == name; }))
                throw Error("the source has a variable of that name", "give the formula another");
            source.fields.push_back(formulaField(source, variable.text("formula"), describe(variable)));
            return true;
        } catch (const Error& error) {
            faults.insert_or_assign(name, error);
            return false;
        }
    };
    while (std::erase_if(waiting, add) > 0) {
    }
    for (const auto& [name, variable] : waiting) source.skipped.push_back({name, faults.at(name)});
}

std::map<std::string, std::string> withoutFormulas(std::map<std::string, std::string> overrides) {
    const auto all = overrides;
    std::erase_if(overrides, [&](const auto& entry) {
        return !contains(entry.first, ":") &&
               all.contains(entry.first.substr(0, entry.first.rfind('.')) + suffix);
    });
    return overrides;
}

}  // namespace fluxscope
