// Writes a workspace as a picture, a figure or a film. The window and `fluxscope render` both do it by this.
#pragma once

#include "analysis/operation/spread.h"
#include "app/output/composer.h"

namespace fluxscope {

struct Export {
    Workspace workspace;
    std::vector<SourcePtr> sources;  // all of its own, open
    std::string file;                // see pictureFormatOf()
    std::string origin;              // a record of what made it
    bool isOfPage = false;           // and not a PNG of the view; a film says so itself
    QSize viewSize = {1280, 720};    // of a PNG of the view
    double pixelRatio = 0;           // of that; 0 to grow with its size
};

// Its result has only notes. Use it on one thread.
Spread spreadOf(const Export& job, const Progress& progress);

// The steps that a film runs over.
Range stepsOfFilm(const Workspace& workspace, std::span<const SourcePtr> sources);

}  // namespace fluxscope
