// A version of a library as SQL: the views measurements, positions, days, sites, locations and variables.
#pragma once

#include "data/library/library.h"
#include "data/sql/database.h"
#include "data/write/parquet.h"

namespace fluxscope {

// The columns of a table as it is stored: measurements, positions, days or sites.
std::string columnsOfTable(const std::string& table);
std::vector<parquet::Column> parquetColumnsOf(const std::string& table);

// That table of the batches, for a FROM. Each lies in the folder `within`.
std::string storedTable(const std::string& table, std::span<const Batch> batches, const std::string& within);

// The macros that views, imports and operations share.
void defineMacros(const Database& database);

// Makes only those that `query` mentions, if it is given: each takes a look at a file.
void defineViews(const Database& database, const Library& library, int version,
                 const std::string& query = {});

}  // namespace fluxscope
