// The files and addresses that a workspace names, wherever in it they stand.
#pragma once

#include <set>

#include "app/workspace/workspace.h"

namespace fluxscope {

// `change` is given each, and returns what to put in its place. The text of an option may as well be a
// variable or a sea, so it is told whether it surely has a path.
void changePaths(Workspace& workspace,
                 const std::function<std::string(const std::string& path, bool isSure)>& change);

std::set<std::string> addressesIn(Workspace workspace);

// Points a source to where its files now lie, and with it all that has moved along.
void relocate(Workspace& workspace, int source, const std::vector<std::string>& paths);

}  // namespace fluxscope
