// Run on: shows what a job would send, and launches it.
#pragma once

#include "app/window/jobs/job_board.h"
#include "app/window/model/studio.h"

class QWidget;

namespace fluxscope {

void offerLaunch(const Invocation& invocation, Studio& studio, JobBoard& jobs, QWidget* parent);

}  // namespace fluxscope
