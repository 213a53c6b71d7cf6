// Formulas over variables. docs/calculator.md gives the language.
#include "analysis/operation/maps.h"
#include "analysis/operation/parameters.h"
#include "analysis/operation/selection.h"
#include "data/core/text.h"
#include "data/source/formulas.h"

namespace fluxscope {
namespace {

Plan planCalc(const SourcePtr& source, const Arguments& arguments) {
    Source known = *source;
    std::vector<FieldPtr> maps;
    std::vector<std::string> notes;
    for (const std::string& text : arguments.list("expr")) {
        const auto [name, formula] = splitDefinition(text);
        const bool isLast = text == arguments.list("expr").back();
        FieldInfo meaning = {.name = name, .units = isLast ? arguments.text("units") : ""};
        if (isLast && arguments.has("positive"))
            meaning.positive = arguments.text("positive") == "up" ? Positive::Up : Positive::Down;
        const FieldPtr field = formulaField(known, formula, meaning);
        notes.insert(notes.end(), field->info().assumptions.begin(), field->info().assumptions.end());
        known.fields.insert(known.fields.begin(), field);
        std::erase_if(maps, [&](const FieldPtr& earlier) { return earlier->info().name == name; });
        maps.push_back(chosenSteps(field, arguments));
    }
    // The table is of the last one, and of those that have its cells and steps.
    const FieldPtr last = maps.back();
    std::ranges::rotate(maps, maps.end() - 1);
    if (!arguments.has("output"))
        std::erase_if(maps, [&](const FieldPtr& map) {
            return map->info().grid != last->info().grid || map->info().time != last->info().time;
        });
    return planMaps(maps, source, arguments, notes);
}

const Registration registration({
    .name = "calc",
    .summary = "A new variable from a formula over those of this source and of others",
    .parameters = {{.name = "expr",
                    .type = Parameter::Type::Formula,
                    .help =
                        "A name and its formula. A variable of another file is \"FILE:VARIABLE\", in quotes",
                    .required = true,
                    .repeats = true},
                   {.name = "units", .help = "The units of the last formula. Default: unknown"},
                   {.name = "positive",
                    .type = Parameter::Type::Choice,
                    .help = "Its sign, if it is a flux",
                    .choices = {"up", "down"}},
                   timeParameter(),
                   regionParameter(),
                   mapsOutputParameter()},
    .plan = planCalc,
});

}  // namespace
}  // namespace fluxscope
