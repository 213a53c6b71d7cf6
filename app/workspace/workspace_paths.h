// The files and addresses that a workspace names, wherever in it they stand.
#pragma once

#include <set>

#include "analysis/operation/named_paths.h"
#include "app/workspace/workspace.h"

namespace fluxscope {

void changePaths(Workspace& workspace, const PathChange& change);

std::set<std::string> addressesIn(Workspace workspace);

// Points a source to where its files now lie, and with it all that has moved along.
void relocate(Workspace& workspace, int source, const std::vector<std::string>& paths);

}  // namespace fluxscope
