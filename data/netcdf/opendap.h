// Datasets of OPeNDAP servers (DAP2). NetCDF-C reads the description, from copies. It does not fetch: where a
// request fails, it gives zeros for values and leaves attributes out, and reports success.
#pragma once

#include <memory>

#include "data/dataset/dataset.h"
#include "data/remote/address.h"

namespace fluxscope {

// Null if the server has no such dataset.
std::shared_ptr<const Dataset> openOpendap(const Address& address);

}  // namespace fluxscope
