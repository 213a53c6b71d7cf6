// Changes some measurements of a library, in a new version.
#include <format>
#include <regex>

#include "analysis/library/inquiry.h"
#include "analysis/library/observed_units.h"
#include "analysis/library/staging.h"
#include "analysis/operation/parameters.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

// Only arithmetic gets into the query.
std::string formulaSql(const std::string& formula, double start) {
    static const std::regex token(
        R"(\s*(\d+\.?\d*(e[-+]?\d+)?|\.\d+|value|days|depth|exp|ln|log10|sqrt|abs|pow|least|greatest|[-+*/^(),]))",
        std::regex::icase);
    std::string sql;
    std::smatch found;
    for (auto at = formula.begin(); !trimmed({at, formula.end()}).empty(); at = found[0].second) {
        if (formula.size() > 1000 ||
            !std::regex_search(at, formula.end(), found, token, std::regex_constants::match_continuous))
            throw Error(
                "--formula cannot have '" + std::string(at, formula.end()) + "'",
                "use value, days, depth, numbers, + - * / ^, exp, ln, log10, sqrt, abs, least and greatest");
        const std::string word = lowerCase(found.str(1));
        sql += word == "days"      ? std::format("((epoch(time) - {}) / 86400) ", numberText(start))
               : parseNumber(word) ? word + "::DOUBLE "
                                   : word + " ";
    }
    return "(" + sql + ")";
}

// The new values of columns.
std::map<std::string, std::string> changesOf(const Inquiry& inquiry, const std::string& chosen) {
    const Arguments& arguments = inquiry.arguments;
    std::map<std::string, std::string> changes;
    if ((arguments.has("formula") || arguments.has("units") || arguments.has("units-are")) &&
        !arguments.has("var"))
        throw Error("a formula or a unit is for a variable", "give --var");
    std::string value = "value";
    if (arguments.has("formula"))
        changes["value"] = value =
            formulaSql(arguments.text("formula"),
                       inquiry.database.number("SELECT epoch(min(time)) FROM measurements WHERE " + chosen));
    if (arguments.has("units-are")) changes["units"] = sqlText(arguments.text("units-are"));
    if (arguments.has("units")) {
        std::string converted = "CASE";
        for (const std::string& own :
             inquiry.database.texts("SELECT DISTINCT units FROM measurements WHERE " + chosen)) {
            const std::string from = arguments.has("units-are") ? arguments.text("units-are") : own;
            const std::optional<Conversion> conversion = conversionBetween(from, arguments.text("units"));
            if (!conversion)
                throw Error(std::format("'{}' cannot be converted to '{}'", from, arguments.text("units")),
                            "say what they are with --units-are, or give a --formula");
            converted += std::format(
                " WHEN coalesce(units, '') = {} THEN {} * {}::DOUBLE + "
                "if(regexp_matches(lower(variable), {}), 0, {}::DOUBLE)",
                sqlText(own), value, sqlText(numberText(conversion->factor)), sqlText(spreadPattern),
                sqlText(numberText(conversion->offset)));
        }
        changes["value"] = converted + " END";
        changes["units"] = sqlText(arguments.text("units"));
    }
    if (arguments.has("shift"))
        changes["time"] = std::format("local_time(time, {})", numberText(arguments.number("shift")));
    if (arguments.has("flag"))
        changes.insert({{"good", arguments.text("flag") == "good" ? "true" : "false"}, {"quality", "NULL"}});
    if (changes.empty())
        throw Error("there is nothing to correct", "give --units, --units-are, --shift, --formula or --flag");
    return changes;
}

std::string chosenBy(const Inquiry& inquiry) {
    const Arguments& arguments = inquiry.arguments;
    if (!arguments.has("var") && !arguments.has("platform"))
        throw Error("a correction is for some measurements", "give --platform or --var");
    if (!arguments.has("outside")) return inquiry.ofMeasurements();
    const std::vector<double> ends = parseNumbers(arguments.text("outside"));
    if (ends.size() != 2 || !(ends[0] <= ends[1]))
        throw Error("--outside cannot be '" + arguments.text("outside") + "'", "give LOW,HIGH");
    return std::format("{} AND NOT value BETWEEN '{}'::DOUBLE AND '{}'::DOUBLE", inquiry.ofMeasurements(),
                       numberText(ends[0]), numberText(ends[1]));
}

