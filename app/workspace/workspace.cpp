#include "app/workspace/workspace.h"

#include "app/workspace/drawn_shapes.h"
#include "data/core/text.h"

namespace fluxscope {

std::string pathOf(const SourceSpec& source) {
    if (source.paths.size() == 1) return source.paths[0];
    const std::string& first = source.paths[0];
    std::string folder = first.substr(0, first.rfind('/') + 1);
    if (!std::ranges::all_of(source.paths, [&](const std::string& path) { return path.starts_with(folder); }))
        folder.clear();
    std::vector<std::string> names = source.paths;
    for (std::string& name : names) name.erase(0, folder.size());
    return folder + "{" + join(names, ",") + "}";
}

Invocation invocationOf(const Workspace& workspace, const Analysis& analysis) {
    Invocation invocation = {analysis.operation, workspace.sources.at(analysis.source), analysis.arguments};
    for (const SourceSpec& other : workspace.sources) {
        const std::string prefix = pathOf(other) + ":";
        if (std::ranges::none_of(analysis.arguments,
                                 [&](const auto& entry) { return contains(entry.second, prefix); }))
            continue;
        for (const auto& [key, value] : other.overrides) {
            if (!contains(key, ":")) invocation.source.overrides.emplace(prefix + key, value);
        }
    }
    return invocation;
}

Scene sceneOf(const Workspace& workspace) {
    Scene scene = workspace.scene;
    for (const Analysis& analysis : workspace.analyses) {
        for (const DrawnShape& shape : shapesOf(analysis)) scene.outlines.push_back(shape.outline());
    }
    return scene;
}

void removeSource(Workspace& workspace, int source) {
    const auto removeFrom = [source](auto& items) {
        std::erase_if(items, [source](const auto& item) { return item.source == source; });
        for (auto& item : items) item.source -= item.source > source ? 1 : 0;
    };
    workspace.sources.erase(workspace.sources.begin() + source);
    removeFrom(workspace.scene.layers);
    removeFrom(workspace.analyses);
}

}  // namespace fluxscope
