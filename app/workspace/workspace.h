// The workspace is a value: everything that the window edits and that `render` draws.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "analysis/operation/operation.h"
#include "render/scene/scene.h"

namespace fluxscope {

struct Analysis {
    std::string operation;
    int source = 0;
    std::map<std::string, std::string> arguments;
    bool operator==(const Analysis&) const = default;
};

struct Workspace {
    std::vector<SourceSpec> sources;
    Scene scene;
    double stepsPerSecond = 0.5;  // of playback
    std::vector<Analysis> analyses;
    bool operator==(const Workspace&) const = default;
};

Invocation invocationOf(const Workspace& workspace, const Analysis& analysis);

// The scene, with the regions of the analyses outlined.
Scene sceneOf(const Workspace& workspace);

// Also removes the source's layers and analyses.
void removeSource(Workspace& workspace, int source);

}  // namespace fluxscope
