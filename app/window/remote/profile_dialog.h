// Edits how Fluxscope runs on an SSH host.
#pragma once

#include <functional>

#include "data/ssh/profile.h"

class QWidget;

namespace fluxscope {

void editProfile(QWidget* parent, const Profile& profile, const std::function<void(const Profile&)>& save);

}  // namespace fluxscope
