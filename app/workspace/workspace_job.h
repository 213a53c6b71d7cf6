// Jobs on a cluster for any invocation, also one that draws a workspace.
#pragma once

#include "analysis/cluster/draft.h"
#include "app/workspace/workspace.h"

namespace fluxscope {

// Logs in, but sends nothing. `workspace` stands for the source, if it is given.
Job jobFor(Invocation invocation, std::optional<Workspace> workspace, const Cluster& cluster, Wishes wishes);

}  // namespace fluxscope
