// The Library menu.
#pragma once

#include "app/window/model/studio.h"

class QMenu;

namespace fluxscope {

void fillLibraryMenu(QMenu& menu, Studio& studio);

}  // namespace fluxscope
