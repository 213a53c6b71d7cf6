// What a new analysis starts with, so that it mostly has a result before its form is touched.
#pragma once

#include "analysis/operation/operation.h"

namespace fluxscope {

// Adds to the arguments, and changes none. `shown` is the variable on show, and `depthM` that of its slice.
void suggestArguments(const Operation& operation, const Source& source, const FieldInfo& shown,
                      std::optional<double> depthM, std::map<std::string, std::string>& arguments);

// `variable` and `field` may be absent.
std::map<std::string, std::string> suggestedForLibrary(const std::string& operation, const Source& library,
                                                       const std::string& variable, const FieldInfo* field);

}  // namespace fluxscope
