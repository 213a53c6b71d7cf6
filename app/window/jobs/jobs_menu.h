// The Jobs menu, and the places of jobs in the main window.
#pragma once

#include "app/window/jobs/job_board.h"
#include "app/window/model/studio.h"

class QMainWindow;
class QMenu;
class QWidget;

namespace fluxscope {

// Returns the Jobs panel, which the window owns.
QWidget* fillJobsMenu(QMenu& menu, QMainWindow& window, Studio& studio, JobBoard& jobs);

}  // namespace fluxscope
