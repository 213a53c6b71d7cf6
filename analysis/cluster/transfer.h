// Copies a job's inputs to its host, and its output back.
#pragma once

#include "analysis/cluster/job.h"

namespace fluxscope {

// Does nothing if all were copied before.
void copyInputs(const Job& job, const Progress& progress);

// Throws if the output is one of those files, by any name.
void refuseIfAmong(const std::string& output, std::span<const std::string> inputs);

// A file or a folder, which is whole or untouched.
void copyOutput(const Job& job, const std::string& destination, const Progress& progress);

// Throws if the job has left none.
Result resultOf(const Job& job);

}  // namespace fluxscope
