// The files and addresses that a source and an operation's options name, wherever in them they stand.
#pragma once

#include "analysis/operation/operation.h"

namespace fluxscope {

// It is given each, and returns what to put in its place. The text of an option may as well be a variable or
// a sea, so it is told whether it surely has a path.
using PathChange = std::function<std::string(const std::string& path, bool isSure)>;

// In FILE[:NAME].
std::string inReference(const std::string& text, const PathChange& change);

void changePaths(SourceSpec& source, const PathChange& change);
void changePaths(const Operation& operation, std::map<std::string, std::string>& arguments,
                 const PathChange& change);

// Whether its output is a place that it adds --into, from any of its parts, and not a file that it replaces.
bool addsToOutput(const Operation& operation);

// All but its output.
void changeInputs(Invocation& invocation, const PathChange& change);

}  // namespace fluxscope
