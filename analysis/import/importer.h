// Brings one file into a library: checksum, decode, check, commit.
#pragma once

#include "analysis/import/layout.h"
#include "analysis/operation/table.h"
#include "data/core/progress.h"

namespace fluxscope {

// A file as it would be read, with the options that the library remembers for such files.
struct Preview {
    Preview(const std::string& path, const std::string& library, ImportOptions given);

    // A row for each column.
    Table table() const;

    ImportOptions options;
    Sheet sheet;
    Layout layout;
};

struct Imported {
    std::string outcome;  // added, revised or unchanged
    int version = 0;
    double rows = 0;
    double added = 0;
    double removed = 0;
    double changed = 0;
    std::vector<std::string> notes;
};

// `path` may be an address. Besides those for reading, the options are "branch" and "replace". If it throws,
// the library is as it was.
Imported importFile(const std::string& path, const std::string& library, const ImportOptions& options,
                    const std::string& command, const Progress& progress);

}  // namespace fluxscope
