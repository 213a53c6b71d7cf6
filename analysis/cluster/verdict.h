// How jobs stand, judged on their host. Success is judged by their outputs alone: the engine only says
// whether any work goes on, and why it stopped.
#pragma once

#include "analysis/cluster/job.h"

namespace fluxscope {

// Unless it `asksEngine`, only files are looked at, and what they cannot tell stays as it was in `last`.
std::vector<JobStatus> judge(std::span<const Job> jobs, std::span<const JobStatus> last, bool asksEngine);

// The ends of all its logs.
std::string logOf(const Job& job);

}  // namespace fluxscope
