// The controls of a page, of one of its panels, and of a film.
#pragma once

#include "app/window/model/studio.h"
#include "app/window/widgets/form.h"

namespace fluxscope {

Form* makePageForm(Studio& studio);

// It holds for as long as that panel has the same kind, source and analysis.
Form* makePanelForm(Studio& studio, int index);

Form* makeFilmForm(Studio& studio);

}  // namespace fluxscope
