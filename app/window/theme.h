// The look of the window.
#pragma once

#include <QIcon>

namespace fluxscope {

void applyTheme(bool dark);

enum class Glyph { Play, Pause, Previous, Next };

// In a grey that suits both themes, and sharp at any scaling.
QIcon iconOf(Glyph glyph);

}  // namespace fluxscope
