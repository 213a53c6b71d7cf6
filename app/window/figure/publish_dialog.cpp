#include "app/window/figure/publish_dialog.h"

#include <QDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "app/window/widgets/file_dialogs.h"
#include "app/window/widgets/layouts.h"

namespace fluxscope {

void showPublishDialog(Studio& studio, Exports& exports, QWidget* parent) {
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("publish");
    dialog->setWindowTitle("Publish for the web");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setMinimumWidth(dialog->fontMetrics().horizontalAdvance('0') * 58);
    auto* form = new QFormLayout(dialog);
    std::map<std::string, QLineEdit*> lines;
    const std::vector<Parameter>& parameters = operation("publish").parameters;
    for (const auto& [name, label, hint] :
         {std::tuple("title", "Heading", "the caption, or the source's title"),
          {"time", "Time", "all steps, or 2000/2014"},
          {"region", "Region", "all of it, or W,S,E,N"},
          {"cells", "Cells", "at most 720 along a side"}}) {
        QLineEdit* line = lines[name] = new QLineEdit;
        line->setObjectName(label);
        line->setPlaceholderText(hint);
        line->setToolTip(QString::fromStdString(std::ranges::find(parameters, name, &Parameter::name)->help));
        form->addRow(label, line);
    }
    QLabel* what = mutedLabel();
    what->setText("The site shows the figure's maps, or else the visible layers.");
    form->addRow(what);

    const auto closedWith = [=](const QString& output) {
        Invocation invocation = {"publish", {}, {{"output", output.toStdString()}}};
        for (const auto& [name, line] : lines) {
            if (!line->text().trimmed().isEmpty())
                invocation.arguments[name] = line->text().trimmed().toStdString();
        }
        dialog->close();
        return invocation;
    };
    const auto launch = [=, &studio] { Q_EMIT studio.wantsJob(closedWith("site/")); };
    const auto save = [=, &exports] {
        askWhereToSave(dialog, "Name a new folder for the site", "Folder (*)",
                       [=, &exports](const QString& folder) { exports.publish(closedWith(folder)); });
    };
    form->addRow(sideBySide({nullptr, button("Run on…", dialog, launch), button("Publish…", dialog, save)}));
    dialog->show();
}

}  // namespace fluxscope
