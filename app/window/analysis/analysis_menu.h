// The Analysis menu, and the tools that start an analysis by drawing on the view.
#pragma once

class QMenu;
class QToolBar;

namespace fluxscope {

class Studio;
class ViewWidget;

void fillAnalysisMenu(QMenu& menu, QToolBar& bar, Studio& studio, ViewWidget& view);

}  // namespace fluxscope