Result correct(const std::string& folder, const Arguments& arguments) {
    LibraryWriter library(Library(folder).folder());
    Version version = {.branch = arguments.has("branch") ? arguments.text("branch") : mainBranch,
                       .command = arguments.command()};
    version.parent = library.headOf(version.branch);
    const Inquiry inquiry(folder, arguments);
    const std::string chosen = chosenBy(inquiry);
    if (inquiry.database.number("SELECT 1 FROM measurements WHERE " + chosen) != 1)
        throw Error("no measurement is of that kind and time", "see `fluxscope availability`");
    const std::map<std::string, std::string> changes = changesOf(inquiry, chosen);
    std::vector<std::string> replaced;
    replaced.reserve(changes.size());
    for (const auto& [column, sql] : changes)
        replaced.push_back(std::format("CASE WHEN {0} THEN {1} ELSE {2} END AS {2}", chosen, sql, column));
    double count = 0;
    for (Batch batch : library.batchesOf(version.parent)) {
        const std::string own = storedTable("measurements", {&batch, 1}, library.folder() + "/data");
        const double found =
            inquiry.database.number(std::format("SELECT count(*) FROM {} WHERE {}", own, chosen));
        if (found == 0) continue;
        if (changes.contains("value") &&
            inquiry.database.number(
                std::format("SELECT 1 FROM {} WHERE {} AND NOT coalesce(isfinite(try({})), false)", own,
                            chosen, changes.at("value"))) == 1)
            throw Error("the formula gives no number for some values",
                        "narrow them with --time or --outside");
        count += found;
        version.dropped.push_back(batch.id);
        batch.correctedIn.push_back(static_cast<int>(library.versions().size() + 1));
        // A position moves in time if all that was measured there does.
        const auto positions = [&](const std::string& table) {
            if (!changes.contains("time")) return "FROM " + table;
            return std::format(R"(SELECT * REPLACE (CASE WHEN (platform, time) IN
                (SELECT (platform, time) FROM {} GROUP BY platform, time HAVING bool_and({})) THEN {} ELSE time END AS time) FROM {})",
                               own, chosen, changes.at("time"), table);
        };
        version.added.push_back(stageChanged(
            batch,
            [&](const std::string& table) {
                return std::format("SELECT * REPLACE ({}) FROM {}", join(replaced), table);
            },
            positions, inquiry.database, library));
    }
    version.summary =
        "Corrected " + counted(count, "value") + (arguments.has("why") ? ": " + arguments.text("why") : "");
    return {{{"version", "corrected"}, {{1.0 * library.commit(version), count}}}};
}

const Registration registration({
    .name = "correct",
    .summary =
        "Corrects the units, the clock, the values or the flags of some measurements, as a new version",
    .parameters = {observedParameter(false),
                   platformParameter(),
                   datesParameter("local time"),
                   {.name = "outside", .help = "Only values outside LOW,HIGH"},
                   {.name = "units-are", .help = "The units that they truly have"},
                   {.name = "units", .help = "The units to convert them to"},
                   numberParameter("shift", "What to add to their times", "h", "", -1e5, 1e5),
                   {.name = "formula",
                    .help = "Their new value, from value, depth, and the days since the first of them: 1.02 "
                            "* value - 0.1 * days"},
                   {.name = "flag",
                    .type = Parameter::Type::Choice,
                    .help = "Mark them so, in place of their own flags",
                    .choices = {"bad", "good"}},
                   {.name = "why", .help = "A reason, which the version keeps"},
                   branchParameter()},
    .plan =
        [](const SourcePtr& source, const Arguments& arguments) {
            return Plan{.whole = [=](const Progress&) { return correct(source->spec.paths[0], arguments); }};
        },
    .reads = Operation::Reads::Library,
    .changesLibrary = true,
});

}  // namespace
}  // namespace fluxscope
