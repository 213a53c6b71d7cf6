// The tabular result of an operation.
#pragma once

#include <iosfwd>
#include <string>
#include <variant>
#include <vector>

namespace fluxscope {

// A missing number is NaN.
using Cell = std::variant<double, std::string>;

struct Table {
    std::vector<std::string> columns;
    std::vector<std::vector<Cell>> rows;
};

// Numbers keep their precision, and a missing value is an empty cell.
void writeCsv(const Table& table, std::ostream& out);

}  // namespace fluxscope
