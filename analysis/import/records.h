// Decodes the rows of a sheet, and checks them.
#pragma once

#include "analysis/import/layout.h"
#include "analysis/library/staging.h"

namespace fluxscope {

struct Decoded {
    BatchTables tables;
    std::vector<Heading> headings;
    bool hasPlaces = false;
    bool isNamedByFile = false;  // its platform
    double rowCount = 0;
    double firstStamp = 0;
    double lastStamp = 0;
    std::vector<std::string> notes;
};

// The database has the library's view `sites`. `fileName` may have to name the platform.
Decoded decodeRecords(const Sheet& sheet, Layout layout, const ImportOptions& options,
                      const std::string& fileName, const Database& database);

// For a sheet with no times: BADM, or a row for each site.
Decoded decodeSites(const Sheet& sheet, const Layout& layout, const Database& database);

}  // namespace fluxscope
