#include "app/window/jobs/jobs_menu.h"

#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QPushButton>
#include <QStatusBar>

#include "app/window/jobs/clusters_dialog.h"
#include "app/window/jobs/jobs_panel.h"
#include "app/window/jobs/launch_dialog.h"
#include "app/window/widgets/layouts.h"
#include "data/core/text.h"

namespace fluxscope {

QWidget* fillJobsMenu(QMenu& menu, QMainWindow& window, Studio& studio, JobBoard& jobs) {
    auto* dock = new QDockWidget("Jobs");
    dock->setObjectName("jobs panel");
    dock->setAllowedAreas(Qt::BottomDockWidgetArea);
    dock->setWidget(makeJobsPanel(studio, jobs));
    window.addDockWidget(Qt::BottomDockWidgetArea, dock);
    window.resizeDocks({dock}, {window.fontMetrics().height() * 11}, Qt::Vertical);
    dock->hide();

    QAction* toggle = dock->toggleViewAction();
    toggle->setText("Show jobs");
    toggle->setShortcut(QKeySequence("Ctrl+J"));
    menu.addAction(toggle);
    QObject::connect(toggle, &QAction::triggered, dock,
                     [&jobs](bool isShown) { isShown ? jobs.reload() : void(); });
    menu.addAction("Clusters…", dock, [&] {
        try {
            editClusters(&window);
        } catch (...) {
            Q_EMIT jobs.failed(currentError());
        }
    });

    QPushButton* count = button("job count", dock, [dock] { dock->show(); });
    count->setFlat(true);
    window.statusBar()->addPermanentWidget(count);
    count->hide();
    QObject::connect(&jobs, &JobBoard::changed, count, [count, &jobs] {
        count->setText(QString::fromStdString(counted(jobs.activeCount(), "job") + " under way"));
        count->setVisible(jobs.activeCount() > 0);
    });
    QObject::connect(&jobs, &JobBoard::launched, dock, &QWidget::show);
    QObject::connect(&jobs, &JobBoard::failed, dock, &QWidget::show);
    // Also for one that ended while the window was closed.
    QObject::connect(&jobs, &JobBoard::ended, dock, &QWidget::show);
    QObject::connect(&studio, &Studio::wantsJob, dock,
                     [&](const Invocation& invocation) { offerLaunch(invocation, studio, jobs, &window); });
    return dock;
}

}  // namespace fluxscope
