#include "analysis/cluster/slurm.h"

#include <unistd.h>

#include <format>
#include <regex>
#include <set>

#include "analysis/cluster/parts.h"
#include "data/core/atomic_file.h"
#include "data/core/process.h"
#include "data/core/text.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

using Words = std::vector<std::string>;

// A site's filter often gives the reason in the lines before Slurm's own.
Error failureOf(const std::string& command, const Printed& printed) {
    Words lines = split(printed.text, "\r\n");
    std::erase_if(lines, [](const std::string& line) { return !contains(lowerCase(line), "error"); });
    return Error(
        command + " failed: " + (lines.empty() ? printed.lastLine() : join(lines, " ").substr(0, 600)),
        "check the cluster profile");
}

// Of the clusters that took the jobs, where their ids name any.
std::set<std::string> clustersOf(std::span<const Job> jobs) {
    std::set<std::string> clusters;
    for (const Job& job : jobs) {
        const auto id = slurmIdIn(textIn(job.attemptFolder() + "/submitted").value_or(""));
        if (id && !id->cluster.empty()) clusters.insert(id->cluster);
    }
    return clusters;
}

// Naming a cluster takes an accounting database, which a site may lack though its ids have a suffix.
Printed askAbout(std::span<const Job> jobs, const Words& words) {
    if (const std::set<std::string> clusters = clustersOf(jobs); !clusters.empty()) {
        Words named = words;
        named.push_back("--clusters=" + join(Words(clusters.begin(), clusters.end()), ","));
        if (Printed printed = runProcess(withSetup(jobs[0].cluster, named)); printed.status == 0)
            return printed;
    }
    return runProcess(withSetup(jobs[0].cluster, words));
}

std::string namesOf(std::span<const Job> jobs) {
    Words names;
    for (const Job& job : jobs) names.insert(names.end(), {job.name(), job.name() + "-merge"});
    return "--name=" + join(names, ",");
}

std::string ownUser() { return "--user=" + std::to_string(getuid()); }

SlurmId sbatch(const Job& job, const std::string& name, const Words& options, const Words& arguments) {
    Words words = {"sbatch", "--parsable", "--job-name=" + name, "--chdir=" + job.attemptFolder(),
                   "--open-mode=append"};
    words.insert(words.end(), options.begin(), options.end());
    words.push_back(job.attemptFolder() + "/script.sh");
    words.insert(words.end(), arguments.begin(), arguments.end());
    const Printed printed = runProcess(withSetup(job.cluster, words), 600);
    if (const auto id = slurmIdIn(printed.text); id && printed.status == 0) return *id;
    // A busy controller may take the job, and yet not answer in time.
    if (const auto id = slurmIdIn(askAbout({&job, 1}, {"squeue", "--noheader", "--all", "--states=all",
                                                       ownUser(), "--name=" + name, "--format=%F"})
                                      .text))
        return *id;
    throw failureOf("sbatch", printed);
}

}  // namespace

std::vector<std::string> sbatchOptions(const Cluster& cluster) {
    Words options = {"--time=" + cluster.time, "--nodes=1", "--ntasks=1",
                     std::format("--cpus-per-task={}", cluster.cpus),
                     std::format("--mem={}M", std::lround(cluster.memoryGb * 1000))};
    if (cluster.gpus > 0) options.push_back(std::format("--gres=gpu:{}", cluster.gpus));
    if (!cluster.partition.empty()) options.push_back("--partition=" + cluster.partition);
    if (!cluster.account.empty()) options.push_back("--account=" + cluster.account);
    std::ranges::copy(split(cluster.options, "\r\n"), std::back_inserter(options));
    return options;
}

std::optional<int> arrayLimitIn(const std::string& configuration) {
    std::optional<int> limit;
    // The size is one more than the highest index, and ours start at 1.
    for (const auto& [pattern, spare] :
         {std::pair(R"(MaxArraySize\s*=\s*(\d{1,9}))", 1), {R"(max_array_tasks=(\d{1,9}))", 0}}) {
        if (std::smatch found; std::regex_search(configuration, found, std::regex(pattern)))
            limit = std::min(limit.value_or(INT_MAX), std::stoi(found[1]) - spare);
    }
    return limit;
}

