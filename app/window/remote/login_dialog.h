// One of ssh's questions: a password, a one-time code, or whether to trust a host's key.
#pragma once

#include <QDialog>

class QLineEdit;

namespace fluxscope {

class LoginDialog : public QDialog {
public:
    // `kind` is ssh's SSH_ASKPASS_PROMPT: "confirm", "none" for a mere message, or empty.
    LoginDialog(const QString& prompt, const QString& kind);

    // Once it is accepted.
    QString answer() const;

private:
    QLineEdit* secret_ = nullptr;
};

}  // namespace fluxscope
