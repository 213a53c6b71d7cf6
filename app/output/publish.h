// A folder of static files that shows maps in a browser, with no server code and no outside requests.
// docs/publishing.md gives its layout.
#pragma once

#include "data/core/progress.h"
#include "data/field/field.h"
#include "render/scene/page.h"

namespace fluxscope {

struct Product {
    FieldPtr field;  // with one level
    Shading shading;
    std::string level;   // such as "100 m"; may be empty
    std::string origin;  // the analysis that made it, if any
};

struct Site {
    std::string title;
    std::string credit;
    std::vector<Product> products;
    int mostCells = 720;  // along a side of a map
};

// The folder is whole or untouched. One that exists must be empty, or an earlier site. Returns notes.
std::vector<std::string> publish(const Site& site, const std::string& folder, const Progress& progress);

}  // namespace fluxscope
