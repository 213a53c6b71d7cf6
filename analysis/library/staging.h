// Writes the tables of a batch, ready to be committed.
#pragma once

#include "data/library/views.h"

namespace fluxscope {

// Plain text, or SQL that gives one for each record.
struct Label {
    std::string text;
    bool isSql = false;
};

// What a record measures. The last three are SQL, and a record whose value is NULL measures nothing.
struct Measured {
    Label variable;
    Label units;
    std::string value;
    std::string quality;
    std::string good;
};

// Each query has the columns of its table, in any order. One that is empty, or gives no rows, leaves no file.
struct BatchTables {
    // The name of a table with the columns platform, time, lon, lat, depth, seconds and utc_offset, and about
    // how many measurements it gives.
    std::string records;
    double measurementCount = 0;
    std::vector<Measured> series;
    std::string positions;  // empty if they are the records that have a place
    std::string sites;
};

// Gives the batch a new id, and sets its files, times and count.
void stage(Batch& batch, const BatchTables& tables, const Database& database, const LibraryWriter& library);

// A copy of a committed batch, whose measurements are `change` of the query of its own; likewise its
// positions.
using QueryChange = std::function<std::string(const std::string& table)>;
Batch stageChanged(Batch batch, const QueryChange& measurements, const QueryChange& positions,
                   const Database& database, const LibraryWriter& library);

}  // namespace fluxscope
