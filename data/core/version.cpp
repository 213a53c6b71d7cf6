#include "data/core/version.h"

namespace fluxscope {

std::string programVersion() { return FLUXSCOPE_VERSION; }

}  // namespace fluxscope
