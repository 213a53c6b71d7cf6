#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QTableWidget>

#include "app/window/panels/panels.h"
#include "app/window/widgets/layouts.h"

namespace fluxscope {

void editMetadata(Studio& studio, int source, const std::string& variable, QWidget* parent) {
    const SourceSpec& spec = studio.document.workspace().sources.at(source);
    std::map<std::string, std::string> rows = spec.overrides;
    for (const char* attribute : {".units", ".positive", ".standard_name"}) {
        if (!variable.empty()) rows.try_emplace(variable + attribute);
    }
    constexpr int spareRows = 3;
    auto* table = new QTableWidget(static_cast<int>(rows.size()) + spareRows, 2);
    table->setHorizontalHeaderLabels({"Variable.attribute", "Value"});
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table->verticalHeader()->hide();
    for (int row = 0; const auto& [key, value] : rows) {
        table->setItem(row, 0, new QTableWidgetItem(QString::fromStdString(key)));
        table->setItem(row++, 1, new QTableWidgetItem(QString::fromStdString(value)));
    }

    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Metadata of " + sourceName(spec));
    dialog->resize(520, 320);
    QLabel* help = mutedLabel();
    help->setText(
        "These supply or replace what the files say, and are kept in the workspace. An empty value leaves "
        "the files' own. A flux is positive up or down.");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* layout = new QVBoxLayout(dialog);
    for (QWidget* part : std::initializer_list<QWidget*>{help, table, buttons}) layout->addWidget(part);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, &studio] {
        table->setCurrentItem(nullptr);  // takes in a cell that is still being typed
        const auto cell = [&](int row, int column) {
            return table->model()->index(row, column).data().toString().trimmed().toStdString();
        };
        std::map<std::string, std::string> overrides;
        for (int row = 0; row < table->rowCount(); ++row) {
            if (!cell(row, 0).empty() && !cell(row, 1).empty()) overrides[cell(row, 0)] = cell(row, 1);
        }
        studio.document.edit(
            [&](Workspace& workspace) { workspace.sources.at(source).overrides = overrides; });
        dialog->accept();
    });
    dialog->open();
}

}  // namespace fluxscope
