// How declarations appear as options, in --help and on the reference page alike.
#pragma once

#include <string>
#include <vector>

#include "analysis/operation/operation.h"

namespace fluxscope {

// The operation that stands for the window, with the empty name.
const Operation& windowOperation();

// The same for the far side of an ssh:// source.
const Operation& serveOperation();

// The operation's parameters, then those that the command line adds: "output" and "memory" where they
// apply, and "set".
std::vector<Parameter> optionsOf(const Operation& operation);

// "--by" or "-o,--output"
std::string optionNames(const Parameter& parameter);

// What stands for the value, such as "LON,LAT[,DEPTH]"; empty for a flag.
std::string placeholder(const Parameter& parameter);

// The help, with the unit, the range and the default.
std::string explanation(const Parameter& parameter);

std::string sourceHelp(const Operation& operation);

// The Markdown of docs/commands.md.
std::string referencePage();

const Operation& jobsOperation();
std::string jobsActions();

// Where and in which parts any operation runs.
const std::vector<Parameter>& runningOptions();

}  // namespace fluxscope
