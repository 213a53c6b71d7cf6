// Test connection: tries a cluster profile step by step.
#pragma once

#include "analysis/cluster/job.h"

namespace fluxscope {

struct TrialStep {
    std::string sentence;
    bool hasPassed = true;
};

// Throws at the first step that fails, and names it. That the nodes cannot draw is only told.
void tryCluster(const Cluster& cluster, const std::function<void(const TrialStep&)>& tell,
                const Progress& progress);

}  // namespace fluxscope
