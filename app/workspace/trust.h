// A workspace may come from anyone, so the addresses in it are contacted only once the user has agreed.
#pragma once

#include "app/workspace/workspace.h"

namespace fluxscope {

// Such as ssh://cluster: the hosts of those of its addresses that the user has neither saved nor agreed to.
std::vector<std::string> unknownHostsOf(const Workspace& workspace);

// Remembers its addresses, if it can.
void trustAddressesOf(const Workspace& workspace);

// For a command: throws if it names such a host, unless the user has `agreed`.
Workspace loadTrusted(const std::string& file, bool agreed);

}  // namespace fluxscope
