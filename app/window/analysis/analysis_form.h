// The form that an operation declares, bound to one of the document's analyses.
#pragma once

#include "app/window/model/studio.h"
#include "app/window/widgets/form.h"

namespace fluxscope {

// `index` tells which analysis that is, for as long as the form lives.
Form* makeAnalysisForm(Studio& studio, const int& index);

}  // namespace fluxscope
