// A form for an operation that is started once, and is no part of the workspace.
#pragma once

#include <QDialog>

#include "analysis/operation/operation.h"

class QFormLayout;
class QLineEdit;

namespace fluxscope {

class OptionDialog : public QDialog {
public:
    // It deletes itself when it is closed.
    OptionDialog(const std::string& operation, const QString& title, QWidget* parent);

    // An empty `option` stands for the source. The values of one that repeats have semicolons between them.
    QLineEdit* addLine(const std::string& option, const QString& label, const QString& hint,
                       QWidget* beside = nullptr);
    void addFlag(const std::string& option, const QString& label);

    void showWith(const QString& remark, std::initializer_list<QWidget*> buttons);

    Invocation invocation() const;

private:
    const Parameter& parameter(const std::string& option) const;

    const Operation& operation_;
    QFormLayout* form_;
    std::map<std::string, std::function<QString()>> values_;
};

}  // namespace fluxscope
