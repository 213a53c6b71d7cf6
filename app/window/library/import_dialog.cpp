#include "app/window/library/import_dialog.h"

#include <QComboBox>
#include <QDialog>
#include <QDir>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QTableWidget>
#include <format>

#include "analysis/import/importer.h"
#include "app/window/model/edits.h"
#include "app/window/model/task.h"
#include "app/window/panels/panels.h"
#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/notice.h"
#include "data/core/text.h"
#include "data/source/paths.h"

namespace fluxscope {
namespace {

enum Column : uint8_t { Heading, Role, Variable, Units, Example };

class ImportDialog : public QDialog {
public:
    ImportDialog(std::vector<std::string> files, Studio& studio, QWidget* parent)
        : QDialog(parent),
          files_(std::move(files)),
          options_(files_.size()),
          studio_(studio),
          notice_(new Notice(studio.document)) {
        setObjectName("import");
        setWindowTitle("Import observations");
        setAttribute(Qt::WA_DeleteOnClose);
        const int open = librarySource(studio);
        library_->setText(open < 0
                              ? QDir::home().filePath("observations")
                              : QString::fromStdString(studio.document.workspace().sources[open].paths[0]));
        for (const std::string& file : files_) file_->addItem(sourceName({{file}}));
        columns_->setObjectName("columns");
        columns_->setHorizontalHeaderLabels({"Heading", "Is", "Variable", "Units", "Example"});
        columns_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
        columns_->verticalHeader()->hide();
        columns_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 10);
        report_->setObjectName("report");
        progress_->hide();

        auto* form = new QFormLayout(this);
        library_->setObjectName("Library");
        form->addRow("Library", sideBySide({library_, button("…", this, [this] {
                                                askWhatToOpen(this, true,
                                                              [this](const QStringList& chosen) {
                                                                  library_->setText(chosen.value(0)),
                                                                      preview();
                                                              },
                                                              {});
                                            })}));
        form->addRow("File", file_);
        form->addRow(columns_);
        form->addRow("Times", sideBySide({line("utc-offset", "Hours ahead of UTC"),
                                          choice("stamp", "Stamps as the format has them"),
                                          choice("day-order", "Day and month as the dates show")}));
        form->addRow("Platform", sideBySide({line("platform", "Its name, if the file has none"),
                                             line("at", "LON,LAT, if the file has none")}));
        form->addRow("Values", sideBySide({line("good-flags", "Good flags, such as 1,2"),
                                           line("missing", "Another mark of a missing one")}));
        form->addRow(notice_);
        form->addRow(report_);
        form->addRow(sideBySide({progress_, nullptr, button("Close", this, [this] { reject(); }), import_}));
        resize(fontMetrics().horizontalAdvance('0') * 116, fontMetrics().height() * 38);

        connect(library_, &QLineEdit::editingFinished, this, &ImportDialog::preview);
        connect(file_, &QComboBox::currentIndexChanged, this, &ImportDialog::preview);
        connect(columns_, &QTableWidget::cellChanged, this, &ImportDialog::rename);
        connect(&ticks_, &QTimer::timeout, this,
                [this] { progress_->setValue(qRound(100 * importing_.fractionDone())); });
        preview();
    }

private:
    ImportOptions& options() { return options_.at(file_->currentIndex()); }
    std::string folder() const { return absolutePath(library_->text().trimmed().toStdString()); }

    // The offset from UTC holds for all the files, and the others for the one on show.
    void set(const std::string& option, const QString& value) {
        for (ImportOptions& each : option == "utc-offset" ? std::span(options_) : std::span(&options(), 1))
            value.isEmpty() ? void(each.erase(option)) : void(each[option] = value.toStdString());
    }

    QWidget* line(const std::string& option, const QString& hint) {
        auto* edit = new QLineEdit;
        edit->setPlaceholderText(hint);
        connect(edit, &QLineEdit::textEdited, this,
                [=, this](const QString& text) { set(option, text.trimmed()); });
        return controlOf(option, edit, [edit](const QString& text) {
            edit->text().trimmed() == text ? void() : edit->setText(text);
        });
    }

    QWidget* choice(const std::string& option, const QString& blank) {
        auto* box = new QComboBox;
        box->addItem(blank, "");
        for (const std::string& word : declared(option).choices)
            box->addItem(QString::fromStdString(word), QString::fromStdString(word));
        connect(box, &QComboBox::activated, this, [=, this] { set(option, box->currentData().toString()); });
        return controlOf(option, box,
                         [box](const QString& text) { box->setCurrentIndex(box->findData(text)); });
    }

    static const Parameter& declared(const std::string& option) {
        return *std::ranges::find(operation("import").parameters, option, &Parameter::name);
    }

    QWidget* controlOf(const std::string& option, QWidget* control,
                       std::function<void(const QString&)> show) {
        control->setObjectName(option);
        control->setToolTip(plainTip(QString::fromStdString(declared(option).help)));
        shows_[option] = std::move(show);
        return control;
    }

    void mean(const QString& heading, const QString& meaning) {
        std::map<std::string, std::string> meanings = meaningsIn(options());
        meanings[heading.toStdString()] = meaning.toStdString();
        set("column", QString::fromStdString(linesOfMeanings(meanings)));
        preview();
    }

