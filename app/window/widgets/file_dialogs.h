// File dialogs that do not block, so that playback and loading go on behind them.
#pragma once

#include <QStringList>
#include <functional>

class QWidget;

namespace fluxscope {

// A name without an extension gets that of the chosen filter.
void askWhereToSave(QWidget* parent, const QString& title, const QString& filters,
                    const std::function<void(const QString&)>& save);

// Its button "Remote…" calls `goRemote`, if that is given. A desktop's own dialog has no room for one.
void askWhatToOpen(QWidget* parent, bool folder, const std::function<void(const QStringList&)>& open,
                   const std::function<void()>& goRemote);

// One that exists.
void askForFile(QWidget* parent, const QString& title, const QString& filters,
                const std::function<void(const QString&)>& take);

void askForFiles(QWidget* parent, const QString& title, const QString& filters,
                 const std::function<void(const QStringList&)>& take);

}  // namespace fluxscope
