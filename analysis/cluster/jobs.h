// The user's jobs. Each has a record on this machine from before anything is sent, so that none is lost.
#pragma once

#include "analysis/cluster/job.h"

namespace fluxscope {

struct JobRecord {
    Job job;
    JobStatus status;
    std::optional<Error> trouble;  // with its host, at the last look

    // Where the window can open its output; empty if it has none.
    std::string outputAddress() const;
    // Its command, without a long list of files.
    std::string title() const;
};

// The newest first. A record that cannot be read has only its id and its trouble.
std::vector<JobRecord> savedJobs();
// By the start of its id.
JobRecord savedJob(const std::string& id);

JobRecord submit(const Job& job, const Progress& progress);

// Sends one that is unsent. Of one that failed or was cancelled, runs the parts that are not done, with the
// resources that its profile now has.
JobRecord retry(const std::string& id, const Progress& progress);

JobRecord cancel(const std::string& id);

// With its folder on the cluster, and any output there. It must have ended.
void removeJob(const std::string& id);

// Deletes only its record, for a job whose host cannot be asked.
void forgetJob(const std::string& id);

std::string logOf(const JobRecord& record);

// Asks each host once about all its jobs that have not ended. Unless `isWantedNow`, the engines are spared:
// they are asked less often as the jobs grow older, and in between only the jobs' files are looked at.
void refresh(std::span<JobRecord> records, bool isWantedNow);

// Until the next refresh().
double restSeconds(std::span<const JobRecord> records);

// Until `isOver`. A host that cannot be reached is tried again; `tell` hears of each change.
JobRecord follow(JobRecord record, const std::function<bool(const JobStatus&)>& isOver,
                 const Progress& progress, const std::function<void(const JobRecord&)>& tell = {});

}  // namespace fluxscope
