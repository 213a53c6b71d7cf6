// The SQL that reads a sheet's cells, as the columns c0, c1, ..., and makes numbers of them.
#pragma once

#include "analysis/import/layout.h"
#include "data/sql/database.h"

namespace fluxscope {

// For a FROM. If `isTyped`, columns whose sample has only plain numbers are parsed as such, which is quicker
// and fails on any other cell.
std::string cellsSql(const Sheet& sheet, const Layout& layout, bool isTyped);

bool isPlainNumber(const Sheet& sheet, const Layout& layout, size_t column);

// Columns n<COLUMN>, for a cell that is a number as usual in its column, and x<COLUMN> for any other.
std::string numberSql(const Layout& layout, size_t column);

// Makes numbers of those others, in a table that has these columns and `spelled`. Throws if one is neither a
// number nor missing.
void readOddNumbers(const Database& database, const std::string& table, const Layout& layout,
                    std::span<const size_t> columns, const ImportOptions& options);

// A number, without those that stand for a missing one.
std::string presentSql(const std::string& number, const SheetColumn& column, const ImportOptions& options);

}  // namespace fluxscope
