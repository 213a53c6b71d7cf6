#include "analysis/operation/named_paths.h"

#include "data/core/text.h"
#include "data/source/reference.h"

namespace fluxscope {
namespace {

std::string inFormula(const std::string& formula, const PathChange& change) {
    std::string changed;
    for (size_t from = 0; from < formula.size();) {
        const size_t open = formula.find_first_of("\"'", from);
        const size_t close = open == std::string::npos ? open : formula.find(formula[open], open + 1);
        if (close == std::string::npos) return changed + formula.substr(from);
        const std::string name = inReference(formula.substr(open + 1, close - open - 1), change);
        const char quote = !contains(name, {&formula[open], 1}) ? formula[open]
                           : formula[open] == '"'               ? '\''
                                                                : '"';
        changed += formula.substr(from, open - from) + quote + name + quote;
        from = close + 1;
    }
    return changed;
}

std::string inValue(Parameter::Type type, const std::string& text, const PathChange& change) {
    using enum Parameter::Type;
    if (type == Table || type == File) return change(text, true);
    if (type == Formula) return inFormula(text, change);
    const size_t label = type == Labelled ? text.find('=') + 1 : 0;
    return type == Input || type == Region || type == Labelled
               ? text.substr(0, label) + inReference(text.substr(label), change)
               : text;
}

}  // namespace

std::string inReference(const std::string& text, const PathChange& change) {
    const Reference reference(text);
    const bool mayBePath = parseNumbers(text).empty() && !text.starts_with("{\"") && reference.namesFile();
    std::error_code error;
    const bool isSure = !reference.name.empty() && (std::filesystem::exists(reference.path, error) ||
                                                    reference.path.find_first_of("*?") != std::string::npos);
    return mayBePath ? change(reference.path, isSure) + text.substr(reference.path.size()) : text;
}

void changePaths(SourceSpec& source, const PathChange& change) {
    for (std::string& path : source.paths) path = change(path, true);
    for (const auto& [key, value] : std::exchange(source.overrides, {}))
        source.overrides[contains(key, ":") ? inReference(key, change) : key] =
            key.ends_with(".formula") ? inFormula(value, change) : value;
}

void changePaths(const Operation& operation, std::map<std::string, std::string>& arguments,
                 const PathChange& change) {
    for (const Parameter& parameter : operation.parameters) {
        const auto found = arguments.find(parameter.name);
        if (found == arguments.end() || found->second.empty()) continue;
        std::vector<std::string> values =
            parameter.repeats ? split(found->second, "\n") : std::vector{found->second};
        for (std::string& value : values) value = inValue(parameter.type, value, change);
        found->second = join(values, "\n");
    }
}

bool addsToOutput(const Operation& operation) {
    return std::ranges::count(operation.parameters, "into", &Parameter::alias) > 0;
}

void changeInputs(Invocation& invocation, const PathChange& change) {
    auto output = invocation.arguments.extract("output");
    changePaths(invocation.source, change);
    changePaths(operation(invocation.operation), invocation.arguments, change);
    invocation.arguments.insert(std::move(output));
}

}  // namespace fluxscope
