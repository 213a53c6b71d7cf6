// Writes pictures, figures, films, sites and archives in the background, one after another.
#pragma once

#include <QTimer>
#include <deque>

#include "app/window/model/studio.h"
#include "app/window/model/task.h"

class QWidget;

namespace fluxscope {

class Exports : public QObject {
    Q_OBJECT

public:
    explicit Exports(Studio& studio);

    // Each takes the workspace as it is now. The file's name says what kind it is.
    void save(const QString& file, bool isOfPage);
    void publish(const Invocation& invocation);

    // For an operation that writes something, which then becomes a source.
    void runAndOpen(const Invocation& invocation);

    bool isBusy() const { return !queue_.empty(); }

    // A bar and a Cancel button, which show while it is busy.
    QWidget* makeProgress();

Q_SIGNALS:
    void advanced();
    void ended(const QString& message, const std::optional<fluxscope::Error>& error);

private:
    using Work = std::function<std::vector<std::string>(const Progress&)>;
    void enqueue(const QString& file, Work work);
    void startFirst();
    void endFirst(const QString& message, const std::optional<Error>& error);

    Studio& studio_;
    std::deque<std::pair<QString, Work>> queue_;
    Task task_;
    QTimer ticks_;
};

}  // namespace fluxscope
