// Shows how files would be read, lets the user say otherwise, and imports them.
#pragma once

#include "app/window/model/studio.h"

class QWidget;

namespace fluxscope {

void offerImport(const std::vector<std::string>& files, Studio& studio, QWidget* parent);

}  // namespace fluxscope
