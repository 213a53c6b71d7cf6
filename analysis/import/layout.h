// What each column of a sheet is: by the user's word, by the vocabulary, or by what it holds.
#pragma once

#include <map>

#include "analysis/import/sheet.h"

namespace fluxscope {

// Those of `fluxscope import`, by name, as they are typed.
using ImportOptions = std::map<std::string, std::string>;

struct SheetColumn {
    std::string heading;
    std::string role;  // one of `roles`; empty for a variable
    std::string name;
    std::string units;
    std::string quantity;
    std::string position;
    double missing = NAN;
    std::vector<size_t> flagOf;  // the columns that a flag is for; none if it is for the whole row
    bool hasDecimalCommas = false;
    bool isUndecided = false;  // between a variable and text, since its sample is empty

    bool isVariable() const { return role.empty() || role == "pressure"; }
};

struct Layout {
    std::vector<SheetColumn> columns;
    std::string network;  // fluxnet, tower, socat, mooring, ais, argo, netcdf, badm or long; or none

    // Of the first that has it; -1 if none has.
    int find(const std::string& role) const;
    bool has(const std::string& role) const { return find(role) >= 0; }
    bool hasTimes() const { return has("time") || has("year"); }
};

Layout layoutOf(const Sheet& sheet, const Vocabulary& vocabulary, const ImportOptions& options);

// From the lines HEADING=MEANING of the option "column".
std::map<std::string, std::string> meaningsIn(const ImportOptions& options);

std::string linesOfMeanings(const std::map<std::string, std::string>& meanings);

}  // namespace fluxscope
