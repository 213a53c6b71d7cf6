#include "app/window/library/archive_menu.h"

#include <QLineEdit>
#include <QMenu>
#include <QPushButton>

#include "app/window/model/edits.h"
#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/option_dialog.h"

namespace fluxscope {
namespace {

void showIngestDialog(Studio& studio, Exports& exports, QWidget* parent) {
    auto* dialog = new OptionDialog("ingest", "Ingest scenes", parent);
    const auto addFolder = [=](const std::string& option, const QString& label, const QString& hint) {
        const auto choose = [=] {
            askWhatToOpen(dialog, true,
                          [=](const QStringList& chosen) {
                              dialog->findChild<QLineEdit*>(label)->setText(chosen.value(0));
                          },
                          {});
        };
        return dialog->addLine(option, label, hint, button("…", dialog, choose));
    };
    const std::array needed = {addFolder("", "Scenes", "a folder, a glob or an address"),
                               addFolder("output", "Archive", "a folder, or s3://BUCKET/FOLDER")};
    dialog->addLine("layer", "Layers", "all variables, or red=B04; nir=B08");
    dialog->addLine("date", "Date", "each scene's own");
    dialog->addLine("step", "Pixel size", "each scene's own, or 0.01 or 30sec");
    dialog->addFlag("classes", "They hold classes");
    dialog->addFlag("pixels", "Pixel tables, for SQL");
    QPushButton* launch = button(
        "Run on…", dialog, [=, &studio] { dialog->close(), Q_EMIT studio.wantsJob(dialog->invocation()); });
    QPushButton* run = button("Ingest", dialog,
                              [=, &exports] { dialog->close(), exports.runAndOpen(dialog->invocation()); });
    const auto follow = [=] {
        for (QPushButton* each : {launch, run})
            each->setEnabled(!needed[0]->text().trimmed().isEmpty() &&
                             !needed[1]->text().trimmed().isEmpty());
    };
    for (QLineEdit* line : needed) QObject::connect(line, &QLineEdit::textChanged, dialog, follow);
    follow();
    dialog->showWith("Scenes that the archive has already are skipped.", {nullptr, launch, run});
}

}  // namespace

void addArchiveEntries(QMenu& menu, Studio& studio, Exports& exports) {
    menu.addSeparator();
    menu.addAction("Ingest scenes…", &menu,
                   [&] { showIngestDialog(studio, exports, menu.parentWidget()->window()); });
    menu.addAction("Query the archive", &menu, [&studio] {
        addAnalysis(studio, "sql",
                    {{"query",
                      "SELECT layer, date, count(*) AS n, avg(value) AS mean\nFROM pixels\nGROUP BY "
                      "ALL\nORDER BY ALL"},
                     {"rows", "10000"}});
    });
}

}  // namespace fluxscope
