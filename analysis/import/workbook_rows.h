// The rows of an XLSX workbook, as text.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace fluxscope {

// Those of its longest sheet. Returns notes for the user.
std::vector<std::string> readWorkbook(const std::string& path,
                                      const std::function<void(const std::vector<std::string>&)>& take);

}  // namespace fluxscope
