// The state of the window's remote sources, and the one place from which they are tried again.
#pragma once

#include <QObject>
#include <QTimer>
#include <optional>
#include <span>

#include "data/remote/link.h"

namespace fluxscope {

class Links : public QObject {
    Q_OBJECT

public:
    Links();

    // Whoever is held up by a remote source says so, and takes it back with nothing. Other errors are passed
    // over.
    void report(const QObject* who, const std::optional<Error>& error);

    // The most serious of those, or else what is being done about a host.
    std::optional<Error> trouble() const;

    // The user's wish: it may prompt for a password.
    void reconnect();
    // The same, but only the hosts of these paths may prompt.
    void reconnectTo(std::span<const std::string> paths);

Q_SIGNALS:
    void changed();
    // By itself for what may pass or has changed, and for all on reconnect().
    void retrying(fluxscope::Recovery recovery);

private:
    void retryAll();

    std::map<const QObject*, Error> faults_;
    LinkListener::Notices notices_;
    QTimer rest_;
    LinkListener listener_;
};

}  // namespace fluxscope
