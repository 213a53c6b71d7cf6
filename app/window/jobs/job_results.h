// What the window does with a job that is done.
#pragma once

#include "app/window/jobs/job_board.h"
#include "app/window/model/studio.h"

class QWidget;

namespace fluxscope {

// Fields are streamed into the view from where they lie. A table gets a window of its own, and a film or a
// figure goes to the desktop's program for it.
void openResult(const JobRecord& record, Studio& studio, JobBoard& jobs, QWidget* parent);

// Asks where to put its output, or its table.
void saveResultCopy(const JobRecord& record, JobBoard& jobs, QWidget* parent);

}  // namespace fluxscope
