// The menus after File, and the tool bar. Every action of the window has its entry here.
#pragma once

#include <QList>

class QAction;
class QMainWindow;
class QMenu;
class QWidget;

namespace fluxscope {

class Exports;
class JobBoard;
class Studio;
class ViewWidget;

// Those that panels show as buttons too.
struct SharedActions {
    QMenu* addLayer = nullptr;
    QAction* removeLayer = nullptr;
    QList<QAction*> playback;
    QWidget* figure = nullptr;
    QWidget* jobsPanel = nullptr;
};

SharedActions addMenus(QMainWindow& window, Studio& studio, ViewWidget& view, Exports& exports,
                       JobBoard& jobs);

}  // namespace fluxscope
