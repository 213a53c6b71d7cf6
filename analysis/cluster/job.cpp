#include "analysis/cluster/job.h"

#include "analysis/cluster/slurm.h"
#include "analysis/operation/named_paths.h"
#include "data/core/text.h"
#include "data/write/places.h"

namespace fluxscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceSpec, paths, overrides)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Invocation, operation, source, arguments, job, recordedAs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, id, cluster, folder, shelf, attempt, startedAt, program, invocation,
                                   directory, workspace, partCount, copies, localOutput)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobStatus, state, partCount, partsDone, message)

void to_json(Message& to, const Job& job) { to_json<Message>(to, job); }
void from_json(const Message& from, Job& job) { from_json<Message>(from, job); }
void to_json(Message& to, const JobStatus& status) { to_json<Message>(to, status); }
void from_json(const Message& from, JobStatus& status) { from_json<Message>(from, status); }

bool Job::uploadsOutput() const {
    return isInBucket(output()) && !addsToOutput(operation(invocation.operation));
}

std::string JobStatus::word() const {
    return std::array{"unsent", "submitting", "queued", "running", "done", "failed", "cancelled"}.at(
        static_cast<size_t>(state));
}

// The operation and its files are not in it: they travel as data.
std::string scriptOf(const Job& job) {
    const Cluster& cluster = job.cluster;
    const bool isSlurm = cluster.engine == "slurm";
    std::vector<std::string> lines = {trimmed(cluster.setup).empty() ? "#!/bin/bash" : "#!/bin/bash -l"};
    for (const std::string& option : isSlurm ? sbatchOptions(cluster) : std::vector<std::string>())
        lines.push_back("#SBATCH " + option);
    lines.emplace_back(isSlurm ? "part=${1:-$SLURM_ARRAY_TASK_ID}" : "part=$1");
    std::ranges::copy(split(cluster.setup, "\r\n"), std::back_inserter(lines));
    lines.push_back("exec " + programWord({.program = job.program}) + " jobs work " + shellWord(job.shelf) +
                    " \"$part\"\n");
    return join(lines, "\n");
}

std::vector<std::string> withSetup(const Cluster& cluster, const std::vector<std::string>& words) {
    if (trimmed(cluster.setup).empty()) return words;
    // `module` exists only in a login shell.
    std::vector<std::string> all = {
        "bash", "-lc",
        "words=(\"$@\")\n" + join(split(cluster.setup, "\r\n"), "\n") + "\nexec \"${words[@]}\"", "bash"};
    all.insert(all.end(), words.begin(), words.end());
    return all;
}

}  // namespace fluxscope
