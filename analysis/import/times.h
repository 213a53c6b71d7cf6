// The SQL that reads a sheet's times, however they are spelled. Its cells are the columns c0, c1, ...
#pragma once

#include "analysis/import/layout.h"
#include "data/sql/database.h"

namespace fluxscope {

struct TimeReading {
    std::string stamp;    // a TIMESTAMP; NULL if the cells are none
    std::string spelled;  // those cells, for a message
    std::string end;      // empty if the sheet has none
    std::string unit;     // day, month or year, if that is all that a stamp names
    std::string isUtc;    // a condition; "false" if they do not say
    bool endIsLastDay = false;
};

// `cells` is for a FROM. It is looked at only if the sample leaves the order of day and month open.
TimeReading readingOfTimes(const Sheet& sheet, const Layout& layout, const ImportOptions& options,
                           const Database& database, const std::string& cells);

}  // namespace fluxscope
