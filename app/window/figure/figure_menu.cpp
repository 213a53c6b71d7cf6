#include "app/window/figure/figure_menu.h"

#include <QDialog>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QVBoxLayout>

#include "app/window/figure/exports.h"
#include "app/window/figure/figure_forms.h"
#include "app/window/figure/figure_window.h"
#include "app/window/figure/publish_dialog.h"
#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

void showFilmDialog(Studio& studio, Exports& exports, QWidget* parent) {
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("film");
    dialog->setWindowTitle("Film");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setMinimumWidth(dialog->fontMetrics().horizontalAdvance('0') * 58);
    Form* form = makeFilmForm(studio);
    QLabel* summary = mutedLabel();
    form->row("", summary);
    form->onRefresh([summary](const Workspace& workspace) {
        summary->setText(QString::fromStdString(
            counted(workspace.film.frameCount(), "frame") + ", " +
            counted(workspace.film.keyframes.size(), "keyframe") +
            ". To add one, set the time, the camera and the opacity, and press K in the window."));
    });
    const auto orbit = [&studio] {
        studio.document.edit([](Workspace& workspace) {
            workspace.film.orbitDegrees = 360;
            workspace.film.steps = {workspace.scene.time, workspace.scene.time};
        });
    };
    const auto save = [=, &exports] {
        askWhereToSave(dialog, "Export the film", "MP4 (*.mp4);;GIF (*.gif);;A new folder of frames (*)",
                       [=, &exports](const QString& file) {
                           const bool isFile = file.endsWith(".mp4", Qt::CaseInsensitive) ||
                                               file.endsWith(".gif", Qt::CaseInsensitive);
                           exports.save(isFile ? file : file + "/", false);
                           dialog->close();
                       });
    };
    const auto launch = [dialog, &studio] {
        dialog->close();
        Q_EMIT studio.wantsJob({"render", {}, {{"output", "film.mp4"}}});
    };
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(form);
    layout->addWidget(sideBySide({button("One orbit of this moment", dialog, orbit), nullptr,
                                  button("Run on…", dialog, launch), button("Export film…", dialog, save)}));
    QObject::connect(&studio, &Studio::changed, form, &Form::refresh);
    form->refresh();
    dialog->show();
}

void removeNearestKeyframe(Workspace& workspace) {
    std::vector<Keyframe>& keys = workspace.film.keyframes;
    if (!keys.empty())
        keys.erase(std::ranges::min_element(
            keys, {}, [&](const Keyframe& key) { return std::abs(key.time - workspace.scene.time); }));
}

}  // namespace

QWidget* fillFigureMenu(QMenu& menu, Studio& studio, Exports& exports) {
    QWidget* window = menu.parentWidget()->window();
    auto* figure = new FigureWindow(studio, exports, window);
    QObject::connect(&studio, &Studio::wantsPanel, figure, &FigureWindow::add);
    const auto addView = [figure, &studio] {
        figure->add((studio.scene().view == ViewKind::Map ? mapPanelOf : viewPanelOf)(studio.scene()));
    };
    menu.addAction("Figure…", QKeySequence("Ctrl+F"), figure, [=, &studio] {
        if (studio.document.workspace().page.panels.empty()) addView();
        figure->show();
        figure->raise();
    });
    menu.addAction("Add the view to the figure", QKeySequence("Ctrl+Shift+F"), figure, addView);
    menu.addAction("Save picture…", QKeySequence("Ctrl+E"), window, [=, &exports] {
        askWhereToSave(window, "Save the view", "PNG picture (*.png)",
                       [&exports](const QString& file) { exports.save(file, false); });
    });
    menu.addSeparator();
    menu.addAction("Film…", QKeySequence("Ctrl+Shift+E"), window,
                   [=, &studio, &exports] { showFilmDialog(studio, exports, window); });
    menu.addAction("Add keyframe", QKeySequence("K"), window, [&studio] {
        studio.document.edit([](Workspace& workspace) { addKeyframe(workspace.film, workspace.scene); });
    });
    QAction* remove = menu.addAction("Remove nearest keyframe", QKeySequence("Shift+K"), window,
                                     [&studio] { studio.document.edit(removeNearestKeyframe); });
    remove->setEnabled(false);
    QObject::connect(&studio, &Studio::changed, remove, [remove, &studio] {
        remove->setEnabled(!studio.document.workspace().film.keyframes.empty());
    });
    menu.addSeparator();
    menu.addAction("Publish for the web…", window,
                   [=, &studio, &exports] { showPublishDialog(studio, exports, window); });
    return figure;
}

}  // namespace fluxscope
