// Writes the tables of a batch, ready to be committed.
#pragma once

#include "data/library/views.h"

namespace fluxscope {

// Each query has the columns of its table, in any order. One that is empty, or gives no rows, leaves no file.
struct BatchTables {
    // The name of a table with the columns platform, time, lon and lat, and about how many measurements it
    // gives.
    std::string records;
    double measurementCount = 0;
    // Of those of its rows that are in the table that is named. They are to be by variable, and else in that
    // order.
    std::function<std::vector<std::string>(const std::string& records)> measurements;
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
