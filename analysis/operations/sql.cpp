// The user's own query of a library.
#include <format>

#include "analysis/library/export.h"
#include "analysis/library/inquiry.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

// A workspace from someone else may hold the query. So query() takes only one SELECT, and that reaches no
// other file.
Result answer(const std::string& folder, const Arguments& arguments) {
    const std::string text = arguments.text("query");
    const Inquiry inquiry(folder, arguments, contains(lowerCase(text), "tables") ? "" : text);
    const std::string query =
        "FROM query(" + sqlText(text.substr(0, text.find_last_not_of("; \t\r\n") + 1)) + ")";
    const auto confine = [&](const std::string& output) {
        std::vector<std::string> paths = {inquiry.library.folder() + "/data/",
                                          withoutPatterns(inquiry.library.folder()) + "/data/"};
        if (!output.empty()) paths.push_back(output);
        inquiry.database.confineTo(paths);
    };
    if (arguments.has("output")) return exported(inquiry.database, query, arguments, confine);
    confine("");
    const auto most = static_cast<size_t>(arguments.numberIfGiven("rows").value_or(1e6));
    Result result = {inquiry.database.table(std::format("{} LIMIT {}", query, most + 1))};
    if (result.table.rows.size() <= most) return result;
    if (!arguments.has("rows"))
        throw Error("the query gives over a million rows", "write them with -o FILE.csv or -o FILE.parquet");
    result.table.rows.pop_back();
    result.notes.push_back("These are only the first " + counted(most, "row") + ". An export has all.");
    return result;
}

Plan planSql(const SourcePtr& source, const Arguments& arguments) {
    checkTableOutput(arguments);
    return {.whole = [=](const Progress&) { return answer(source->spec.paths[0], arguments); }};
}

const Registration registration({
    .name = "sql",
    .summary =
        "Answers a SELECT, in DuckDB's SQL, on the views measurements, positions, days, sites and variables",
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
