// The edits that menus, panels and the view all offer.
#pragma once

#include <string>

#include "app/window/model/studio.h"

namespace fluxscope {

// A variable of one of the document's sources.
struct Subject {
    int source = -1;
    std::string variable;
};

// The selected layer's; for tracers without a variable, the source's leading one. Its source is -1 if none is
// open.
Subject selectedSubject(const Studio& studio);

// Replaces the layers, and picks the view that suits the variable. The source is one of the workspace's.
void showVariable(Workspace& workspace, const Source& source, const Subject& subject);

void addLayer(Studio& studio, Layer::Kind kind, const Subject& subject);
void removeSelectedLayer(Studio& studio);

// Moves the selected tracers' release there, or adds tracers that start there.
void releaseTracers(Studio& studio, const GeoBox& region);

// On the selected subject, or for a budget on a flux that is on show.
void addAnalysis(Studio& studio, const std::string& operation,
                 std::map<std::string, std::string> arguments = {});

// The selected layer's, or else the last that is open; -1 if none is.
int librarySource(const Studio& studio);

// On that library, and for a match-up on a field that is on show.
void addLibraryAnalysis(Studio& studio, const std::string& operation, const std::string& variable = {});

// As the command line takes it.
std::string regionText(const GeoBox& region);

}  // namespace fluxscope
