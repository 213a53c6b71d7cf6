// Slurm, by its commands. Their replies may have a site's own messages around them.
#pragma once

#include "analysis/cluster/job.h"

namespace fluxscope {

// For each part, and for the merge.
std::vector<std::string> sbatchOptions(const Cluster& cluster);

// The most parts that the site's arrays hold.
int slurmArrayLimit(const Cluster& cluster);
std::optional<int> arrayLimitIn(const std::string& configuration);

struct SlurmId {
    std::string number;
    std::string cluster;  // where a site has several
};
std::optional<SlurmId> slurmIdIn(const std::string& reply);

// An array of those parts, and a merge that waits for it. Their ids go into the attempt's folder.
void submitToSlurm(const Job& job, std::span<const int> parts);

// Throws with Slurm's reason if it would not take the script.
void trySlurm(const Cluster& cluster, const std::string& script);

struct SlurmTask {
    std::string name;
    std::string part;   // a number, or "merge"
    std::string state;  // its first word
    std::string reason;

    bool hasEnded() const;
};
std::vector<SlurmTask> slurmTasksIn(const std::string& reply);

// One query for all of these jobs, which share their set-up. Slurm forgets a task soon after it has ended.
std::vector<SlurmTask> slurmQueue(std::span<const Job> jobs);

// Nothing where the site keeps no accounts.
std::vector<SlurmTask> slurmHistory(const Job& job);

// What ended it, with the remedy; empty if it completed.
std::string faultOf(const SlurmTask& task, const Job& job);

void cancelOnSlurm(const Job& job);

}  // namespace fluxscope
