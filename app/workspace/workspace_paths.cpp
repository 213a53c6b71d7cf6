#include "app/workspace/workspace_paths.h"

#include "data/core/text.h"
#include "data/remote/address.h"
#include "data/source/reference.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;
using Change = std::function<std::string(const std::string&, bool)>;

std::string inReference(const std::string& text, const Change& change) {
    const Reference reference(text);
    const bool mayBePath = parseNumbers(text).empty() && !text.starts_with("{\"") && reference.namesFile();
    return mayBePath ? change(reference.path, false) + text.substr(reference.path.size()) : text;
}

std::string inFormula(const std::string& formula, const Change& change) {
    std::string changed;
    for (size_t from = 0; from < formula.size();) {
        const size_t open = formula.find_first_of("\"'", from);
        const size_t close = open == std::string::npos ? open : formula.find(formula[open], open + 1);
        if (close == std::string::npos) return changed + formula.substr(from);
        changed += formula.substr(from, open + 1 - from) +
                   inReference(formula.substr(open + 1, close - open - 1), change) + formula[close];
        from = close + 1;
    }
    return changed;
}

std::string inValue(Parameter::Type type, const std::string& text, const Change& change) {
    using enum Parameter::Type;
    if (type == Table || type == File) return change(text, true);
    if (type == Formula) return inFormula(text, change);
    const size_t label = type == Labelled ? text.find('=') + 1 : 0;
    return type == Input || type == Region || type == Labelled
               ? text.substr(0, label) + inReference(text.substr(label), change)
               : text;
}

}  // namespace

void changePaths(Workspace& workspace, const Change& change) {
    for (SourceSpec& source : workspace.sources) {
        for (std::string& path : source.paths) path = change(path, true);
        for (const auto& [key, value] : std::exchange(source.overrides, {}))
            source.overrides[contains(key, ":") ? inReference(key, change) : key] =
                key.ends_with(".formula") ? inFormula(value, change) : value;
    }
    for (Analysis& analysis : workspace.analyses) {
        for (const Parameter& parameter : operation(analysis.operation).parameters) {
            const auto found = analysis.arguments.find(parameter.name);
            if (found == analysis.arguments.end() || found->second.empty()) continue;
            std::vector<std::string> values =
                parameter.repeats ? split(found->second, "\n") : std::vector{found->second};
            for (std::string& value : values) value = inValue(parameter.type, value, change);
            found->second = join(values, "\n");
        }
    }
    for (Panel& panel : workspace.page.panels) {
        for (std::string& region : panel.regions) region = inReference(region, change);
    }
}

std::set<std::string> addressesIn(Workspace workspace) {
    std::set<std::string> addresses;
    changePaths(workspace, [&](const std::string& path, bool) {
        if (isAddress(path)) addresses.insert(path);
        return path;
    });
    return addresses;
}

void relocate(Workspace& workspace, int source, const std::vector<std::string>& paths) {
    const SourceSpec old = workspace.sources.at(source);
    // One file of many, or of a glob, stands for their folder.
    const auto folderOf = [](const std::string& path) { return fs::path(path).parent_path(); };
    const bool isOneForMany =
        paths.size() == 1 && !old.paths.empty() &&
        (old.paths.size() > 1 || old.paths[0].find_first_of("*?") != std::string::npos) &&
        !fs::is_directory(paths[0]);
    changePaths(workspace, [&](const std::string& path, bool) -> std::string {
        if (old.paths.empty() || !path.starts_with('/')) return path;
        const bool isOwn = std::ranges::count(old.paths, path) > 0;
        if (isOwn && old.paths.size() == 1 && paths.size() == 1 && !isOneForMany) return paths[0];
        const fs::path moved =
            (folderOf(paths[0]) / fs::path(path).lexically_relative(folderOf(old.paths[0])))
                .lexically_normal();
        std::error_code error;
        const auto isThere = [&](const fs::path& each) {
            return fs::exists(
                each.string().find_first_of("*?{") == std::string::npos ? each : each.parent_path(), error);
        };
        return (isOwn && isOneForMany) || (!isThere(path) && isThere(moved)) ? moved.string() : path;
    });
    if (!isOneForMany) workspace.sources[source].paths = paths;
}

}  // namespace fluxscope
