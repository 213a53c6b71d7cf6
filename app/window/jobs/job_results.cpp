#include "app/window/jobs/job_results.h"

#include <QDesktopServices>
#include <QDialog>
#include <QPushButton>
#include <QUrl>
#include <QVBoxLayout>

#include "analysis/cluster/transfer.h"
#include "app/window/analysis/result_view.h"
#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"
#include "data/core/atomic_file.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

fs::path nameOfOutput(const Job& job) { return (fs::path(job.output()) / "").parent_path().filename(); }

void showTable(const JobRecord& record, const std::shared_ptr<const Result>& result, Studio& studio,
               JobBoard& jobs, QWidget* parent) {
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("result");
    dialog->setWindowTitle(QString::fromStdString(record.job.invocation.operation + " on " +
                                                  record.job.cluster.name + ", job " + record.job.id));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* view = new ResultView(studio);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(view);
    layout->addWidget(sideBySide(
        {nullptr, button("Export…", dialog, [=, &jobs] { saveResultCopy(record, jobs, dialog); })}));
    QObject::connect(dialog, &QDialog::finished, &studio, [&studio] { studio.setMarks({}); });
    dialog->resize(dialog->fontMetrics().horizontalAdvance('0') * 140, dialog->fontMetrics().height() * 26);
    view->display(result, result->calendar);
    dialog->show();
}

void showOnDesktop(const Job& job, JobBoard& jobs) {
    static const TemporaryFolder copies;
    const std::string copy = copies / (job.id + "-" + nameOfOutput(job).string());
    jobs.act(
        job.id, "fetching",
        [job, copy](const Progress& progress) {
            if (!fs::exists(copy)) copyOutput(job, copy, progress);
        },
        [copy, page = job.invocation.operation == "publish" ? "/index.html" : "", &jobs] {
            if (!QDesktopServices::openUrl(QUrl::fromLocalFile(QString::fromStdString(copy + page))))
                Q_EMIT jobs.failed(Error("no program of this desktop opens " + copy, "use Save a copy…"));
        });
}

}  // namespace

void openResult(const JobRecord& record, Studio& studio, JobBoard& jobs, QWidget* parent) {
    const Job& job = record.job;
    if (job.draws()) return showOnDesktop(job, jobs);
    // Trajectories are no field.
    if (!job.output().empty() && job.invocation.operation != "advect")
        return void(Q_EMIT studio.wantsOpened(record.outputAddress()));
    const auto result = std::make_shared<Result>();
    jobs.act(
        job.id, "fetching", [job, result](const Progress&) { *result = resultOf(job); },
        [=, &studio, &jobs] { showTable(record, result, studio, jobs, parent); });
}

void saveResultCopy(const JobRecord& record, JobBoard& jobs, QWidget* parent) {
    const Job& job = record.job;
    const QString extension = QString::fromStdString(nameOfOutput(job).extension());
    askWhereToSave(parent, "Save a copy of the result",
                   job.output().empty() ? "Table (*.csv);;JSON (*.json);;Text (*.txt)"
                                        : "The job's output (*" + extension + ")",
                   [job, &jobs](const QString& chosen) {
                       jobs.act(job.id, "fetching",
                                [job, file = chosen.toStdString()](const Progress& progress) {
                                    job.output().empty() ? saveResult(resultOf(job), job.invocation, file)
                                                         : copyOutput(job, file, progress);
                                });
                   });
}

}  // namespace fluxscope
