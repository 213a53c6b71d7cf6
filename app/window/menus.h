// The menus after File, and the tool bar. Every action of the window has its entry here.
#pragma once

#include <QList>

class QAction;
class QMainWindow;
class QMenu;

namespace fluxscope {

class Studio;
class ViewWidget;

// Those that panels show as buttons too.
struct SharedActions {
    QMenu* addLayer = nullptr;
    QAction* removeLayer = nullptr;
    QList<QAction*> playback;
};

SharedActions addMenus(QMainWindow& window, Studio& studio, ViewWidget& view);

}  // namespace fluxscope
