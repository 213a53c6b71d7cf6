// A result as it travels between processes: all but its maps.
#pragma once

#include "analysis/operation/operation.h"
#include "data/ssh/wire.h"

namespace fluxscope {

Message toMessage(const Result& result);
Result resultFrom(const Message& message);

}  // namespace fluxscope
