// The menu for figures, films and sites.
#pragma once

class QMenu;
class QWidget;

namespace fluxscope {

class Exports;
class Studio;

// Returns the figure's window, which the caller must delete before the studio.
QWidget* fillFigureMenu(QMenu& menu, Studio& studio, Exports& exports);

}  // namespace fluxscope
