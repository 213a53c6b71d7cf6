// Rows of numbers and text.
#pragma once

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

}  // namespace fluxscope