int slurmArrayLimit(const Cluster& cluster) {
    constexpr int slurmsDefault = 1000;
    return arrayLimitIn(runProcess(withSetup(cluster, {"scontrol", "show", "config"})).text)
        .value_or(slurmsDefault);
}

std::optional<SlurmId> slurmIdIn(const std::string& reply) {
    static const std::regex line(R"(\s*(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )([\w.-]+))?\s*)");
    std::optional<SlurmId> id;
    for (const std::string& each : split(reply, "\r\n")) {
        if (std::smatch found; each.size() < 200 && std::regex_match(each, found, line))
            id = {found[1], found[2]};
    }
    return id;
}

void submitToSlurm(const Job& job, std::span<const int> parts) {
    Words mergeOptions = {"--output=merge.log"};
    if (!parts.empty()) {
        const SlurmId array = sbatch(
            job, job.name(), {"--array=" + join(split(numbersText(parts), " "), ""), "--output=%a.log"}, {});
        // After any end, so that it never waits for ever. It refuses an incomplete set.
        mergeOptions.push_back("--dependency=afterany:" + array.number);
    }
    try {
        const SlurmId merge = sbatch(job, job.name() + "-merge", mergeOptions, {"merge"});
        putAt(job.attemptFolder() + "/submitted",
              merge.number + (merge.cluster.empty() ? "" : ";" + merge.cluster));
    } catch (const Error&) {
        cancelOnSlurm(job);
        throw;
    }
}

void trySlurm(const Cluster& cluster, const std::string& script) {
    const Printed printed = runProcess(withSetup(cluster, {"sbatch", "--test-only", script}));
    if (printed.status != 0) throw failureOf("sbatch", printed);
}

bool SlurmTask::hasEnded() const {
    return isOneOf(state, {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL",
                           "PREEMPTED", "BOOT_FAIL", "DEADLINE", "REVOKED"});
}

// squeue gives the index, and sacct ID_INDEX.
std::vector<SlurmTask> slurmTasksIn(const std::string& reply) {
    static const std::regex line(
        R"(\s*(fluxscope-\w+-\d+)(-merge)?\|(?:\d+_)?([^|]*)\|([A-Z_]+)[^|]*\|(.*))");
    std::vector<SlurmTask> tasks;
    for (const std::string& each : split(reply, "\r\n")) {
        if (std::smatch found; each.size() < 1000 && std::regex_match(each, found, line))
            tasks.push_back({found[1], found[2].matched ? "merge" : found[3].str(), found[4], found[5]});
    }
    return tasks;
}

std::vector<SlurmTask> slurmQueue(std::span<const Job> jobs) {
    const Printed printed = askAbout(jobs, {"squeue", "--noheader", "--all", "--array", "--states=all",
                                            ownUser(), namesOf(jobs), "--format=%j|%K|%T|%r"});
    if (printed.status != 0) throw Error("squeue failed: " + printed.lastLine());
    return slurmTasksIn(printed.text);
}

std::vector<SlurmTask> slurmHistory(const Job& job) try {
    return slurmTasksIn(
        askAbout({&job, 1}, {"sacct", "--noheader", "--parsable2", "--allocations", "--starttime=now-30days",
                             namesOf({&job, 1}), "--format=JobName,JobID,State,Reason"})
            .text);
} catch (const Error&) {
    return {};
}

std::string faultOf(const SlurmTask& task, const Job& job) {
    if (task.state == "COMPLETED") return "";
    if (task.state == "TIMEOUT") return "it ran out of time; give the profile more, and retry";
    if (task.state == "OUT_OF_MEMORY") return "it ran out of memory; give the profile more, and retry";
    if (task.state == "CANCELLED") return "it was cancelled in Slurm";
    const std::string log = textIn(job.attemptFolder() + "/" + task.part + ".log").value_or("");
    return "it ended as " + task.state +
           (trimmed(log).empty() ? "" : " (" + Printed{0, log}.lastLine() + ")");
}

void cancelOnSlurm(const Job& job) {
    // The merge first, or it would start when the parts end.
    for (const std::string& name : {job.name() + "-merge", job.name()}) {
        const Printed printed = askAbout({&job, 1}, {"scancel", ownUser(), "--name=" + name});
        if (printed.status != 0) throw Error("scancel failed: " + printed.lastLine(), "try again");
    }
}

}  // namespace fluxscope
