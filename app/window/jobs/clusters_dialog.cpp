#include "app/window/jobs/clusters_dialog.h"

#include <QComboBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <mutex>

#include "analysis/cluster/trial.h"
#include "app/window/jobs/job_board.h"
#include "app/window/widgets/layouts.h"

namespace fluxscope {
namespace {

// Its controls edit one profile in place, and are named after their labels.
class ClusterForm : public QWidget {
public:
    explicit ClusterForm(std::function<void()> edited) : edited_(std::move(edited)) {
        layout_->setContentsMargins(0, 0, 0, 0);
        layout_->setVerticalSpacing(4);
        line("Name", &Cluster::name, "");
        line("Host", &Cluster::host, "As for ssh; none if this machine is of the cluster");
        auto* engine = new QComboBox;
        engine->addItems({"Slurm", "Spark"});
        connect(engine, &QComboBox::currentTextChanged, this,
                [this](const QString& name) { set(&Cluster::engine, name.toLower().toStdString()); });
        add("Engine", engine,
            [engine](const Cluster& own) { engine->setCurrentIndex(own.engine == "spark"); });
        onlyFor("spark", line("Master", &Cluster::master, "yarn, spark://HOST:7077 or k8s://…"));
        line("Partition", &Cluster::partition, "Or YARN's queue; none for the usual one");
        onlyFor("slurm", line("Account", &Cluster::account, "None for the usual one"));
        onlyFor("slurm", line("Time", &Cluster::time, "For each part, as H:MM:SS"));
        layout_->addRow("Each part has", sideBySide({number("Memory", &Cluster::memoryGb, 0.1, " GB"),
                                                     number("CPUs", &Cluster::cpus, 1, " CPUs"),
                                                     number("GPUs", &Cluster::gpus, 0, " GPUs")}));
        layout_->addRow("At most", number("Most parts", &Cluster::mostParts, 1, " parts"));
        line("Scratch folder", &Cluster::scratch, "One that the nodes share, or s3://BUCKET/FOLDER");
        line("Program", &Cluster::program, "Its path on the nodes; none for that of the host");
        lines("Set-up lines", &Cluster::setup, "module load fluxscope");
        lines("More options", &Cluster::options, "For sbatch or spark-submit, one to a line");
    }

    // Null for none.
    void edit(Cluster* cluster) {
        cluster_ = nullptr;
        for (const auto& show : shows_) show(cluster ? *cluster : Cluster());
        cluster_ = cluster;
        setEnabled(cluster != nullptr);
        showRows();
    }

private:
    template <class Value>
    void set(Value Cluster::* member, const Value& value) {
        if (!cluster_) return;
        cluster_->*member = value;
        showRows();
        edited_();
    }

    void add(const QString& label, QWidget* control, std::function<void(const Cluster&)> show) {
        control->setObjectName(label);
        layout_->addRow(label, control);
        shows_.push_back(std::move(show));
    }

    QWidget* line(const QString& label, std::string Cluster::* member, const QString& hint) {
        auto* edit = new QLineEdit;
        edit->setPlaceholderText(hint);
        connect(edit, &QLineEdit::textChanged, this,
                [=, this](const QString& text) { set(member, text.trimmed().toStdString()); });
        add(label, edit, [=](const Cluster& own) { edit->setText(QString::fromStdString(own.*member)); });
        return edit;
    }

    void lines(const QString& label, std::string Cluster::* member, const QString& hint) {
        auto* edit = new QPlainTextEdit;
        edit->setPlaceholderText(hint);
        edit->setTabChangesFocus(true);
        edit->setLineWrapMode(QPlainTextEdit::NoWrap);
        edit->setFixedHeight(4 * fontMetrics().height());
        connect(edit, &QPlainTextEdit::textChanged, this,
                [=, this] { set(member, edit->toPlainText().toStdString()); });
        add(label, edit,
            [=](const Cluster& own) { edit->setPlainText(QString::fromStdString(own.*member)); });
    }

    template <class Number>
    QWidget* number(const QString& name, Number Cluster::* member, double least, const QString& unit) {
        auto* box = new QDoubleSpinBox;
        box->setObjectName(name);
        box->setDecimals(std::is_integral_v<Number> ? 0 : 1);
        box->setRange(least, 1e5);
        box->setSuffix(unit);
        connect(box, &QDoubleSpinBox::valueChanged, this,
                [=, this](double value) { set(member, static_cast<Number>(value)); });
        shows_.emplace_back([=](const Cluster& own) { box->setValue(own.*member); });
        return box;
    }

    void onlyFor(const std::string& engine, QWidget* control) { engineOf_.emplace(control, engine); }

    void showRows() {
        for (const auto& [control, engine] : engineOf_)
            layout_->setRowVisible(control, engine == (cluster_ ? cluster_->engine : Cluster().engine));
    }

