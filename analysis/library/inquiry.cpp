#include "analysis/library/inquiry.h"

#include <format>

#include "analysis/operation/parameters.h"
#include "data/core/text.h"
#include "data/time/time_units.h"

namespace fluxscope {
namespace {

std::string someOf(std::vector<std::string> names) {
    if (names.size() > 40) names.resize(41), names.back() = "...";
    return join(names);
}

}  // namespace

Parameter versionParameter() {
    return {.name = "version",
            .help = "The library's version, by its number, tag or branch. Default: latest"};
}

Parameter branchParameter() {
    return {.name = "branch", .help = "The branch that gets the new version. Default: latest"};
}

Parameter observedParameter(bool isRequired) {
    return {.name = "var",
            .help = isRequired ? "The variable" : "Variables, with commas between them. Default: all",
            .required = isRequired};
}

Parameter platformParameter() {
    return {.name = "platform", .help = "Sites, cruises or vessels, with commas between them. Default: all"};
}

Parameter datesParameter(const std::string& zone) {
    return {.name = "time",
            .type = Parameter::Type::Time,
            .help = "A date such as 2010-07, or an inclusive range such as 2000/2014, in " + zone +
                    ". Default: all"};
}

Parameter flagsParameter() {
    return choiceParameter("flags", "Whether values that are flagged as not good are left out",
                           {"good", "all"});
}

std::function<Plan(const SourcePtr&, const Arguments&)> inquiring(Answer answer) {
    return [answer = std::move(answer)](const SourcePtr& source, const Arguments& arguments) {
        return Plan{
            .whole = [=](const Progress&) { return answer(Inquiry(source->spec.paths[0], arguments)); }};
    };
}

Inquiry::Inquiry(const std::string& folder, Arguments given, const std::string& mentions)
    : arguments(std::move(given)),
      library(folder),
      version(library.numberOf(arguments.text(arguments.has("branch") ? "branch" : "version"))) {
    defineMacros(database);
    defineViews(database, library, version, mentions);
}

std::string Inquiry::named() const {
    std::string condition = "true";
    for (const auto& [option, column] :
         {std::pair<std::string, std::string>("var", "variable"), {"platform", "platform"}}) {
        if (!arguments.has(option)) continue;
        const std::vector<std::string> known = database.texts(
            option == "var" ? "SELECT DISTINCT variable FROM days ORDER BY 1"
                            : "SELECT platform FROM days UNION SELECT platform FROM sites ORDER BY 1");
        const std::vector<std::string> wanted = namesListed(arguments.text(option), known);
        for (const std::string& name : wanted) {
            if (std::ranges::binary_search(known, name) ||
                (option == "platform" &&
                 database.number("SELECT 1 FROM positions WHERE platform = " + sqlText(name)) == 1))
                continue;
            throw Error(std::format("the library has no {} {}", column, name),
                        "choose one of " + someOf(known));
        }
        const std::string list = sqlList(wanted);
        condition +=
            std::format(" AND {} IN ({})", column, wanted.empty() ? "NULL" : list.substr(1, list.size() - 2));
    }
    return condition;
}

std::string Inquiry::dated(const std::string& time) const {
    if (!arguments.has("time")) return "true";
    const Interval span = datesIn(arguments.text("time"));
    return std::format("{0} >= {1} AND {0} < {2}", time, sqlTime(span.begin), sqlTime(span.end));
}

std::string Inquiry::flagged() const {
    return arguments.text("flags") == "good" ? "good IS NOT false" : "true";
}

// Files are skipped by UTC, which is within a day of any local time.
std::string Inquiry::ofMeasurements() const {
    const Interval span = arguments.has("time") ? datesIn(arguments.text("time")) : Interval();
    return std::format("{} AND {} AND {}{}", named(), dated("local_time(time, utc_offset)"), flagged(),
                       arguments.has("time")
                           ? std::format(" AND time BETWEEN {} AND {}", sqlTime(span.begin - secondsPerDay),
                                         sqlTime(span.end + secondsPerDay))
                           : "");
}

std::string Inquiry::ofDays() const {
    return std::format("{} AND {} AND {}", named(), dated("day"), flagged());
}

std::string Inquiry::onlyOne(const std::string& column, const std::string& remedy) const {
    const std::vector<std::string> all =
        database.texts(std::format("SELECT DISTINCT {} FROM days WHERE {} ORDER BY 1", column, named()));
    if (all.empty())
        throw Error("no measurement is of that variable and platform", "see `fluxscope availability`");
    if (all.size() > 1)
        throw Error(std::format("these measurements differ in their {}: {}", column, someOf(all)), remedy);
    return all[0];
}

std::vector<std::string> Inquiry::notes() const {
    if (arguments.text("flags") != "good") return {};
    const double count = database.number(
        std::format("SELECT sum(n) FROM days WHERE NOT good AND {} AND {}", named(), dated("day")));
    return count > 0 ? std::vector{"Left out " + counted(count, "value") +
                                   " flagged as not good; --flags all keeps them."}
                     : std::vector<std::string>();
}

std::string Inquiry::quantityOf(const std::string& variable) const {
    return database.texts("SELECT max(quantity) FROM variables WHERE variable = " + sqlText(variable))[0];
}

Interval datesIn(const std::string& text) {
    const size_t slash = text.find('/');
    const auto from = parseDate(Calendar::ProlepticGregorian, text.substr(0, slash)),
               to = parseDate(Calendar::ProlepticGregorian, text.substr(slash + 1));
    if (!from || !to || text.find_first_not_of("0123456789") < 4 || text.size() < 4 || to->end <= from->begin)
        throw Error("--time cannot be '" + text + "'",
                    "give a date such as 2010-07, or a range such as 2000/2014");
    return {from->begin, to->end};
}

std::vector<std::string> namesListed(const std::string& text, std::span<const std::string> known) {
    if (std::ranges::count(known, text) > 0) return {text};
    std::vector<std::string> names = split(text, ",\n");
    for (std::string& name : names) name = std::string(trimmed(name));
    return names;
}

}  // namespace fluxscope
