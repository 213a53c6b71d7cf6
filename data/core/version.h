// The version of this program.
#pragma once

#include <string>

namespace fluxscope {

std::string programVersion();

}  // namespace fluxscope
