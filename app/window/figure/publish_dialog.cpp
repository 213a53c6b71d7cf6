#include "app/window/figure/publish_dialog.h"

#include <QPushButton>

#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"
#include "app/window/widgets/option_dialog.h"

namespace fluxscope {

void showPublishDialog(Studio& studio, Exports& exports, QWidget* parent) {
    auto* dialog = new OptionDialog("publish", "Publish for the web", parent);
    dialog->addLine("title", "Heading", "the caption, or the source's title");
    dialog->addLine("time", "Time", "all steps, or 2000/2014");
    dialog->addLine("region", "Region", "all of it, or W,S,E,N");
    dialog->addLine("cells", "Cells", "at most 720 along a side");
    const auto closedWith = [=](const QString& output) {
        Invocation invocation = dialog->invocation();
        invocation.arguments["output"] = output.toStdString();
        dialog->close();
        return invocation;
    };
    const auto launch = [=, &studio] { Q_EMIT studio.wantsJob(closedWith("site/")); };
    const auto save = [=, &exports] {
        askWhereToSave(dialog, "Name a new folder for the site", "Folder (*)",
                       [=, &exports](const QString& folder) { exports.publish(closedWith(folder)); });
    };
    dialog->showWith("The site shows the figure's maps, or else the visible layers.",
                     {nullptr, button("Run on…", dialog, launch), button("Publish…", dialog, save)});
}

}  // namespace fluxscope
