#include "app/window/analysis/analysis_tab.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>

#include "analysis/operation/writing.h"
#include "app/window/analysis/analysis_form.h"
#include "app/window/analysis/result_view.h"
#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/notice.h"
#include "app/workspace/drawn_shapes.h"
#include "data/core/text.h"
#include "data/source/formulas.h"
#include "render/scene/labels.h"
#include "render/scene/timeline.h"

namespace fluxscope {
namespace {

// A budget's rows, added up.
QString headlineOf(const Table& table) {
    QStringList terms;
    for (const std::string term : {"net", "uptake", "release"}) {
        const int column = columnOf(table, term + "_TgC");
        if (column < 0) return {};
        double sum = 0;
        for (const auto& row : table.rows) sum += std::get<double>(row[column]);
        if (std::isnan(sum)) return {};
        terms << QString::fromStdString(term) + " " + numberLabel(sum, std::abs(sum) < 1e5 ? 5 : 7) + " Tg C";
    }
    return "All rows: " + terms.join(",  ");
}

bool has(const Operation& operation, const std::string& option) {
    return std::ranges::count(operation.parameters, option, &Parameter::name) > 0;
}

}  // namespace

AnalysisTab::AnalysisTab(Studio& studio, int index)
    : studio_(studio),
      index_(index),
      operation_(operation(analysis().operation)),
      formHolder_(stacked({})),
      notice_(new Notice(studio.document)),
      headline_(headingLabel({})),
      progress_(new QProgressBar),
      followsCursor_(new QPushButton("Follow the cursor")),
      followsTime_(new QPushButton("Follow the timeline")),
      view_(new ResultView(studio)) {
    headline_->setObjectName("headline");
    headline_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    headline_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    patience_.setSingleShot(true);
    connect(&patience_, &QTimer::timeout, this, &AnalysisTab::run);
    connect(&progressTimer_, &QTimer::timeout, this, &AnalysisTab::showProgress);
    connect(&studio.document, &Document::timeMoved, this, &AnalysisTab::catchUp);
    connect(&studio, &Studio::hovered, this, [this](std::optional<LonLat> place) {
        cursor_ = place;
        catchUp();
    });
    connect(&studio.links, &Links::retrying, this, [this](Recovery recovery) {
        if (recovery == awaits_ && recovery != Recovery::Reopen && !runsOnlyWhenAsked(operation_)) run();
    });

    QScrollArea* form = scrolling(formHolder_);
    form->setFixedWidth(fontMetrics().horizontalAdvance('0') * (operation_.name == "sql" ? 64 : 42));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(form);
    layout->addWidget(stacked({makeButtons(), notice_, view_}), 1);
}

QWidget* AnalysisTab::makeButtons() {
    const auto button = [this](const QString& text, bool isOffered, const auto& action) {
        QPushButton* made = fluxscope::button(text, this, action);
        if (!isOffered) made->hide();
        return made;
    };
    busy_ = sideBySide({progress_, button("Cancel", true, [this] {
                            patience_.stop();
                            saving_.cancel();
                            if (!running_.isRunning()) return showProgress();
                            running_.cancel();
                            display(nullptr,
                                    Error("the analysis was cancelled", "change a value to run it again"));
                        })});
    const bool givesMaps = mayWrite(operation_) && operation_.name != "advect" && !operation_.writesTables;
    const QString formats = QString("Table (*.csv);;Workbook (*.xlsx);;JSON (*.json);;Text (*.txt)") +
                            (givesMaps                 ? ";;Maps as NetCDF (*.nc);;Maps as GeoTIFF (*.tif)"
                             : operation_.writesTables ? ";;Parquet (*.parquet)"
                             : mayWrite(operation_)    ? ";;CF trajectories (*.nc)"
                                                       : "");
    actions_ =
        sideBySide({button("Add as variable", operation_.name == "calc", [this] { addAsVariables(); }),
                    button("Save and show…", givesMaps,
                           [this] {
                               askWhereToSave(this, "Save the maps", "NetCDF (*.nc)",
                                              [this](const QString& file) { exportTo(file, true); });
                           }),
                    button("Add to figure",
                           !runsOnlyWhenAsked(operation_) &&
                               !isOneOf(operation_.name, {"sql", "check", "versions", "changes"}),
                           [this] { addToFigure(); }),
                    button("Export…", true,
                           [this, formats] {
                               askWhereToSave(this, "Export the result", formats,
                                              [this](const QString& file) { exportTo(file, false); });
                           }),
                    button("Copy as command", true, [this] {
                        QApplication::clipboard()->setText(QString::fromStdString(commandLine(shown_)));
                    })});
    QWidget* bar = sideBySide(
        {headline_, busy_, followsCursor_, followsTime_,
         button("Run", runsOnlyWhenAsked(operation_), [this] { run(); }),
         button("Run on…", !operation_.changesLibrary, [this] { Q_EMIT studio_.wantsJob(wanted()); }),
         actions_});
    followsTime_->setVisible(isOfOneTime(operation_.name) ||
                             isOneOf(operation_.name, {"transport", "transport-map"}));
    followsCursor_->setVisible(has(operation_, "at") && !operation_.changesLibrary);
    for (QPushButton* box : {followsCursor_, followsTime_}) {
        box->setObjectName(box->text());
        box->setCheckable(true);
        box->setStyleSheet(":checked { background: palette(highlight); color: palette(highlighted-text); }");
        box->setChecked(box == followsTime_ && isOfOneTime(operation_.name));
        connect(box, &QPushButton::toggled, this, &AnalysisTab::catchUp);
    }
    static_cast<QBoxLayout*>(bar->layout())->setStretch(0, 1);
    bar->setContentsMargins(8, 3, 6, 3);
    return bar;
}

Invocation AnalysisTab::wanted() const {
    Invocation invocation = stated_;
    Analysis own = {invocation.operation, 0, invocation.arguments};
    if (mayWrite(operation_)) own.arguments.erase("output");
    if (followsCursor_->isChecked() && cursor_)
        replaceShape(own, {DrawnShape::Kind::Point, {*cursor_}, "at"});
    const TimeAxis* axis = source_ ? timeAxisOf(*source_, own) : nullptr;
    const std::optional<double> months = studio_.monthsNow();
    if (followsTime_->isChecked() && axis && months)
        own.arguments.try_emplace("time", stepText(*axis, nearestStep(*axis, *months)));
    invocation.arguments = own.arguments;
    return invocation;
}

void AnalysisTab::follow(int index) {
    index_ = index;
    const Invocation stated = invocationOf(studio_.document.workspace(), analysis());
    const SourcePtr source = studio_.pool.source(analysis().source);
    if (studio_.pool.sources() != std::exchange(sources_, studio_.pool.sources()) || !form_) {
        if (form_) form_->retire();
        formHolder_->layout()->addWidget(form_ = makeAnalysisForm(studio_, index_));
    }
    form_->refresh();
    const bool isSameSource = std::exchange(source_, source) == source && source;
    if (std::exchange(stated_, stated) == stated && (isSameSource || operation_.changesLibrary)) return;
    const bool isDragged = studio_.isInGesture() && QApplication::mouseButtons() == Qt::LeftButton;
    if (runsOnlyWhenAsked(operation_)) {
        if (!running_.isRunning()) display(nullptr, std::nullopt);
    } else if (isSameSource && isDragged) {
        // While a shape is dragged, quick results keep coming, and slow ones wait for it to rest.
        patience_.start(300);
        catchUp();
    } else {
        run();
        // A result is never left beside a form that it does not belong to.
        display(nullptr, studio_.pool.error(analysis().source));
    }
}

void AnalysisTab::showEvent(QShowEvent* /*event*/) { catchUp(); }

void AnalysisTab::catchUp() {
    if (isVisible() && source_ && !runsOnlyWhenAsked(operation_) && !running_.isRunning() &&
        wanted() != started_)
        run();
}

void AnalysisTab::run() {
    patience_.stop();
    running_.cancel();
    started_ = wanted();
    if (!source_) return;
    const auto finish = [this](const std::shared_ptr<const Result>& result,
                               const std::optional<Error>& error) {
        shown_ = started_;
        display(result, error);
        if (operation_.changesLibrary) studio_.pool.reopenLibraries();
        catchUp();
    };
    running_.start(
        [invocation = started_, source = source_](const Progress& progress) {
            return std::make_shared<const Result>(runOperation(invocation, source, progress, true));
        },
        [finish](const std::shared_ptr<const Result>& result) { finish(result, std::nullopt); },
        [finish](const Error& error) { finish(nullptr, error); });
    // A bar that flashed for each move of the cursor would shift the buttons about.
    result_ ? progressTimer_.start(250) : showProgress();
}

void AnalysisTab::display(const std::shared_ptr<const Result>& result, const std::optional<Error>& error) {
    result_ = result;
    notice_->display(error, analysis().source);
    awaits_ = error ? error->recovery : Recovery::None;
    studio_.links.report(this, error);
    actions_->setEnabled(result != nullptr);
    headline_->setText(result ? headlineOf(result->table) : "");
    const TimeAxis* axis = source_ ? timeAxisOf(*source_, analysis()) : nullptr;
    view_->display(result, axis ? axis->calendar : Calendar::Standard);
    showProgress();
}

void AnalysisTab::showProgress() {
    const Task& task = saving_.isRunning() ? saving_ : running_;
    busy_->setVisible(task.isRunning());
    task.isRunning() ? progressTimer_.start(100) : progressTimer_.stop();
    progress_->setMaximum(task.isRunning() && task.fractionDone() == 0 ? 0 : 100);
    progress_->setValue(qRound(100 * task.fractionDone()));
}

void AnalysisTab::exportTo(const QString& file, bool opens) {
    if (!result_) return;
    const std::string path = file.toStdString();
    const auto save = [result = result_, shown = shown_, source = source_, path](const Progress& progress) {
        const Operation& declared = operation(shown.operation);
        if (!declared.writesTables && (isResultFile(path) || !mayWrite(declared)))
            return saveResult(*result, shown, path), true;
        Invocation writing = shown;
        writing.arguments["output"] = path;
        // Maps that are at hand are not made again.
        if (result->maps.empty()) return runOperation(writing, source, progress), true;
        checkOutput(*source, Arguments::of(writing));
        return written(result->maps, *source, Arguments::of(writing), {}, progress), true;
    };
    saving_.start(
        save,
        [=, this](bool) {
            notice_->display(std::nullopt);
            if (opens) Q_EMIT studio_.wantsOpened(path);
        },
        [this](const Error& error) { notice_->display(error); });
    showProgress();
}

void AnalysisTab::addToFigure() {
    const bool isOfAllSteps =
        isOfOneTime(operation_.name) && !followsTime_->isChecked() && !analysis().arguments.contains("time");
    for (Panel panel : view_->panels()) {
        panel.analysis = index_;
        panel.time = isOfAllSteps ? "all" : "";
        Q_EMIT studio_.wantsPanel(panel);
    }
}

void AnalysisTab::addAsVariables() {
    studio_.document.edit([this](Workspace& workspace) {
        std::map<std::string, std::string>& overrides = workspace.sources[analysis().source].overrides;
        overrides = shown_.source.overrides;
        for (const std::string& text : split(shown_.arguments["expr"], "\n")) {
            const auto [name, formula] = splitDefinition(text);
            overrides[name + ".formula"] = formula;
            for (const char* attribute : {"units", "positive"}) {
                if (shown_.arguments.contains(attribute) && shown_.arguments["expr"].ends_with(text))
                    overrides[name + "." + attribute] = shown_.arguments[attribute];
            }
        }
    });
}

}  // namespace fluxscope
