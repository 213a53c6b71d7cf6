#include "app/window/remote/profile_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace fluxscope {

void editProfile(QWidget* parent, const Profile& profile, const std::function<void(const Profile&)>& save) {
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("profile");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Fluxscope on " + QString::fromStdString(profile.host));
    auto* form = new QFormLayout(dialog);
    auto* program = new QLineEdit(QString::fromStdString(profile.program));
    program->setObjectName("program");
    auto* setup = new QPlainTextEdit(QString::fromStdString(profile.setup));
    setup->setPlaceholderText("module load fluxscope");
    setup->setTabChangesFocus(true);
    setup->setFixedHeight(4 * setup->fontMetrics().height());
    form->addRow("Program", program);
    form->addRow("Set-up lines", setup);
    const auto number = [form](const QString& label, double value, double least, double most,
                               const QString& unit) {
        auto* box = new QDoubleSpinBox;
        box->setDecimals(unit == " GB" ? 2 : 0);
        box->setRange(least, most);
        box->setSuffix(unit);
        box->setValue(value);
        form->addRow(label, box);
        return box;
    };
    const QDoubleSpinBox* threads = number("Threads", profile.threads, 1, 256, "");
    const QDoubleSpinBox* memory = number("Memory", profile.memoryMb, 16, 1e7, " MB");
    const QDoubleSpinBox* limit = number("An analysis may read", profile.readLimitGb, 0, 1e9, " GB");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    form->addRow(buttons);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(dialog, &QDialog::accepted, parent, [=] {
        save({profile.host, program->text().trimmed().toStdString(), setup->toPlainText().toStdString(),
              static_cast<int>(threads->value()), memory->value(), limit->value()});
    });
    dialog->resize(480, 0);
    dialog->open();
}

}  // namespace fluxscope
