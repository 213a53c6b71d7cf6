// The form of `publish`, for the window's workspace.
#pragma once

#include "app/window/figure/exports.h"

namespace fluxscope {

void showPublishDialog(Studio& studio, Exports& exports, QWidget* parent);

}  // namespace fluxscope
