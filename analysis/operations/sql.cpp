// The user's own query of a library or an archive.
#include <format>

#include "analysis/library/export.h"
#include "analysis/library/inquiry.h"
#include "data/archive/pixel_views.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

// A workspace from someone else may hold the query. So query() takes only one SELECT, and that reaches no
// other file.
Result answer(const Database& database, std::vector<std::string> folders, const Arguments& arguments) {
    const std::string text = arguments.text("query");
    const std::string query =
        "FROM query(" + sqlText(text.substr(0, text.find_last_not_of("; \t\r\n") + 1)) + ")";
    const auto confine = [&](const std::string& output) {
        if (!output.empty()) folders.push_back(output);
        database.confineTo(folders);
    };
    if (arguments.has("output")) return exported(database, query, arguments, confine);
    confine("");
    const auto most = static_cast<size_t>(arguments.numberIfGiven("rows").value_or(1e6));
    Result result = {database.table(std::format("{} LIMIT {}", query, most + 1))};
    if (result.table.rows.size() <= most) return result;
    if (!arguments.has("rows"))
        throw Error("the query gives over a million rows", "write them with -o FILE.csv or -o FILE.parquet");
    result.table.rows.pop_back();
    result.notes.push_back("These are only the first " + counted(most, "row") + ". An export has all.");
    return result;
}

Plan planSql(const SourcePtr& source, const Arguments& arguments) {
    checkTableOutput(arguments);
    return {.whole = [=](const Progress&) {
        if (const std::optional<Archive> archive = Archive::at(source->spec.paths[0])) {
            if (arguments.has("version")) throw Error("an archive has no versions", "leave out --version");
            const Database database;
            return answer(database, defineViews(database, *archive), arguments);
        }
        const std::string text = arguments.text("query");
        const Inquiry inquiry(source->spec.paths[0], arguments,
                              contains(lowerCase(text), "tables") ? "" : text);
        return answer(
            inquiry.database,
            {inquiry.library.folder() + "/data/", withoutPatterns(inquiry.library.folder()) + "/data/"},
            arguments);
    }};
}

const Registration registration({
    .name = "sql",
    .summary = "Answers a SELECT, in DuckDB's SQL, on a library's measurements, positions, days, sites and "
               "variables, or an archive's pixels and scenes",
    .parameters = {{.name = "query",
                    .help = "The query, which may also follow the library",
                    .required = true,
                    .isLastWord = true},
                   versionParameter(),
                   {.name = "rows",
                    .type = Parameter::Type::Integer,
                    .help = "Show only so many, unless they go to a file",
                    .least = 1,
                    .most = 1e6},
                   tableOutputParameter()},
    .plan = planSql,
    .reads = Operation::Reads::Library,
    .writesTables = true,
});

}  // namespace
}  // namespace fluxscope
