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

// One path or glob for all of its files, to write before ":VARIABLE".
std::string pathOf(const SourceSpec& source);

// What is set for other sources holds for the inputs that come from them.
Invocation invocationOf(const Workspace& workspace, const Analysis& analysis);

// The scene, with the drawn shapes of the analyses outlined.
Scene sceneOf(const Workspace& workspace);

// Also removes the source's layers and analyses.
void removeSource(Workspace& workspace, int source);

}  // namespace fluxscope
