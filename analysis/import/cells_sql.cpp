#include "analysis/import/cells_sql.h"

#include <format>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/table/cells.h"

namespace fluxscope {
namespace {

std::vector<std::string> ownMissing(const ImportOptions& options) {
    return split(lowerCase(options.contains("missing") ? options.at("missing") : ""), "\n");
}

}  // namespace

bool isPlainNumber(const Sheet& sheet, const Layout& layout, size_t column) {
    const SheetColumn& own = layout.columns[column];
    return !own.isUndecided && !own.hasDecimalCommas &&
           isOneOf(own.role, {"", "lon", "lat", "depth", "pressure", "flag"}) &&
           std::ranges::all_of(sheet.sample, [&](const auto& row) {
               return row[column].empty() || parseNumber(row[column]);
           });
}

std::string cellsSql(const Sheet& sheet, const Layout& layout, bool isTyped) {
    std::vector<std::string> types, own, spare;
    for (size_t n = 0; n <= sheet.width; ++n) {
        const bool isOwn = n < layout.columns.size(),
                   isNumber = isTyped && isOwn && isPlainNumber(sheet, layout, n);
        types.push_back(std::format("c{}: '{}'", n, isNumber ? "DOUBLE" : "VARCHAR"));
        (isOwn ? own : spare).push_back(std::format("c{}", n));
    }
    // Remarks, and the headings again where files were joined.
    const size_t named =
        std::ranges::find_if_not(sheet.headings, &std::string::empty) - sheet.headings.begin();
    const std::string isRow = std::format(
        "NOT coalesce((prefix(c0::VARCHAR, '#') AND (regexp_matches(c0::VARCHAR, '^#([# ]|$)') OR c1 IS "
        "NULL)) OR c{}::VARCHAR = {}, false)",
        named, sqlText(sheet.headings[named]));
    return std::format(
        R"((FROM read_csv({}, auto_detect = false, header = false, skip = {}, delim = {}, quote = '"', escape = '"',
            null_padding = true, strict_mode = false, compression = 'none', hive_partitioning = false, columns = {{{}}})
        WHERE CASE WHEN {} THEN false WHEN coalesce({}) IS NULL OR trim(concat({})) = '' THEN true
            ELSE error(concat('a row has more cells than there are headings: ', concat_ws(' | ', {}, {}), '; put quotes around a cell that holds the separator')) END))",
        sqlText(withoutPatterns(sheet.file)), sheet.linesBeforeRows, sqlText({sheet.separator}), join(types),
        types[0].ends_with("DOUBLE'") ? "false" : "NOT (" + isRow + ")", join(spare), join(spare),
        join(std::span(own).first(std::min<size_t>(own.size(), 4))), join(spare));
}

std::string numberSql(const Layout& layout, size_t column) {
    const std::string number =
        layout.columns[column].hasDecimalCommas
            ? std::format(
                  "CASE WHEN NOT contains(c{0}, '.') THEN try_cast(replace(c{0}, ',', '.') AS DOUBLE) END",
                  column)
            : std::format("try_cast(c{} AS DOUBLE)", column);
    return std::format("{0} AS n{1}, CASE WHEN n{1} IS NULL THEN trim(c{1}) END AS x{1}", number, column);
}

// Marks between thousands count only where the number cannot be meant another way.
void readOddNumbers(const Database& database, const std::string& table, const Layout& layout,
                    std::span<const size_t> columns, const ImportOptions& options) {
    std::vector<std::string> words = ownMissing(options), counts = {"0"};
    words.insert(words.end(), missingWords.begin(), missingWords.end());
    database.run("CREATE OR REPLACE MACRO is_odd(cell) AS NOT list_contains(" + sqlList(words) +
                 ", lower(cell))");
    database.run(R"(CREATE OR REPLACE MACRO plain_digits(cell, has_commas) AS CASE
        WHEN has_commas AND regexp_full_match(cell, '[-+]?\d+(\.\d{3})*,\d*([eE].*)?|[-+]?\d+(\.\d{3}){2,}')
            THEN replace(replace(cell, '.', ''), ',', '.')
        WHEN has_commas AND regexp_full_match(cell, '[-+]?[1-9]\d{0,2}\.\d{3}') THEN NULL
        WHEN regexp_full_match(cell, '[-+]?\d+(,\d{3})+\.\d*|[-+]?\d+(,\d{3}){2,}') THEN replace(cell, ',', '')
        ELSE cell END)");
    for (const size_t column : columns)
        counts.push_back(std::format("count(*) FILTER (is_odd(x{}))", column));
    const std::vector<Cell> found =
        database.table(std::format("SELECT {} FROM {}", join(counts), table)).rows[0];
    for (size_t n = 1; const size_t column : columns) {
        if (std::get<double>(found[n++]) == 0) continue;
        const SheetColumn& own = layout.columns[column];
        database.run(
            std::format(R"(UPDATE {0} SET n{1} = try_cast(plain_digits(regexp_replace(replace(x{1}, '−', '-'),
                '[\s\x{{A0}}\x{{202F}}]', '', 'g'), {2}) AS DOUBLE) WHERE is_odd(x{1}))",
                        table, column, own.hasDecimalCommas));
        for (const std::vector<Cell>& row :
             database
                 .table(
                     std::format("SELECT spelled, x{1} FROM {0} WHERE is_odd(x{1}) AND n{1} IS NULL LIMIT 1",
                                 table, column))
                 .rows) {
            const std::string& cell = std::get<std::string>(row[1]);
            throw Error(std::format("in the row of '{}', {} is '{}', which is no number or could be two",
                                    std::get<std::string>(row[0]), own.heading, cell),
                        std::format("mend it, or give --missing {} or --column {}", shellWord(cell),
                                    shellWord(own.heading + "=text")));
        }
    }
}

// DuckDB would make a join of each IN, and compares doubles slowly, so the usual cases come first.
std::string presentSql(const std::string& number, const SheetColumn& column, const ImportOptions& options) {
    std::vector<std::string> marks = {"-6999"};  // AmeriFlux's level 2 has it for what was not reported
    for (const double mark : missingNumbers) marks.push_back(numberText(mark));
    std::string others;
    if (!std::isnan(column.missing))
        others += std::format(" AND {} <> {}", number, numberText(column.missing));
    for (const std::string& word : ownMissing(options)) {
        if (std::isfinite(parseNumber(word).value_or(NAN)))
            others += std::format(" AND {} <> {}", number, numberText(*parseNumber(word)));
    }
    return std::format(
        "CASE WHEN abs({0}) < 999{2} THEN {0} WHEN {0} = -9999 THEN NULL WHEN abs({0}) < 1e30{2} AND NOT "
        "list_contains([{1}]::DOUBLE[], {0}) THEN {0} END",
        number, join(marks), others);
}

}  // namespace fluxscope
