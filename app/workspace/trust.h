// A workspace may come from anyone, so the addresses in it are contacted only once the user has agreed.
#pragma once

#include "app/workspace/workspace.h"

namespace fluxscope {

// Such as ssh://cluster: the hosts of those of its addresses that the user has neither saved nor agreed to.
std::vector<std::string> unknownHostsOf(const Workspace& workspace);

// Remembers its addresses, if it can.
void trustAddressesOf(const Workspace& workspace);

}  // namespace fluxscope
