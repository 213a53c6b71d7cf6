// Tables of any length, into files.
#pragma once

#include "analysis/operation/operation.h"
#include "data/sql/database.h"

namespace fluxscope {

Parameter tableOutputParameter();

// Throws unless --output, if it is given, names such a file in a folder that is there.
void checkTableOutput(const Arguments& arguments);

// Writes the query's rows to --output: CSV, Parquet, XLSX, JSON or text. `prepare` is told which file DuckDB
// is to write, if any.
Result exported(const Database& database, const std::string& query, const Arguments& arguments,
                const std::function<void(const std::string& file)>& prepare = {});

}  // namespace fluxscope
