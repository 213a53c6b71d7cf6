// What the operations share whose result is maps.
#pragma once

#include "analysis/operation/writing.h"

namespace fluxscope {

Parameter mapsOutputParameter();

Result cutToRegion(Result result, const Arguments& arguments);

// Cuts the result's maps to --region. If --output names a file, they are written there, in place of the
// table.
Result delivered(Result result, const Source& source, const Arguments& arguments, const Progress& progress);

// For lazy maps that share a grid and steps. Their table is their means over each region at each step; the
// first `plotted` of them are drawn.
Plan planMaps(std::vector<FieldPtr> maps, const SourcePtr& source, const Arguments& arguments,
              std::vector<std::string> notes, size_t plotted = 1);

// Whether --output names a file that can hold variables with different axes.
bool writesNetcdf(const Arguments& arguments);

// What a budget of the chosen variable would use with it: its domain, and its error as `treat` makes it.
std::vector<FieldPtr> companionsOf(const Source& source, const Arguments& arguments,
                                   const std::function<FieldPtr(const Arguments&)>& treat);

// A map of whole numbers from 0, each with a meaning.
FieldInfo flagsLike(const FieldInfo& like, const std::string& name, const std::string& longName,
                    const std::vector<std::string>& meanings);

}  // namespace fluxscope
