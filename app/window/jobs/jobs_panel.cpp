#include "app/window/jobs/jobs_panel.h"

#include <QDateTime>
#include <QFontDatabase>
#include <QHeaderView>
#include <QLabel>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QSplitter>
#include <QTreeWidget>
#include <format>

#include "app/window/jobs/job_results.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/notice.h"

namespace fluxscope {
namespace {

using State = JobStatus::State;

// Folders would crowd out what tells one job from another.
std::string shortTitleOf(const JobRecord& record) {
    static const QRegularExpression folders(R"((?<=[ '=])(ssh://[^/]*)?/([^ ']*/)?(?=[^ /])|--trust)");
    return QString::fromStdString(record.title()).remove(folders).simplified().toStdString();
}

class JobsPanel : public QSplitter {
public:
    JobsPanel(Studio& studio, JobBoard& jobs)
        : jobs_(jobs),
          complaint_(new Notice(studio.document, true)),
          open_(buttonFor("Open result",
                          [&, this](const JobRecord& own) { openResult(own, studio, jobs, this); })) {
        list_->setObjectName("jobs");
        list_->setHeaderLabels({"Job", "Profile", "State", "Parts", "Started", "Command"});
        list_->setRootIsDecorated(false);
        list_->setFrameShape(QFrame::NoFrame);
        list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
        list_->header()->setSectionResizeMode(5, QHeaderView::Stretch);
        log_->setObjectName("log");
        log_->setReadOnly(true);
        log_->setFrameShape(QFrame::NoFrame);
        log_->setPlaceholderText("The job's log");
        log_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        message_->setObjectName("message");
        message_->setWordWrap(true);
        message_->setContentsMargins(8, 3, 8, 3);
        message_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        QWidget* bar = sideBySide({open_, save_, cancel_, retry_, remove_, nullptr,
                                   button("Refresh", this, [this] { refresh(); })});
        bar->setContentsMargins(6, 3, 6, 3);
        addWidget(stacked({complaint_, list_, message_, bar}));
        addWidget(log_);
        setChildrenCollapsible(false);
        setHandleWidth(2);
        setSizes({3000, 2000});

        connect(&jobs, &JobBoard::changed, this, &JobsPanel::follow);
        connect(&jobs, &JobBoard::launched, this, [this] { list_->setCurrentItem(list_->topLevelItem(0)); });
        connect(&jobs, &JobBoard::failed, this, [this](const Error& error) { complaint_->display(error); });
        connect(list_, &QTreeWidget::currentItemChanged, this, &JobsPanel::followSelection);
        connect(list_, &QTreeWidget::itemActivated, open_, &QPushButton::click);
        follow();
    }

protected:
    void showEvent(QShowEvent* /*event*/) override { followSelection(); }

private:
    const JobRecord* selected() const {
        const int row = list_->indexOfTopLevelItem(list_->currentItem());
        return row < 0 || row >= std::ssize(jobs_.records()) ? nullptr : &jobs_.records()[row];
    }

    QPushButton* buttonFor(const QString& text, const std::function<void(const JobRecord&)>& action) {
        return button(text, this, [this, action] {
            complaint_->display(std::nullopt);
            action(JobRecord(*selected()));
        });
    }

    void follow() {
        const QSignalBlocker quiet(list_);
        const QString id = list_->currentItem() ? list_->currentItem()->text(0) : "";
        while (list_->topLevelItemCount() > std::ssize(jobs_.records())) delete list_->takeTopLevelItem(0);
        while (list_->topLevelItemCount() < std::ssize(jobs_.records())) new QTreeWidgetItem(list_);
        QTreeWidgetItem* current = list_->topLevelItem(0);
        for (int row = 0; const JobRecord& record : jobs_.records()) {
            QTreeWidgetItem* item = list_->topLevelItem(row++);
            describe(record, *item);
            if (item->text(0) == id) current = item;
        }
        if (current != list_->currentItem()) list_->setCurrentItem(current);
        followSelection();
    }

    void describe(const JobRecord& record, QTreeWidgetItem& item) const {
        const auto& [job, status, trouble] = record;
        const std::string doing = jobs_.doing(job.id);
        const QDateTime started = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(job.startedAt));
        for (int column = 0;
             const std::string& text :
             {job.id, job.cluster.name, !doing.empty() ? doing : status.word() + (trouble ? "?" : ""),
              std::format("{} of {}", status.partsShown().first, status.partsShown().second),
              job.startedAt > 0 ? started.toString("yyyy-MM-dd hh:mm").toStdString() : "",
              shortTitleOf(record)})
            item.setText(column++, QString::fromStdString(text));
        item.setToolTip(5, plainTip(QString::fromStdString(record.title())));
    }

