// The entries for archives of scenes.
#pragma once

#include "app/window/figure/exports.h"

class QMenu;

namespace fluxscope {

void addArchiveEntries(QMenu& menu, Studio& studio, Exports& exports);

}  // namespace fluxscope
