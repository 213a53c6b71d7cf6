// Runs a parsed command: here, as one part or the merge of many, or as a job.
#pragma once

#include "analysis/cluster/jobs.h"
#include "analysis/operation/spread.h"
#include "app/cli/command.h"

namespace fluxscope {

// Returns the exit status. The planner is that of the executable.
int runCommand(const Command& command, const Planner& planner);

// Notes go to standard error, and the table to that file, or else to standard output.
void deliver(const Result& result, const Invocation& invocation, const std::string& file);

// `fluxscope jobs`, and --on.
void runJobsCommand(const Command& command, const Planner& planner);
void launch(const Command& command);

}  // namespace fluxscope
