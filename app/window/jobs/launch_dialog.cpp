#include "app/window/jobs/launch_dialog.h"

#include <QComboBox>
#include <QDialog>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>

#include "app/window/jobs/clusters_dialog.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/notice.h"
#include "app/workspace/workspace_job.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

std::string usualOutputOf(const Invocation& invocation) {
    if (invocation.arguments.contains("output")) return invocation.arguments.at("output");
    const Operation& declared = operation(invocation.operation);
    const std::vector<std::string> endings = endingsOfOutput(declared);
    // Paths and boxes are shown with their table.
    return endings.empty() || isOneOf(declared.name, {"advect", "nest"})
               ? ""
               : join(split(declared.name), "_") + endings[0];
}

class LaunchDialog : public QDialog {
public:
    LaunchDialog(Invocation invocation, Studio& studio, JobBoard& jobs, QWidget* parent)
        : QDialog(parent),
          invocation_(std::move(invocation)),
          jobs_(jobs),
          notice_(new Notice(studio.document)) {
        const Operation& declared = operation(invocation_.operation);
        if (!declared.plan) workspace_ = studio.document.workspace();
        setObjectName("launch");
        setWindowTitle(QString::fromStdString("Run " + declared.name + " on a cluster"));
        setAttribute(Qt::WA_DeleteOnClose);
        parts_->setRange(0, 100'000);
        parts_->setSpecialValueText("By its size");
        output_->setText(QString::fromStdString(usualOutputOf(invocation_)));
        output_->setPlaceholderText(mayWrite(declared) ? "None, for the table alone" : "");
        output_->setToolTip(
            "A name alone is kept in the job's folder. Or give an address: ssh://, s3:// or gs://.");
        profile_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        script_->setReadOnly(true);
        script_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        copying_->setWordWrap(true);

        auto* form = new QFormLayout(this);
        const auto row = [form](const QString& label, QWidget* control, QWidget* beside = nullptr) {
            control->setObjectName(label);
            form->addRow(label, beside ? sideBySide({control, beside}) : control);
        };
        row("Profile", profile_, button("Clusters…", this, [this] { editProfiles(); }));
        row("Parts", parts_);
        row("Output", output_);
        row("Inputs", copying_);
        row("Script", script_);
        form->setRowVisible(output_, mayWrite(declared) || onlyWrites(declared));
        form->addRow(notice_);
        form->addRow(sideBySide({nullptr, button("Cancel", this, [this] { reject(); }), launch_}));
        resize(fontMetrics().horizontalAdvance('0') * 92, fontMetrics().height() * 27);

        notice_->offerReconnect([this] { allowLogin(), draft(); });
        typing_.setSingleShot(true);
        connect(&typing_, &QTimer::timeout, this, &LaunchDialog::draft);
        connect(profile_, &QComboBox::activated, this, [this] { allowLogin(), draft(); });
        connect(parts_, &QSpinBox::valueChanged, this, &LaunchDialog::draftSoon);
        connect(output_, &QLineEdit::textChanged, this, &LaunchDialog::draftSoon);
    }

    void loadProfiles() try {
        launch_->setEnabled(false);
        // That of the last job is likely to be wanted again.
        const QString chosen = profile_->count() > 0 || jobs_.records().empty()
                                   ? profile_->currentText()
                                   : QString::fromStdString(jobs_.records()[0].job.cluster.name);
        clusters_ = savedClusters();
        profile_->clear();
        for (const Cluster& cluster : clusters_) profile_->addItem(QString::fromStdString(cluster.name));
        profile_->setCurrentText(chosen);
        if (clusters_.empty()) throw Error("there is no cluster profile yet", "add one with Clusters…");
        allowLogin();
        draft();
    } catch (...) {
        notice_->display(currentError());
    }

private:
    void allowLogin() { allowLoginTo(clusters_.at(profile_->currentIndex())); }

    void editProfiles() try {
        connect(editClusters(this), &QDialog::finished, this, &LaunchDialog::loadProfiles);
    } catch (...) {
        notice_->display(currentError());
    }

    void draftSoon() {
        drafting_.cancel();
        launch_->setEnabled(false);
        typing_.start(300);
    }

    void draft() {
        if (profile_->currentIndex() < 0) return;
        launch_->setEnabled(false);
        notice_->display(std::nullopt);
        copying_->setText("…");
        Invocation invocation = invocation_;
        invocation.arguments["output"] = output_->text().trimmed().toStdString();
        if (invocation.arguments["output"].empty()) invocation.arguments.erase("output");
        drafting_.start(
            [invocation, workspace = workspace_, cluster = clusters_.at(profile_->currentIndex()),
             wishes = Wishes{parts_->value() > 0 ? parts_->value() : -1, true}](const Progress&) {
                Job job = jobFor(invocation, workspace, cluster, wishes);
                return std::pair(job, copyingText(job));
            },
            [this](const std::pair<Job, std::string>& made) {
                job_ = made.first;
                copying_->setText(made.second.empty() ? "Nothing needs to be copied."
                                                      : QString::fromStdString(made.second));
                script_->setPlainText(QString::fromStdString(scriptOf(job_)));
                launch_->setEnabled(true);
            },
            [this](const Error& error) {
                copying_->clear();
                script_->clear();
                notice_->display(error);
            });
    }

    Invocation invocation_;
    std::optional<Workspace> workspace_;
    JobBoard& jobs_;
    std::vector<Cluster> clusters_;
    Job job_;
    Task drafting_;
    QTimer typing_;
    Notice* notice_;
    QComboBox* profile_ = new QComboBox;
    QSpinBox* parts_ = new QSpinBox;
    QLineEdit* output_ = new QLineEdit;
    QLabel* copying_ = plainLabel();
    QPlainTextEdit* script_ = new QPlainTextEdit;
    QPushButton* launch_ = button("Launch", this, [this] {
        accept();
        jobs_.launch(job_);
    });
};

}  // namespace

void offerLaunch(const Invocation& invocation, Studio& studio, JobBoard& jobs, QWidget* parent) {
    auto* dialog = new LaunchDialog(invocation, studio, jobs, parent);
    dialog->loadProfiles();
    dialog->open();
}

}  // namespace fluxscope
