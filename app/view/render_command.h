// `fluxscope render`: the picture that the window would show, with no window.
#pragma once

#include "app/cli/command.h"

namespace fluxscope {

// A QGuiApplication must exist.
void runRender(const Command& command);

}  // namespace fluxscope
