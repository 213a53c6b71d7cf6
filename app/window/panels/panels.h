// The window's panels. Each shows a part of the studio and keeps itself up to date.
#pragma once

#include <QList>

#include "app/window/model/studio.h"

class QAction;
class QMenu;
class QStatusBar;
class QWidget;

namespace fluxscope {

// The sources with their variables.
QWidget* makeSourcesPanel(Studio& studio);
QWidget* makeLayersPanel(Studio& studio, QMenu* addMenu, QAction* remove);
// Of the selected layer.
QWidget* makeLayerProperties(Studio& studio);
// Light, depth axis and clip.
QWidget* makeViewProperties(Studio& studio);
QWidget* makeTimelinePanel(Studio& studio, const QList<QAction*>& buttons);
// A tab for each of the document's analyses.
QWidget* makeAnalysesPanel(Studio& studio);
// The place and value under the cursor, the level of detail, the back end and the memory in use.
void fillStatusBar(QStatusBar& bar, Studio& studio);

// A dialog for a source's overrides: the window's --set.
void editMetadata(Studio& studio, int source, const std::string& variable, QWidget* parent);

// Asks where its files now lie.
void locateSource(Studio& studio, int source, QWidget* parent);

// A file's name, or for several their folder's.
QString sourceName(const SourceSpec& spec);
// What was assumed in reading it, and its gaps in time.
std::vector<std::string> remarksOn(const FieldInfo& field);
QString kindName(Layer::Kind kind);
// Empty while the source is not open.
std::vector<std::string> variableNames(const Studio& studio, int source);

}  // namespace fluxscope
