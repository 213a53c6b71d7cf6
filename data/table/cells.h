// The cells and headings of tables, as people write them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace fluxscope {

// Trimmed, and without the empty ones at its end.
std::vector<std::string> cellsOf(const std::string& line, char separator);

// "Sea pCO2 (µatm)" is "Sea pCO2", in µatm.
std::pair<std::string, std::string> nameAndUnits(const std::string& heading);

// "Sea pCO2" is sea_pco2.
std::string plainName(const std::string& name);

inline constexpr std::array missingWords = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--"};
inline constexpr std::array missingNumbers = {-9999.0, -999.0, -999.9, -999.99, -9999.9};
bool isMissing(const std::string& cell);

// 1,234 may be a thousand or one.
bool mayBeThousands(const std::string& cell);

// Whether a row under the headings gives their units, and what one of its cells then says.
bool isRowOfUnits(const std::vector<std::string>& cells);
std::string unitsInCell(const std::string& cell);

// Its lines, whatever their ends. Throws if it cannot be read, or if all are wanted of over 200 MB.
std::vector<std::string> linesOf(const std::string& path, size_t most = SIZE_MAX);

// For as long as `take` returns true.
void forLinesOf(const std::string& path, const std::function<bool(const std::string&)>& take);

}  // namespace fluxscope