    void followSelection() {
        const JobRecord* record = selected();
        const bool isFree = record && jobs_.doing(record->job.id).empty();
        const State state = record ? record->status.state : State::Unsent;
        for (QWidget* each : {open_, save_}) each->setEnabled(isFree && state == State::Done);
        cancel_->setEnabled(
            record && (record->status.isActive() || jobs_.doing(record->job.id).starts_with("sending")));
        retry_->setEnabled(isFree && state != State::Done && !record->status.isActive());
        remove_->setEnabled(isFree && (!record->status.isActive() || record->trouble));
        message_->setText(!record           ? "There are no jobs. Each form has Run on…, which starts one."
                          : record->trouble ? record->trouble->what()
                                            : QString::fromStdString(record->status.message));
        message_->setHidden(message_->text().isEmpty());
        readLog(record);
    }

    void readLog(const JobRecord* record) {
        const std::string id = record ? record->job.id : "";
        if (std::exchange(logged_, id) != id) reading_.cancel(), log_->clear(), loggedStatus_.reset();
        const bool isCurrent = record && loggedStatus_ == record->status &&
                               (!record->status.isActive() || sinceRead_.elapsed() < 1500);
        if (!record || isCurrent || !isVisible() || record->trouble || record->status.state == State::Unsent)
            return;
        if (reading_.isRunning() && loggedStatus_ == record->status) return;
        loggedStatus_ = record->status;
        sinceRead_.start();
        reading_.start([own = JobRecord{record->job.handle()}](const Progress&) { return logOf(own); },
                       [this](const std::string& text) { showLog(QString::fromStdString(text).trimmed()); },
                       [this](const Error& error) { showLog(error.what()); });
    }

    // It keeps to its end, unless the user has scrolled back.
    void showLog(const QString& text) {
        if (text == log_->toPlainText()) return;
        QScrollBar* bar = log_->verticalScrollBar();
        const int place = bar->value() == bar->maximum() ? INT_MAX : bar->value();
        log_->setPlainText(text);
        if (place == INT_MAX) return log_->moveCursor(QTextCursor::End);
        bar->setValue(place);
    }

    void refresh() {
        complaint_->display(std::nullopt);
        for (const JobRecord& record : jobs_.records()) allowLoginTo(record.job.cluster);
        loggedStatus_.reset();
        jobs_.reload();
    }

    void remove(const Job& job) {
        const bool holdsResult = job.output().empty() || job.output().starts_with(job.outputFolder());
        auto* box = new QMessageBox(QMessageBox::Question, "Fluxscope",
                                    holdsResult ? "Remove this job from the cluster, with its result?"
                                                : "Remove this job from the cluster? Its output stays.",
                                    QMessageBox::Yes | QMessageBox::Cancel, this);
        box->setAttribute(Qt::WA_DeleteOnClose);
        box->button(QMessageBox::Yes)->setObjectName("Yes");
        connect(box->button(QMessageBox::Yes), &QPushButton::clicked, this,
                [this, id = job.id] { jobs_.remove(id); });
        connect(box->addButton("Only forget it", QMessageBox::ActionRole), &QPushButton::clicked, this,
                [this, id = job.id] { jobs_.act(id, "removing", [id](const Progress&) { forgetJob(id); }); });
        box->open();
    }

    JobBoard& jobs_;
    Task reading_;
    std::string logged_;  // the job whose log is shown
    std::optional<JobStatus> loggedStatus_;
    QElapsedTimer sinceRead_;
    Notice* complaint_;
    QTreeWidget* list_ = new QTreeWidget;
    QLabel* message_ = plainLabel();
    QPlainTextEdit* log_ = new QPlainTextEdit;
    QPushButton* open_;
    QPushButton* save_ =
        buttonFor("Save a copy…", [this](const JobRecord& own) { saveResultCopy(own, jobs_, this); });
    QPushButton* cancel_ =
        buttonFor("Cancel job", [this](const JobRecord& own) { jobs_.cancel(own.job.id); });
    QPushButton* retry_ = buttonFor("Retry", [this](const JobRecord& own) { jobs_.retry(own.job.id); });
    QPushButton* remove_ = buttonFor("Remove job", [this](const JobRecord& own) { remove(own.job); });
};

}  // namespace

QWidget* makeJobsPanel(Studio& studio, JobBoard& jobs) { return new JobsPanel(studio, jobs); }

}  // namespace fluxscope
