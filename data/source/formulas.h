// Variables that are formulas over others, computed as they are read. docs/calculator.md gives the language.
#pragma once

#include "data/source/source.h"

namespace fluxscope {

// `meaning` gives the name, the units and the like. The cells, levels and steps are those of the first
// variable that has the most axes. Throws if the formula is not one.
FieldPtr formulaField(const Source& source, const std::string& formula, const FieldInfo& meaning);

// "NAME = FORMULA" as its two parts. Throws if it is not that.
std::pair<std::string, std::string> splitDefinition(const std::string& text);

// An override NAME.formula defines a variable, and other overrides of NAME describe it.
void addFormulas(Source& source);
std::map<std::string, std::string> withoutFormulas(std::map<std::string, std::string> overrides);

}  // namespace fluxscope
