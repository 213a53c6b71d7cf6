// The commands that draw, with no window. Each is a Planner.
#pragma once

#include "analysis/operation/spread.h"
#include "app/workspace/workspace.h"

namespace fluxscope {

Spread planRender(const Invocation& invocation, const Progress& progress);
Spread planPublish(const Invocation& invocation, const Progress& progress);

// What a command is given: a workspace, or a source as one with nothing else in it.
struct Opened {
    // Throws if a workspace comes with any of `sourceOptions`, or names a host that is not trusted.
    Opened(const Invocation& invocation, const Arguments& arguments,
           std::span<const std::string> sourceOptions, const Progress& progress);

    bool isWorkspace = false;
    Workspace workspace;
    std::vector<SourcePtr> sources;
};

}  // namespace fluxscope
