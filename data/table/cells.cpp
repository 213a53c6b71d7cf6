#include "data/table/cells.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi_virtual.h>

#include <filesystem>
#include <regex>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/gdal/gdal_setup.h"

namespace fluxscope {

std::vector<std::string> cellsOf(const std::string& line, char separator) {
    const int flags =
        CSLT_HONOURSTRINGS | CSLT_PRESERVEESCAPES | (separator == ' ' ? 0 : CSLT_ALLOWEMPTYTOKENS);
    std::vector<std::string> cells;
    for (const char* cell :
         CPLStringList(CSLTokenizeString2(line.c_str(), std::string(1, separator).c_str(), flags)))
        cells.emplace_back(trimmed(cell));
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

// The units are in the last brackets, which may hold others.
std::pair<std::string, std::string> nameAndUnits(const std::string& heading) {
    const size_t close = heading.find_last_of(")]");
    for (size_t at = close + 1, depth = 0; at-- > 1;) {
        depth += contains(")]", {&heading[at], 1}) ? 1 : 0;
        if (contains("([", {&heading[at], 1}) && --depth == 0)
            return {std::string(trimmed(heading.substr(0, at) + heading.substr(close + 1))),
                    std::string(trimmed(heading.substr(at + 1, close - at - 1)))};
    }
    return {heading, ""};
}

std::string plainName(const std::string& name) { return join(split(lowerCase(name), " _-#/()[].:"), "_"); }

bool isMissing(const std::string& cell) { return std::ranges::count(missingWords, lowerCase(cell)) > 0; }

bool mayBeThousands(const std::string& cell) {
    static const std::regex thousands(R"([-+]?[1-9]\d{0,2},\d{3})");
    return cell.size() < 9 && std::regex_match(cell, thousands);
}

// It has no numbers or dates. A 1 among words is the unit of a pure number.
bool isRowOfUnits(const std::vector<std::string>& cells) {
    static const std::regex number(R"([-+]?\.?\d[-+\d.,:/TZeE ]*|n/?a|nan)", std::regex::icase);
    const auto isOne = [](const std::string& cell) { return isOneOf(cell, {"1", "1e-3", "0.001"}); };
    const auto isNumber = [&](const std::string& cell) {
        return !isOne(cell) && cell.size() < 40 && std::regex_match(cell, number);
    };
    const auto filled = std::ssize(cells) - std::ranges::count(cells, "");
    return std::ranges::none_of(cells, isNumber) && 2 * std::ranges::count_if(cells, isOne) < filled;
}

std::string unitsInCell(const std::string& cell) {
    const std::string units = cell.find_first_of("([") == 0 ? nameAndUnits(" " + cell).second : cell;
    return isMissing(units) ? "" : units;
}

std::vector<std::string> linesOf(const std::string& path, size_t most) {
    std::error_code error;
    const uintmax_t bytes = std::filesystem::file_size(path, error);
    if (error) throw Error(path + " cannot be read: " + error.message(), "check its name");
    if (bytes > 200'000'000 && most == SIZE_MAX)
        throw Error(path + " is over 200 MB", "keep only the rows that are needed");
    std::vector<std::string> lines;
    forLinesOf(path, [&](const std::string& line) { return lines.push_back(line), lines.size() < most; });
    return lines;
}

void forLinesOf(const std::string& path, const std::function<bool(const std::string&)>& take) {
    const GdalScope gdal;
    const VSIVirtualHandleUniquePtr file(VSIFOpenL(gdalPath(path).c_str(), "rb"));
    gdal.check(file != nullptr, path + " cannot be read", "check its permissions");
    const char* line = CPLReadLineL(file.get());
    if (line && std::string_view(line).starts_with("\xEF\xBB\xBF")) line += 3;
    while (line && take(line)) line = CPLReadLineL(file.get());
}

}  // namespace fluxscope
