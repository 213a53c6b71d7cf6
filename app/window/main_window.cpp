#include "app/window/main_window.h"

#include <QDropEvent>
#include <QLabel>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QScrollArea>
#include <QSplitter>
#include <QStatusBar>

#include "analysis/import/sheet.h"
#include "app/window/library/import_dialog.h"
#include "app/window/menus.h"
#include "app/window/model/edits.h"
#include "app/window/panels/panels.h"
#include "app/window/remote/remote_browser.h"
#include "app/window/theme.h"
#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/notice.h"
#include "app/window/widgets/view_widget.h"
#include "app/workspace/trust.h"
#include "app/workspace/workspace_file.h"
#include "data/core/text.h"
#include "data/remote/address.h"
#include "data/source/paths.h"

namespace fluxscope {
namespace {

// The part at `stretching` takes up any change of size.
QSplitter* splitOf(Qt::Orientation orientation, std::initializer_list<QWidget*> parts,
                   const QList<int>& sizes, int stretching) {
    auto* splitter = new QSplitter(orientation);
    for (QWidget* part : parts) splitter->addWidget(part);
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(2);
    splitter->setStretchFactor(stretching, 1);
    splitter->setSizes(sizes);
    return splitter;
}

// Such as a cruise or a float, in NetCDF.
bool holdsFeatures(const Source& source) {
    return source.attributes.contains("featureType") && source.fields.empty() && !isAddress(source.files[0]);
}

// Names from files are in it, so it takes no markup.
int ask(QWidget* parent, const std::string& question, QMessageBox::StandardButtons buttons,
        QMessageBox::StandardButton usual) {
    QMessageBox box(QMessageBox::Question, "Fluxscope", QString::fromStdString(question), buttons, parent);
    box.setTextFormat(Qt::PlainText);
    box.setDefaultButton(usual);
    return box.exec();
}

}  // namespace

MainWindow::MainWindow()
    : view_(new ViewWidget(studio_)),
      complaint_(new Notice(studio_.document, true)),
      fault_(new Notice(studio_.document)) {
    follow();
    complaint_->setObjectName("complaint");
    fault_->setObjectName("fault");
    fault_->offerLocate([this](int source) { locateSource(studio_, source, this); });
    fault_->offerReconnect([this] { studio_.links.reconnect(); });
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    addFileMenu();
    const SharedActions actions = addMenus(*this, studio_, *view_, exports_, jobs_);
    figure_ = actions.figure;
    jobsPanel_ = actions.jobsPanel;

    QLabel* heading = headingLabel("Sources");
    heading->setIndent(8);
    QWidget* left = splitOf(Qt::Vertical,
                            {stacked({heading, makeSourcesPanel(studio_)}),
                             makeLayersPanel(studio_, actions.addLayer, actions.removeLayer)},
                            {400, 170}, 0);
    QWidget* middle = stacked({complaint_, fault_, view_, makeTimelinePanel(studio_, actions.playback)});
    view_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    QWidget* right = scrolling(stacked({makeLayerProperties(studio_), makeViewProperties(studio_), nullptr}));
    right->setMinimumWidth(284);
    QWidget* top = splitOf(Qt::Horizontal, {left, middle, right}, {236, 900, 284}, 1);
    setCentralWidget(splitOf(Qt::Vertical, {top, makeAnalysesPanel(studio_)}, {560, 320}, 0));
    statusBar()->addPermanentWidget(exports_.makeProgress());
    fillStatusBar(*statusBar(), studio_);
    resize(QSize(1500, 920).boundedTo(screen()->availableSize()));

    connect(&studio_, &Studio::changed, this, &MainWindow::follow);
    connect(&studio_, &Studio::wantsOpened, this, [this](const std::string& path) { open({{path}}); });
    connect(&studio_.links, &Links::changed, this, &MainWindow::showFirstFault);
    connect(&studio_, &Studio::frameArrived, this, &MainWindow::showFirstFault);
    connect(&studio_.document, &Document::edited, this, [this] {
        // Trying out the demo's controls is no work to keep, but a figure or a film of it is.
        const Workspace& workspace = studio_.document.workspace();
        markModified(!isDemo_ || !workspace.page.panels.empty() || !workspace.film.keyframes.empty());
    });
    connect(&studio_.renderThread, &RenderThread::failed, this,
            [this](const Error& error) { complain(error); });
    connect(&exports_, &Exports::ended, this,
            [this](const QString& message, const std::optional<Error>& error) {
                error ? complain(*error) : statusBar()->showMessage(message, 10'000);
            });
}

// The panels refer to the studio, so they go first.
MainWindow::~MainWindow() {
    studio_.blockSignals(true);
    studio_.document.blockSignals(true);
    studio_.pool.blockSignals(true);
    studio_.links.blockSignals(true);
    jobs_.blockSignals(true);
    delete figure_;
    delete jobsPanel_;
    delete takeCentralWidget();
    setStatusBar(nullptr);
}

void MainWindow::addFileMenu() {
    const auto take = [this](const QStringList& paths) { openPaths(paths); };
    const auto openRemote = [this, take] { askWhatToOpenRemotely(this, studio_.document, take); };
    const auto open = [this, take, openRemote](bool folder) {
        askWhatToOpen(this, folder, take, openRemote);
    };

    QMenu* menu = menuBar()->addMenu("&File");
    menu->addAction("Open…", QKeySequence::Open, this, [open] { open(false); });
    menu->addAction("Open folder…", QKeySequence("Ctrl+Shift+O"), this, [open] { open(true); });
    menu->addAction("Open remote…", QKeySequence("Ctrl+R"), this, openRemote);
    QMenu* recent = menu->addMenu("Open recent");
    connect(menu, &QMenu::aboutToShow, recent, [this, recent] {
        recent->clear();
        for (const std::vector<std::string>& paths : recentFiles())
            recent
                ->addAction(sourceName({paths}).replace('&', "&&"), this,
                            [this, paths] { this->open({paths}); })
                ->setStatusTip(QString::fromStdString(paths[0]));
        recent->setEnabled(!recent->isEmpty());
    });
    menu->addAction("Open the demo", this, &MainWindow::openDemo);
    menu->addSeparator();
    menu->addAction("Save workspace", QKeySequence::Save, this,
                    [this] { file_.empty() ? saveAs() : save(file_); });
    menu->addAction("Save workspace as…", QKeySequence("Ctrl+Shift+S"), this, &MainWindow::saveAs);
    menu->addSeparator();
    menu->addAction("Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::openPaths(const QStringList& paths) {
    SourceSpec spec;
    for (const QString& path : paths) spec.paths.push_back(path.toStdString());
    if (!spec.paths.empty()) open(spec);
}

void MainWindow::open(SourceSpec spec, const std::string& variable) {
    if (const auto file = workspaceNamedBy(spec)) {
        return openWorkspace(*file, [this, file = absolutePath(*file)] {
            file_ = file;
            rememberOpened({file});
        });
    }
    for (std::string& path : spec.paths) path = absolutePath(path);
    if (std::ranges::any_of(spec.paths, isSheet) && std::ranges::none_of(spec.paths, isAddress))
        return offerImport(spec.paths, studio_, this);
    studio_.links.reconnectTo(spec.paths);
    complaint_->display(std::nullopt);
    statusBar()->showMessage("Opening " + sourceName(spec) + "…");
    const auto work = [spec, variable](const Progress& progress) {
        SourcePtr source = openSource(spec, progress, Purpose::FirstLook);
        if (holdsFeatures(*source)) return source;
        Workspace trial;
        showVariable(trial, *source, {0, variable});  // throws if there is nothing to show or to ask
        return source;
    };
    const auto show = [this, variable](const SourcePtr& source) {
        statusBar()->clearMessage();
        if (holdsFeatures(*source)) return offerImport(source->files, studio_, this);
        complaint_->display(std::nullopt);
        studio_.setPlaying(false);
        studio_.pool.offer(source);
        rememberOpened(source->spec.paths);
        const bool replacesDemo = std::exchange(isDemo_, false);
        const bool isFirst = replacesDemo || studio_.document.workspace().sources.empty();
        studio_.document.edit([&](Workspace& workspace) {
            if (replacesDemo) workspace = {.scene = {.dark = workspace.scene.dark}};
            std::vector<SourceSpec>& sources = workspace.sources;
            const int index = static_cast<int>(std::ranges::find(sources, source->spec) - sources.begin());
            if (index == std::ssize(sources)) sources.push_back(source->spec);
            showVariable(workspace, *source, {index, variable});
        });
        if (isFirst && file_.empty())
            markModified(false);  // there is nothing yet that opening it again would not give
        studio_.selectLayer(0);
    };
    opening_.start(work, show, [this, spec, variable](const Error& error) {
        complain(error, [=, this] { open(spec, variable); });
    });
}

void MainWindow::openDemo() {
    openWorkspace(demoWorkspace(), [this] {
        isDemo_ = true;
        studio_.setPlaying(true);
    });
}

void MainWindow::openWorkspace(const std::filesystem::path& file, const std::function<void()>& then) {
    if (!mayDiscard()) return;
    const auto show = [this, then](const Workspace& workspace) {
        if (!mayContactHostsOf(workspace)) return;
        for (const SourceSpec& source : workspace.sources) studio_.links.reconnectTo(source.paths);
        complaint_->display(std::nullopt);
        file_.clear();
        isDemo_ = false;
        // As an edit, so that what it replaces can be had back.
        studio_.document.edit([&](Workspace& current) { current = workspace; });
        studio_.selectLayer(0);
        studio_.setPlaying(false);
        markModified(false);
        then();
        follow();
    };
    opening_.start([file](const Progress&) { return loadWorkspace(file); }, show,
                   [this](const Error& error) { complain(error); });
}

bool MainWindow::mayContactHostsOf(const Workspace& workspace) {
    const std::vector<std::string> hosts = unknownHostsOf(workspace);
    if (!hosts.empty() &&
        ask(this,
            "This workspace names data on:\n\n" + join(hosts, "\n") +
                "\n\nOpen it and connect, with your own logins?",
            QMessageBox::Open | QMessageBox::Cancel, QMessageBox::Cancel) != QMessageBox::Open)
        return false;
    trustAddressesOf(workspace);
    return true;
}

void MainWindow::offerRecovery() {
    const std::optional<Autosave::Orphan> orphan = Autosave::orphan();
    if (!orphan) return;
    const std::string name = orphan->origin.empty() ? "a new workspace" : orphan->origin.filename().string();
    const int answer = ask(this, "Fluxscope ended before the changes to " + name + " were saved. Open them?",
                           QMessageBox::Open | QMessageBox::Discard | QMessageBox::Ignore, QMessageBox::Open);
    if (answer == QMessageBox::Discard) orphan->discard();
    if (answer != QMessageBox::Open) return;
    openWorkspace(orphan->copy, [this, orphan] {
        file_ = orphan->origin;
        markModified(true);
        autosave_.takeOver(*orphan);
    });
}

void MainWindow::markModified(bool isModified) {
    setWindowModified(isModified);
    isModified ? autosave_.keep(file_) : autosave_.forget();
}

void MainWindow::saveAs() {
    askWhereToSave(this, "Save the workspace", "Workspace (*.fluxscope)",
                   [this](const QString& file) { save(file.toStdString()); });
}

void MainWindow::save(const std::filesystem::path& file) try {
    saveWorkspace(studio_.document.workspace(), file);
    file_ = file;
    rememberOpened({file});
    isDemo_ = false;
    markModified(false);
    follow();
} catch (...) {
    complain(currentError());
}

bool MainWindow::mayDiscard() {
    if (!isWindowModified()) return true;
    const int answer = ask(this, "Save the changes to this workspace?",
                           QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
    if (answer == QMessageBox::Save) file_.empty() ? saveAs() : save(file_);
    return answer == QMessageBox::Discard || !isWindowModified();
}

void MainWindow::follow() {
    const Workspace& workspace = studio_.document.workspace();
    if (std::exchange(dark_, workspace.scene.dark) != workspace.scene.dark) applyTheme(workspace.scene.dark);
    const QString name = !file_.empty()              ? QString::fromStdString(file_.filename())
                         : workspace.sources.empty() ? ""
                                                     : sourceName(workspace.sources.back());
    setWindowTitle(name + (name.isEmpty() ? "[*]Fluxscope" : "[*] – Fluxscope"));
    showFirstFault();
}

void MainWindow::showFirstFault() {
    for (int source = 0; source < std::ssize(studio_.document.workspace().sources); ++source) {
        if (const auto error = studio_.pool.error(source); error && error->recovery == Recovery::None)
            return fault_->display(error, source);
    }
    for (int index = 0; const Layer& layer : studio_.scene().layers) {
        const LayerStatus* status = studio_.statusOf(index++);
        if (status && status->error && layer.visible) return fault_->display(status->error, layer.source);
    }
    fault_->display(studio_.links.trouble());
}

void MainWindow::complain(const Error& error, std::function<void()> tryAgain) {
    complaint_->offerReconnect(std::move(tryAgain));
    statusBar()->clearMessage();
    complaint_->display(error);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) { event->setAccepted(event->mimeData()->hasUrls()); }

void MainWindow::dropEvent(QDropEvent* event) {
    QStringList paths;
    for (const QUrl& url : event->mimeData()->urls())
        paths << (url.isLocalFile()                 ? url.toLocalFile()
                  : url.scheme().startsWith("http") ? url.toString(QUrl::FullyEncoded)
                                                    : url.toString());
    openPaths(paths);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    const bool mayStop = (!exports_.isBusy() && !jobs_.isSending()) ||
                         ask(this,
                             exports_.isBusy() ? "An export is under way. Quit without it?"
                                               : "A job is still being sent. Quit, and retry it later?",
                             QMessageBox::Yes | QMessageBox::Cancel, QMessageBox::Cancel) == QMessageBox::Yes;
    event->setAccepted(mayStop && mayDiscard());
    if (event->isAccepted()) figure_->close();
}

}  // namespace fluxscope
