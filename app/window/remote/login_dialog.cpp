#include "app/window/remote/login_dialog.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "app/window/widgets/layouts.h"

namespace fluxscope {

LoginDialog::LoginDialog(const QString& prompt, const QString& kind) {
    setWindowTitle("SSH login – Fluxscope");
    setWindowFlag(Qt::WindowStaysOnTopHint);
    setMinimumWidth(420);
    const bool isYesOrNo = kind == "confirm" || prompt.contains("(yes/no");
    auto* layout = new QVBoxLayout(this);
    QLabel* question = plainLabel(prompt.trimmed());
    question->setTextInteractionFlags(Qt::TextSelectableByMouse);
    layout->addWidget(question);
    if (!isYesOrNo && kind != "none") {
        layout->addWidget(secret_ = new QLineEdit);
        secret_->setEchoMode(QLineEdit::Password);
        secret_->setFocus();
    }
    using Box = QDialogButtonBox;
    auto* buttons = new Box(isYesOrNo ? Box::Yes | Box::No : secret_ ? Box::Ok | Box::Cancel : Box::Cancel);
    layout->addWidget(buttons);
    if (isYesOrNo) {
        // A stray Enter trusts nothing.
        buttons->button(Box::Yes)->setAutoDefault(false);
        buttons->button(Box::No)->setDefault(true);
        buttons->button(Box::No)->setFocus();
    }
    connect(buttons, &Box::accepted, this, &QDialog::accept);
    connect(buttons, &Box::rejected, this, &QDialog::reject);
}

QString LoginDialog::answer() const { return secret_ ? secret_->text() : "yes"; }

}  // namespace fluxscope