    QFormLayout* layout_ = new QFormLayout(this);
    Cluster* cluster_ = nullptr;
    std::function<void()> edited_;
    std::vector<std::function<void(const Cluster&)>> shows_;
    std::map<QWidget*, std::string> engineOf_;
};

class ClustersDialog : public QDialog {
public:
    ClustersDialog(std::vector<Cluster> clusters, QWidget* parent)
        : QDialog(parent), clusters_(std::move(clusters)) {
        setObjectName("clusters");
        setWindowTitle("Clusters");
        setAttribute(Qt::WA_DeleteOnClose);
        report_->setObjectName("report");
        report_->setReadOnly(true);
        report_->setPlaceholderText(
            "Test connection saves the profiles, and runs a small job with this one.");
        report_->setMinimumHeight(8 * fontMetrics().lineSpacing());
        list_->setFixedWidth(fontMetrics().horizontalAdvance('0') * 22);
        for (const Cluster& cluster : clusters_) list_->addItem(QString::fromStdString(cluster.name));
        connect(list_, &QListWidget::currentRowChanged, this, &ClustersDialog::follow);
        connect(&ticks_, &QTimer::timeout, this, &ClustersDialog::showSteps);

        auto* layout = new QGridLayout(this);
        layout->addWidget(list_, 0, 0, 2, 1);
        layout->addWidget(form_, 0, 1);
        layout->addWidget(report_, 1, 1);
        layout->addWidget(sideBySide({button("Add", this, [this] { add(); }), remove_}), 2, 0);
        layout->addWidget(sideBySide({test_, nullptr, button("Cancel", this, [this] { reject(); }),
                                      button("Save", this, [this] { save() ? accept() : void(); })}),
                          2, 1);
        layout->setRowStretch(1, 1);
        layout->setColumnStretch(1, 1);
        clusters_.empty() ? add() : list_->setCurrentRow(0);
        resize(fontMetrics().horizontalAdvance('0') * 100, 0);
    }

private:
    // What a trial has said so far, from its own thread.
    struct Steps {
        std::mutex mutex;
        QStringList said;
    };

    void follow() {
        const int row = list_->currentRow();
        form_->edit(row < 0 ? nullptr : &clusters_.at(row));
        for (QWidget* each : {remove_, test_}) each->setEnabled(row >= 0);
        testing_.cancel();
        ticks_.stop();
        report_->clear();
    }

    void add() {
        form_->edit(nullptr);
        clusters_.push_back(
            {.name = "cluster" + (clusters_.empty() ? "" : std::to_string(clusters_.size() + 1))});
        list_->addItem(QString::fromStdString(clusters_.back().name));
        list_->setCurrentRow(list_->count() - 1);
    }

    void remove() {
        const int row = list_->currentRow();
        list_->setCurrentRow(-1);
        clusters_.erase(clusters_.begin() + row);
        delete list_->takeItem(row);
        list_->setCurrentRow(std::min(row, list_->count() - 1));
    }

    bool save() try {
        saveClusters(clusters_);
        return true;
    } catch (...) {
        report_->setPlainText(QString("✗ ") + currentError().what());
        return false;
    }

    void test() {
        if (!save()) return;
        const Cluster cluster = clusters_.at(list_->currentRow());
        allowLoginTo(cluster);
        const auto steps = steps_ = std::make_shared<Steps>();
        const auto say = [steps](const TrialStep& step) {
            const std::scoped_lock lock(steps->mutex);
            steps->said << QString::fromStdString((step.hasPassed ? "✓ " : "✗ ") + step.sentence);
        };
        testing_.start([=](const Progress& progress) { return tryCluster(cluster, say, progress), true; },
                       [](bool) {}, [=](const Error& error) { say({error.what(), false}); });
        ticks_.start(100);
    }

    void showSteps() {
        const std::scoped_lock lock(steps_->mutex);
        const QString text = (steps_->said + QStringList(testing_.isRunning() ? 1 : 0, "…")).join('\n');
        if (text != report_->toPlainText()) report_->setPlainText(text);
        if (!testing_.isRunning()) ticks_.stop();
    }

    std::vector<Cluster> clusters_;
    Task testing_;
    QTimer ticks_;
    std::shared_ptr<Steps> steps_;
    QListWidget* list_ = new QListWidget;
    ClusterForm* form_ = new ClusterForm([this] {
        list_->currentItem()->setText(QString::fromStdString(clusters_.at(list_->currentRow()).name));
    });
    QPlainTextEdit* report_ = new QPlainTextEdit;
    QPushButton* remove_ = button("Remove", this, [this] { remove(); });
    QPushButton* test_ = button("Test connection", this, [this] { test(); });
};

}  // namespace

QDialog* editClusters(QWidget* parent) {
    auto* dialog = new ClustersDialog(savedClusters(), parent);
    dialog->open();
    return dialog;
}

}  // namespace fluxscope
