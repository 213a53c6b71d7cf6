#include "app/window/menus.h"

#include <QActionGroup>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QToolBar>
#include <algorithm>
#include <cmath>

#include "app/window/analysis/analysis_menu.h"
#include "app/window/figure/figure_menu.h"
#include "app/window/jobs/jobs_menu.h"
#include "app/window/library/archive_menu.h"
#include "app/window/library/library_menu.h"
#include "app/window/model/edits.h"
#include "app/window/panels/panels.h"
#include "app/window/theme.h"
#include "app/window/widgets/view_widget.h"

namespace fluxscope {
namespace {

// Runs now, and whenever the studio changes.
void keepUp(Studio& studio, QObject* owner, const std::function<void()>& update) {
    QObject::connect(&studio, &Studio::changed, owner, update);
    update();
}

void addEditMenu(QMenu* menu, Studio& studio) {
    QAction* undo = menu->addAction("Undo", QKeySequence::Undo, &studio.document, &Document::undo);
    QAction* redo = menu->addAction("Redo", QKeySequence("Ctrl+Shift+Z"), &studio.document, &Document::redo);
    menu->addSeparator();
    QAction* metadata = menu->addAction("Metadata…", QKeySequence("Ctrl+M"), menu, [menu, &studio] {
        const Subject subject = selectedSubject(studio);
        editMetadata(studio, std::max(subject.source, 0), subject.variable, menu->parentWidget());
    });
    QAction* locate = menu->addAction("Locate source…", menu, [menu, &studio] {
        int source = std::ssize(studio.document.workspace().sources) - 1;
        while (source > 0 && !studio.pool.error(source)) --source;
        locateSource(studio, studio.pool.error(source) ? source : std::max(selectedSubject(studio).source, 0),
                     menu->parentWidget());
    });
    QAction* close = menu->addAction("Close source", menu, [&studio] {
        studio.document.edit([&](Workspace& workspace) {
            removeSource(workspace, std::max(selectedSubject(studio).source, 0));
        });
    });
    keepUp(studio, menu, [=, &studio] {
        undo->setEnabled(studio.document.canUndo());
        redo->setEnabled(studio.document.canRedo());
        for (QAction* action : {metadata, locate, close})
            action->setEnabled(!studio.document.workspace().sources.empty());
    });
}

void addViewMenu(QMenu* menu, QToolBar* bar, Studio& studio) {
    auto* views = new QActionGroup(menu);
    for (int index = 0; const char* name : {"Map", "Globe", "3D box"}) {
        const auto kind = static_cast<ViewKind>(index++);
        QAction* action =
            menu->addAction(name, QKeySequence(QString("Ctrl+%1").arg(index)), menu, [kind, &studio] {
                studio.document.edit([kind](Workspace& workspace) {
                    workspace.scene.view = kind;
                    workspace.scene.exaggeration.reset();  // what suits one view does not suit the next
                });
            });
        views->addAction(action)->setCheckable(true);
    }
    bar->addActions(views->actions());
    menu->addSeparator();
    menu->addAction("Reset camera", QKeySequence("Home"), menu,
                    [&studio] { studio.document.setCamera(Scene{.view = studio.scene().view}.camera()); });
    QAction* dark = menu->addAction("Dark theme", menu, [&studio](bool on) {
        studio.document.edit([on](Workspace& workspace) { workspace.scene.dark = on; });
    });
    dark->setCheckable(true);
    keepUp(studio, menu, [=, &studio] {
        views->actions()[static_cast<int>(studio.scene().view)]->setChecked(true);
        dark->setChecked(studio.scene().dark);
    });
}

void addLayerMenu(QMenu* menu, Studio& studio, SharedActions& shared) {
    shared.addLayer = new QMenu(menu);
    for (const Layer::Kind kind : {Layer::Kind::Volume, Layer::Kind::Slice, Layer::Kind::Isosurface,
                                   Layer::Kind::Tracers, Layer::Kind::FluxParticles}) {
        menu->addAction(shared.addLayer->addAction("Add " + kindName(kind).toLower(), menu, [kind, &studio] {
            addLayer(studio, kind, selectedSubject(studio));
        }));
    }
    menu->addSeparator();
    shared.removeLayer = menu->addAction("Remove layer", QKeySequence::Delete, menu,
                                         [&studio] { removeSelectedLayer(studio); });
    shared.removeLayer->setIconText("Remove");
    keepUp(studio, menu, [shared, &studio] {
        for (QAction* action : shared.addLayer->actions())
            action->setEnabled(selectedSubject(studio).source >= 0);
        shared.removeLayer->setEnabled(studio.selectedLayer() >= 0);
    });
}

QList<QAction*> addTimeMenu(QMenu* menu, Studio& studio) {
    const auto goTo = [&studio](double step) {
        studio.setPlaying(false);
        studio.document.setTime(std::clamp(step, 0.0, studio.lastTime()));
    };
    QAction* previous = menu->addAction(iconOf(Glyph::Previous), "Previous step", QKeySequence(","), menu,
                                        [goTo, &studio] { goTo(std::ceil(studio.scene().time) - 1); });
    QAction* play = menu->addAction(iconOf(Glyph::Play), "Play", QKeySequence("Space"), menu,
                                    [&studio] { studio.setPlaying(!studio.isPlaying()); });
    QAction* next = menu->addAction(iconOf(Glyph::Next), "Next step", QKeySequence("."), menu,
                                    [goTo, &studio] { goTo(std::floor(studio.scene().time) + 1); });
    QObject::connect(&studio, &Studio::playingChanged, play, [play](bool playing) {
        play->setText(playing ? "Pause" : "Play");
        play->setIcon(iconOf(playing ? Glyph::Pause : Glyph::Play));
    });
    return {previous, play, next};
}

}  // namespace

SharedActions addMenus(QMainWindow& window, Studio& studio, ViewWidget& view, Exports& exports,
                       JobBoard& jobs) {
    QMenuBar* menus = window.menuBar();
    QToolBar* bar = window.addToolBar("Tools");
    bar->setMovable(false);
    SharedActions shared;
    addEditMenu(menus->addMenu("&Edit"), studio);
    addViewMenu(menus->addMenu("&View"), bar, studio);
    addLayerMenu(menus->addMenu("&Layer"), studio, shared);
    shared.playback = addTimeMenu(menus->addMenu("&Time"), studio);
    bar->addSeparator();
    fillAnalysisMenu(*menus->addMenu("&Analysis"), *bar, studio, view);
    QMenu& library = *menus->addMenu("Li&brary");
    fillLibraryMenu(library, studio);
    addArchiveEntries(library, studio, exports);
    shared.figure = fillFigureMenu(*menus->addMenu("Fi&gure"), studio, exports);
    shared.jobsPanel = fillJobsMenu(*menus->addMenu("&Jobs"), window, studio, jobs);
    menus->addMenu("&Help")->addAction("About Fluxscope", &window, [&window] {
        QMessageBox::about(
            &window, "About Fluxscope",
            QString::fromStdString("Fluxscope " + programVersion()) +
                ", under the BSD 3-Clause licence.\n\nCoasts and seas: Natural Earth. The demo's "
                "relief: ETOPO5, NOAA. "
                "Colour maps: cmocean and Matplotlib.");
    });
    return shared;
}

}  // namespace fluxscope
