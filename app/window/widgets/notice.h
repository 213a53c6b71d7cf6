// An error beside the thing that failed. If it is for want of metadata, it asks for that on the spot.
#pragma once

#include <QFrame>
#include <optional>

#include "app/window/model/document.h"

namespace fluxscope {

// Hidden while there is nothing to say. An answer's control is named after its attribute.
class Notice : public QFrame {
    Q_OBJECT

public:
    explicit Notice(Document& document, bool dismissable = false);

    // Answers become overrides of that source.
    void display(const std::optional<Error>& error, int source = -1);
    // An error that trying again may mend gets a Reconnect button.
    void offerReconnect(std::function<void()> reconnect) { reconnect_ = std::move(reconnect); }
    // That of a source whose file is gone gets a Locate button.
    void offerLocate(std::function<void(int source)> locate) { locate_ = std::move(locate); }
    QString message() const { return message_; }

private:
    QWidget* questionRow(const std::vector<Question>& questions, int source);

    Document& document_;
    bool dismissable_;
    std::function<void()> reconnect_;
    std::function<void(int)> locate_;
    QString message_;
    int source_ = -1;
    QWidget* content_ = nullptr;
};

}  // namespace fluxscope
