#include "app/window/library/library_menu.h"

#include <QMenu>

#include "app/window/library/import_dialog.h"
#include "app/window/model/edits.h"
#include "app/window/widgets/file_dialogs.h"
#include "render/scene/labels.h"

namespace fluxscope {

void fillLibraryMenu(QMenu& menu, Studio& studio) {
    QWidget* window = menu.parentWidget()->window();
    menu.addAction("Import observations…", QKeySequence("Ctrl+I"), window, [=, &studio] {
        askForFiles(window, "Import observations",
                    "Tables (*.csv *.tsv *.txt *.dat *.xlsx *.nc);;All files (*)",
                    [=, &studio](const QStringList& chosen) {
                        std::vector<std::string> files;
                        for (const QString& file : chosen) files.push_back(file.toStdString());
                        offerImport(files, studio, window);
                    });
    });
    menu.addAction("Open library…", window, [=, &studio] {
        askWhatToOpen(window, true,
                      [&studio](const QStringList& chosen) {
                          Q_EMIT studio.wantsOpened(chosen.value(0).toStdString());
                      },
                      {});
    });
    menu.setToolTipsVisible(true);
    QList<QAction*> actions;
    for (const std::vector<std::string>& group :
         std::vector<std::vector<std::string>>{{"availability", "rollup", "series", "fingerprint", "annual"},
                                               {"density", "join", "sql"},
                                               {"check", "matchup", "correct"},
                                               {"versions", "changes", "tag", "branch", "restore"}}) {
        menu.addSeparator();
        for (const std::string& name : group) {
            actions << menu.addAction(columnTitle(name), &menu,
                                      [name, &studio] { addLibraryAnalysis(studio, name); });
            actions.back()->setToolTip(QString::fromStdString(operation(name).summary));
        }
    }
    const auto follow = [actions, &studio] {
        for (QAction* action : actions) action->setEnabled(librarySource(studio) >= 0);
    };
    QObject::connect(&studio, &Studio::changed, &menu, follow);
    follow();
}

}  // namespace fluxscope
