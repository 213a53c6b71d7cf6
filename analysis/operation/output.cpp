// Writes results, and the command that made them.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis/operation/operation.h"
#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/remote/address.h"
#include "data/write/workbook.h"

namespace fluxscope {
namespace {

using Json = nlohmann::ordered_json;

std::string csvCell(const Cell& cell) {
    if (const double* number = std::get_if<double>(&cell))
        return std::isnan(*number) ? "" : numberText(*number);
    std::string text = std::get<std::string>(cell);
    // A spreadsheet would run a name such as =SUM(...). A year before 0, or a box, is not one.
    if (text.find_first_of("=+-@\t") == 0 && text.find_first_not_of("0123456789+-.,:/T") != std::string::npos)
        text.insert(0, "'");
    return text.find_first_of(",\"\r\n") == std::string::npos ? text : enclosed(text, '"', "\"\"");
}

// A comment line would trip most readers of CSV, so the command is a column, filled in the first row.
std::string csvWithCommand(Table table, const std::string& command) {
    table.columns.emplace_back("command");
    for (auto& row : table.rows) row.emplace_back(&row == table.rows.data() ? command : "");
    std::ostringstream out;
    writeCsv(table, out);
    return out.str();
}

std::string jsonWithCommand(const Result& result, const std::string& command) {
    Json document{{"command", command}, {"version", programVersion()}, {"notes", result.notes}};
    if (result.table.columns.empty()) {
        const Json parsed = Json::parse(result.text, nullptr, false);
        document.update(parsed.is_object() ? parsed : Json{{"text", result.text}});
    }
    for (const auto& row : result.table.rows) {
        Json& object = document["rows"].emplace_back();
        for (size_t k = 0; k < row.size(); ++k) {
            std::visit([&](const auto& value) { object[result.table.columns[k]] = value; }, row[k]);
        }
    }
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string textWithCommand(const Result& result, const std::string& command) {
    std::ostringstream out;
    out << "# " << command << "\n";
    for (const std::string& note : result.notes) out << "# " << note << "\n";
    out << result.text;
    if (!result.table.columns.empty()) writeCsv(result.table, out);
    return out.str();
}

}  // namespace

int columnOf(const Table& table, const std::string& name) {
    const auto found = std::ranges::find(table.columns, name);
    return found == table.columns.end() ? -1 : static_cast<int>(found - table.columns.begin());
}

void writeCsvRow(const std::vector<Cell>& cells, std::ostream& out) {
    std::string line;
    for (size_t k = 0; k < cells.size(); ++k) (line += k > 0 ? "," : "") += csvCell(cells[k]);
    out << line << '\n';
}

void writeCsv(const Table& table, std::ostream& out) {
    writeCsvRow({table.columns.begin(), table.columns.end()}, out);
    for (const auto& row : table.rows) writeCsvRow(row, out);
}

std::string commandLine(const Invocation& invocation) {
    std::vector<std::string> words{"fluxscope", invocation.operation};
    for (const std::string& path : invocation.source.paths) {
        words.push_back(shellWord(path.starts_with('-') ? "./" + path : withoutSecrets(path)));
    }
    for (const Parameter& parameter : operation(invocation.operation).parameters) {
        const auto given = invocation.arguments.find(parameter.name);
        if (given == invocation.arguments.end() || given->second.empty()) continue;
        if (parameter.type != Parameter::Type::Flag) {
            for (const std::string& value :
                 parameter.repeats ? split(given->second, "\n") : std::vector{given->second}) {
                const size_t label = parameter.type == Parameter::Type::Labelled && !isAddress(value)
                                         ? value.find('=') + 1
                                         : 0;
                words.insert(words.end(),
                             {"--" + (parameter.alias.empty() ? parameter.name : parameter.alias),
                              shellWord(value.substr(0, label) + withoutSecrets(value.substr(label)))});
            }
        } else if (given->second == "true") {
            words.push_back("--" + parameter.name);
        }
    }
    for (const auto& [key, value] : invocation.source.overrides) {
        words.insert(words.end(), {"--set", shellWord(join(std::array{key, value}, "="))});
    }
    return join(words, " ");
}

bool isResultFile(const std::filesystem::path& file) {
    return isOneOf(lowerCase(file.extension().string()), {".csv", ".xlsx", ".json", ".txt"});
}

void checkResultFile(const std::filesystem::path& file) {
    checkFolderOf(file);
    if (!isResultFile(file)) {
        throw Error(file.string() + " names no format for this result",
                    "end it with .csv, .xlsx, .json or .txt");
    }
}

void saveResult(const Result& result, const Invocation& invocation, const std::filesystem::path& file) {
    checkResultFile(file);
    const std::string extension = lowerCase(file.extension().string());
    const std::string command =
        invocation.recordedAs.empty() ? commandLine(invocation) : invocation.recordedAs;
    if (extension == ".json" || extension == ".txt") {
        writeTextAtomically(file,
                            (extension == ".json" ? jsonWithCommand : textWithCommand)(result, command));
    } else if (result.table.columns.empty()) {
        throw Error("the result of " + invocation.operation + " is not a table",
                    "end the name with .txt or .json");
    } else if (extension == ".xlsx") {
        writeWorkbook(file, result.table, command);
    } else {
        writeTextAtomically(file, csvWithCommand(result.table, command));
    }
}

}  // namespace fluxscope
