#include "app/workspace/workspace_paths.h"

#include "data/remote/address.h"

namespace fluxscope {

namespace fs = std::filesystem;

void changePaths(Workspace& workspace, const PathChange& change) {
    for (SourceSpec& source : workspace.sources) changePaths(source, change);
    for (Analysis& analysis : workspace.analyses)
        changePaths(operation(analysis.operation), analysis.arguments, change);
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
