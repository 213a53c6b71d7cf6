#include "app/workspace/workspace.h"

#include "data/core/text.h"

namespace fluxscope {

Invocation invocationOf(const Workspace& workspace, const Analysis& analysis) {
    return {analysis.operation, workspace.sources.at(analysis.source), analysis.arguments};
}

Scene sceneOf(const Workspace& workspace) {
    Scene scene = workspace.scene;
    for (const Analysis& analysis : workspace.analyses) {
        const auto region = analysis.arguments.find("region");
        if (region == analysis.arguments.end()) continue;
        const std::vector<double> sides = parseNumbers(region->second);
        if (sides.size() == 4) scene.outlines.push_back({sides[0], sides[1], sides[2], sides[3]});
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
