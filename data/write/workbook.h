// A table as an XLSX workbook. Text stays text, also where it looks like a formula.
#pragma once

#include "data/table/table.h"

namespace fluxscope {

// A second sheet has the command. Throws if the table is too long for a sheet.
void writeWorkbook(const std::string& path, const Table& table, const std::string& command);

}  // namespace fluxscope
