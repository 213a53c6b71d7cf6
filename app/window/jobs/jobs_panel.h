// The list of jobs, with the live log of the one that is selected.
#pragma once

#include "app/window/jobs/job_board.h"
#include "app/window/model/studio.h"

class QWidget;

namespace fluxscope {

QWidget* makeJobsPanel(Studio& studio, JobBoard& jobs);

}  // namespace fluxscope
