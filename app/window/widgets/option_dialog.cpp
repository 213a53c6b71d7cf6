#include "app/window/widgets/option_dialog.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>

#include "app/window/widgets/layouts.h"

namespace fluxscope {

OptionDialog::OptionDialog(const std::string& operation, const QString& title, QWidget* parent)
    : QDialog(parent), operation_(fluxscope::operation(operation)), form_(new QFormLayout(this)) {
    setObjectName(QString::fromStdString(operation));
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(fontMetrics().horizontalAdvance('0') * 64);
}

const Parameter& OptionDialog::parameter(const std::string& option) const {
    return *std::ranges::find(operation_.parameters, option, &Parameter::name);
}

QLineEdit* OptionDialog::addLine(const std::string& option, const QString& label, const QString& hint,
                                 QWidget* beside) {
    auto* line = new QLineEdit;
    line->setObjectName(label);
    line->setPlaceholderText(hint);
    if (!option.empty()) line->setToolTip(QString::fromStdString(parameter(option).help));
    form_->addRow(label, beside ? sideBySide({line, beside}) : line);
    values_[option] = [line] { return line->text().trimmed(); };
    return line;
}

void OptionDialog::addFlag(const std::string& option, const QString& label) {
    auto* box = new QCheckBox(label);
    box->setObjectName(label);
    box->setToolTip(QString::fromStdString(parameter(option).help));
    form_->addRow("", box);
    values_[option] = [box] { return box->isChecked() ? "true" : ""; };
}

void OptionDialog::showWith(const QString& remark, std::initializer_list<QWidget*> buttons) {
    QLabel* label = mutedLabel();
    label->setText(remark);
    form_->addRow(label);
    form_->addRow(sideBySide(buttons));
    show();
}

Invocation OptionDialog::invocation() const {
    Invocation made = {operation_.name};
    for (const auto& [option, value] : values_) {
        const QString text = value();
        if (text.isEmpty()) continue;
        if (option.empty()) made.source.paths = {text.toStdString()};
        if (!option.empty())
            made.arguments[option] =
                (parameter(option).repeats ? text.split(QRegularExpression(" *; *")).join('\n') : text)
                    .toStdString();
    }
    return made;
}

}  // namespace fluxscope
