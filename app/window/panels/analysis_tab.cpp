#include "app/window/panels/analysis_tab.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QLabel>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QTableView>
#include <algorithm>
#include <cmath>

#include "app/window/panels/panels.h"
#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/form.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/notice.h"
#include "app/window/widgets/result_plot.h"
#include "app/window/widgets/result_table.h"
#include "data/core/text.h"
#include "render/scene/labels.h"

namespace fluxscope {
namespace {

// A budget's rows, added up.
QString headlineOf(const Table& table) {
    QStringList terms;
    for (const std::string term : {"net", "uptake", "release"}) {
        const auto column = std::ranges::find(table.columns, term + "_TgC");
        if (column == table.columns.end()) return {};
        double sum = 0;
        for (const auto& row : table.rows) sum += std::get<double>(row[column - table.columns.begin()]);
        if (std::isnan(sum)) return {};
        terms << QString::fromStdString(term) + " " + numberLabel(sum, std::abs(sum) < 1e5 ? 5 : 7) + " Tg C";
    }
    return "All rows: " + terms.join(",  ");
}

Calendar calendarOf(const Source& source) {
    const auto timed = std::ranges::find_if(
        source.fields, [](const FieldPtr& field) { return field->info().time.has_value(); });
    return timed == source.fields.end() ? Calendar::Standard : (*timed)->info().time->calendar;
}

QString hintFor(const Parameter& parameter) {
    if (parameter.type == Parameter::Type::Region) return "W,S,E,N";
    if (parameter.type == Parameter::Type::Place) return "LON,LAT[,DEPTH]";
    if (parameter.type == Parameter::Type::Time) return "2010-07 or 2000/2014";
    return QString::fromStdString(parameter.fallback + " " + parameter.unit).trimmed();
}

}  // namespace

AnalysisTab::AnalysisTab(Studio& studio, int index)
    : studio_(studio),
      index_(index),
      formHolder_(stacked({})),
      notice_(new Notice(studio.document)),
      headline_(headingLabel({})),
      notes_(mutedLabel()),
      progress_(new QProgressBar),
      plot_(new ResultPlot),
      model_(new ResultTable(this)),
      table_(new QTableView),
      text_(new QPlainTextEdit) {
    headline_->setObjectName("headline");
    headline_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    headline_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    notes_->setContentsMargins(8, 2, 8, 2);
    table_->setModel(model_);
    table_->verticalHeader()->hide();
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    table_->horizontalHeader()->setResizeContentsPrecision(50);
    table_->setFrameShape(QFrame::NoFrame);
    text_->setReadOnly(true);
    text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    connect(&progressTimer_, &QTimer::timeout, this,
            [this] { progress_->setValue(qRound(100 * running_.fractionDone())); });

    connect(&studio.links, &Links::retrying, this, [this](Recovery recovery) {
        if (recovery == awaits_ && recovery != Recovery::Reopen && !writesFile()) run();
    });

    auto* views = new QSplitter;
    for (QWidget* view : std::initializer_list<QWidget*>{plot_, table_, text_}) views->addWidget(view);
    views->setSizes({1000, 1000, 1000});
    views->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    QScrollArea* form = scrolling(formHolder_);
    form->setFixedWidth(fontMetrics().horizontalAdvance('0') * 33);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(form);
    layout->addWidget(stacked({makeButtons(), notice_, views, notes_}), 1);
}

QWidget* AnalysisTab::makeButtons() {
    const auto button = [this](const QString& text, auto action) {
        auto* made = new QPushButton(text);
        made->setObjectName(text);
        connect(made, &QPushButton::clicked, this, action);
        return made;
    };
    busy_ = sideBySide({progress_, button("Cancel", [this] {
                            running_.cancel();
                            display(nullptr,
                                    Error("the analysis was cancelled", "change a value to run it again"));
                        })});
    actions_ = sideBySide(
        {button("Export…",
                [this] {
                    askWhereToSave(this, "Export the result", "Table (*.csv);;JSON (*.json);;Text (*.txt)",
                                   [this](const QString& file) { exportTo(file); });
                }),
         button("Copy as command", [this] {
             QApplication::clipboard()->setText(QString::fromStdString(commandLine(invocation_)));
         })});
    // Opening a workspace, or editing a form, must not write anything by itself.
    QWidget* start = button("Run", [this] { run(); });
    QWidget* bar = sideBySide({headline_, busy_, start, actions_});
    start->setVisible(writesFile());
    static_cast<QBoxLayout*>(bar->layout())->setStretch(0, 1);
    bar->setContentsMargins(8, 3, 6, 3);
    return bar;
}

Form* AnalysisTab::makeForm() {
    auto* form = new Form(studio_.document);
    for (const Parameter& parameter : operation(analysis().operation).parameters) {
        const std::string name = parameter.name;
        const Binding<std::string> value = {
            [this, name](const Workspace&) {
                return analysis().arguments.contains(name) ? analysis().arguments.at(name) : "";
            },
            [this, name](Workspace& workspace, const std::string& text) {
                auto& arguments = workspace.analyses[index_].arguments;
                arguments[name] = text;
                if (text.empty()) arguments.erase(name);
            }};
        const QString label = name == "var" ? "Variable" : columnTitle(name);
        if (parameter.type == Parameter::Type::Variable) {
            form->word(label, variableNames(studio_, analysis().source), "default", value);
        } else if (parameter.type == Parameter::Type::Choice) {
            form->word(label, parameter.choices, "default", value);
        } else if (parameter.type == Parameter::Type::Flag) {
            form->flag(label,
                       {[value](const Workspace& workspace) { return !value.get(workspace).empty(); },
                        [value](Workspace& workspace, bool on) { value.set(workspace, on ? "true" : ""); }});
        } else {
            form->text(label, hintFor(parameter), value);
        }
        form->findChild<QWidget*>(label)->setToolTip(plainTip(QString::fromStdString(parameter.help)));
    }
    return form;
}

void AnalysisTab::follow(int index) {
    index_ = index;
    const Invocation invocation = invocationOf(studio_.document.workspace(), analysis());
    const SourcePtr source = studio_.pool.source(analysis().source);
    const bool isStale = invocation != invocation_ || source != source_ || !source;
    if (!form_ || source != source_) {
        if (form_) form_->retire();
        formHolder_->layout()->addWidget(form_ = makeForm());
    }
    form_->refresh();
    invocation_ = invocation;
    source_ = source;
    if (isStale && !writesFile()) run();
    if (isStale && writesFile() && !running_.isRunning()) display(nullptr, std::nullopt);
}

bool AnalysisTab::writesFile() const {
    const std::vector<Parameter>& parameters = operation(analysis().operation).parameters;
    return std::ranges::count(parameters, "output", &Parameter::name) > 0;
}

void AnalysisTab::run() {
    running_.cancel();
    if (source_) {
        running_.start(
            [invocation = invocation_, source = source_](const Progress& progress) {
                return std::make_shared<const Result>(runOperation(invocation, source, progress));
            },
            [this](const std::shared_ptr<const Result>& result) { display(result, std::nullopt); },
            [this](const Error& error) { display(nullptr, error); });
    }
    // A result is never left beside a form that it does not belong to.
    display(nullptr, studio_.pool.error(analysis().source));
}

void AnalysisTab::display(const std::shared_ptr<const Result>& result, const std::optional<Error>& error) {
    model_->setTable(result ? &result->table : nullptr);
    result_ = result;
    const bool isText = result && result->table.columns.empty();
    notice_->display(error, analysis().source);
    awaits_ = error ? error->recovery : Recovery::None;
    studio_.links.report(this, error);
    progress_->setValue(0);
    busy_->setVisible(running_.isRunning());
    running_.isRunning() ? progressTimer_.start(100) : progressTimer_.stop();
    actions_->setEnabled(result != nullptr);
    headline_->setText(result ? headlineOf(result->table) : "");
    notes_->setText(result ? QString::fromStdString(join(result->notes, " ")) : "");
    notes_->setVisible(!notes_->text().isEmpty());
    text_->setPlainText(isText ? QString::fromStdString(result->text) : "");
    text_->setVisible(isText);
    plot_->setVisible(!isText);
    table_->setVisible(!isText);
    table_->resizeColumnsToContents();
    plot();
}

void AnalysisTab::plot() {
    result_ ? plot_->display(result_->table, calendarOf(*source_)) : plot_->display({}, {});
}

void AnalysisTab::changeEvent(QEvent* event) {
    // Later, when the plot has the new colours too.
    if (event->type() == QEvent::PaletteChange) QTimer::singleShot(0, this, &AnalysisTab::plot);
}

void AnalysisTab::exportTo(const QString& file) {
    if (!result_) return;
    saving_.start(
        [result = result_, invocation = invocation_, path = file.toStdString()](const Progress&) {
            saveResult(*result, invocation, path);
            return true;
        },
        [this](bool) { notice_->display(std::nullopt); },
        [this](const Error& error) { notice_->display(error); });
}

}  // namespace fluxscope