    void rename(int row) {
        const auto at = [&](Column column) { return columns_->item(row, column)->text().trimmed(); };
        const QString name = at(Variable).isEmpty() ? at(Heading) : at(Variable);
        mean(at(Heading), name + " [" + at(Units) + "]");
    }

    void preview() {
        previewing_.start(
            [file = files_.at(file_->currentIndex()), library = folder(), given = options()](
                const Progress&) { return std::make_shared<const Preview>(file, library, given); },
            [this](const std::shared_ptr<const Preview>& made) { display(*made); },
            [this](const Error& error) { notice_->display(Error(error.cause, error.remedy)); });
    }

    void display(const Preview& preview) {
        const QSignalBlocker quiet(columns_);
        const Table table = preview.table();
        for (const auto& [option, show] : shows_) {
            const ImportOptions& known = options().contains(option) ? options() : preview.options;
            show(known.contains(option) ? QString::fromStdString(known.at(option)) : "");
        }
        columns_->setRowCount(std::ssize(table.rows));
        for (int row = 0; row < columns_->rowCount(); ++row) {
            const auto text = [&](const char* name) {
                return QString::fromStdString(std::get<std::string>(table.rows[row][columnOf(table, name)]));
            };
            for (const auto& [column, name] : {std::pair(Heading, "heading"),
                                               {Variable, "variable"},
                                               {Units, "units"},
                                               {Example, "example"}}) {
                auto* item = new QTableWidgetItem(text(name));
                if ((column != Variable && column != Units) || text("role") != "value")
                    item->setFlags(Qt::ItemIsEnabled);
                columns_->setItem(row, column, item);
            }
            auto* role = new QComboBox;
            role->addItem("value");
            for (const std::string& each : roles) role->addItem(QString::fromStdString(each));
            role->setCurrentText(text("role"));
            role->setFocusPolicy(Qt::StrongFocus);
            connect(role, &QComboBox::textActivated, this,
                    [this, heading = text("heading")](const QString& chosen) {
                        mean(heading, chosen == "value" ? "[]" : chosen);
                    });
            columns_->setCellWidget(row, Role, role);
        }
        if (!hasFailed_) notice_->display(std::nullopt);
    }

    // One after another, and up to the first that fails, which is then on show.
    void importFrom(size_t index) {
        const bool isOver = index == files_.size();
        progress_->setHidden(isOver);
        import_->setEnabled(isOver);
        isOver ? ticks_.stop() : ticks_.start(100);
        if (isOver) return;
        Invocation invocation = {"import", {{files_[index]}}, options_[index]};
        invocation.arguments["into"] = folder();
        importing_.start(
            [invocation](const Progress& progress) {
                return runOperation(invocation, openSourceOf(invocation), progress);
            },
            [=, this, library = folder()](const Result& result) {
                const std::vector<Cell>& row = result.table.rows[0];
                const auto count = [&](const char* name) {
                    return numberText(std::get<double>(row[columnOf(result.table, name)]));
                };
                said_ << file_->itemText(index) +
                             QString::fromStdString(
                                 row[1] == Cell("unchanged")
                                     ? " adds nothing."
                                     : std::format(" is version {}: {} added, {} removed, {} changed.",
                                                   count("version"), count("added"), count("removed"),
                                                   count("changed")));
                for (const std::string& note : result.notes)
                    said_ << "    " + QString::fromStdString(note).section(": ", 1);
                report_->setText(said_.last(std::min<qsizetype>(said_.size(), 8)).join('\n'));
                studio_.pool.reopenLibraries();
                if (index + 1 == files_.size()) Q_EMIT studio_.wantsOpened(library);
                importFrom(index + 1);
            },
            [=, this](const Error& error) {
                hasFailed_ = true;
                file_->setCurrentIndex(static_cast<int>(index));
                notice_->display(Error(
                    error.cause.substr(error.cause.starts_with(files_[index]) ? files_[index].size() + 2 : 0),
                    error.remedy));
                if (QWidget* control =
                        error.questions.empty()
                            ? nullptr
                            : findChild<QWidget*>(QString::fromStdString(error.questions[0].attribute)))
                    control->setFocus();
                importFrom(files_.size());
            });
    }

    std::vector<std::string> files_;
    std::vector<ImportOptions> options_;
    Studio& studio_;
    Task previewing_;
    Task importing_;
    QTimer ticks_;
    bool hasFailed_ = false;
    QStringList said_;
    std::map<std::string, std::function<void(const QString&)>> shows_;
    Notice* notice_;
    QLineEdit* library_ = new QLineEdit;
    QComboBox* file_ = new QComboBox;
    QTableWidget* columns_ = new QTableWidget(0, 5);
    QLabel* report_ = mutedLabel();
    QProgressBar* progress_ = new QProgressBar;
    QPushButton* import_ = button("Import", this, [this] {
        hasFailed_ = false;
        said_.clear();
        notice_->display(std::nullopt);
        importFrom(0);
    });
};

}  // namespace

void offerImport(const std::vector<std::string>& files, Studio& studio, QWidget* parent) {
    if (!files.empty()) (new ImportDialog(files, studio, parent))->show();
}

}  // namespace fluxscope
