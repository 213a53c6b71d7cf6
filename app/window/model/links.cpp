#include "app/window/model/links.h"

#include <algorithm>
#include <ranges>

#include "data/ssh/host.h"

namespace fluxscope {

Links::Links()
    : listener_([this](const LinkListener::Notices& notices) {
          QMetaObject::invokeMethod(
              this,
              [this, notices] {
                  notices_ = notices;
                  Q_EMIT changed();
              },
              Qt::QueuedConnection);
      }) {
    rest_.setSingleShot(true);
    connect(&rest_, &QTimer::timeout, this, [this] {
        for (const Recovery recovery : {Recovery::Retry, Recovery::Reopen}) {
            if (std::ranges::count(std::views::values(faults_), recovery, &Error::recovery) > 0)
                Q_EMIT retrying(recovery);
        }
    });
}

void Links::report(const QObject* who, const std::optional<Error>& error) {
    const bool wasHeldUp = faults_.erase(who) > 0;
    const bool isHeldUp = error && error->recovery != Recovery::None;
    if (isHeldUp) faults_.emplace(who, *error);
    if (isHeldUp && error->recovery != Recovery::Reconnect && !rest_.isActive())
        rest_.start(std::chrono::ceil<std::chrono::milliseconds>(patience().rest));
    if (wasHeldUp || isHeldUp) Q_EMIT changed();
}

std::optional<Error> Links::trouble() const {
    if (faults_.empty() && notices_.empty()) return {};
    if (faults_.empty())
        return Error(notices_.begin()->second.substr(0, notices_.begin()->second.size() - 1));
    Error worst = std::ranges::max(std::views::values(faults_), {},
                                   [](const Error& error) { return error.recovery == Recovery::Reconnect; });
    if (worst.recovery == Recovery::Reconnect) return worst;
    return LinkFailure(Error(worst.cause, worst.recovery == Recovery::Reopen ? "it is being opened again"
                                                                             : "Fluxscope keeps trying"),
                       worst.recovery)
        .error;
}

void Links::reconnect() {
    allowLogins();
    retryAll();
}

void Links::reconnectTo(std::span<const std::string> paths) {
    allowLoginsFor(paths);
    if (std::ranges::any_of(paths, isAddress)) retryAll();
}

void Links::retryAll() {
    for (const Recovery recovery : {Recovery::Retry, Recovery::Reconnect}) Q_EMIT retrying(recovery);
}

}  // namespace fluxscope
