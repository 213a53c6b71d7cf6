#include "analysis/cluster/verdict.h"

#include <format>
#include <set>

#include "analysis/cluster/driver.h"
#include "analysis/cluster/parts.h"
#include "analysis/cluster/slurm.h"
#include "data/core/atomic_file.h"
#include "data/core/process.h"
#include "data/core/text.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;
using State = JobStatus::State;

struct Shelf {
    explicit Shelf(const Job& job) {
        for (std::string& name : namesIn(job.shelf)) {
            if (name.starts_with("parts-")) partCount = std::stoi(name.substr(6));
            names.insert(std::move(name));
        }
        for (Part part = {1, partCount}; part.number <= partCount; ++part.number) {
            if (!names.contains(part.mark())) unfinished.push_back(std::to_string(part.number));
        }
        unfinished.emplace_back("merge");
    }

    bool isWorkedOn() const {
        return std::ranges::any_of(unfinished,
                                   [&](const std::string& part) { return names.contains("log-" + part); });
    }

    std::set<std::string> names;
    int partCount = 0;
    std::vector<std::string> unfinished;
};

// What is known before the shelf is looked at. In that order, work that ends meanwhile is not taken for lost.
struct Evidence {
    explicit Evidence(const Job& job)
        : isSent(fs::exists(job.attemptFolder())),
          isDriven(isSent && fluxscope::isDriven(job)),
          isSubmitted(fs::exists(job.attemptFolder() + "/submitted")),
          isCancelled(fs::exists(job.attemptFolder() + "/cancelled")),
          fault(textIn(job.attemptFolder() + "/fault")) {}

    bool isSent;
    bool isDriven;
    bool isSubmitted;
    bool isCancelled;
    std::optional<std::string> fault;
    std::optional<std::vector<SlurmTask>> tasks;  // if Slurm was asked, and has answered
    std::string trouble;
};

// Of the first part that is known to have failed; empty if none is.
std::string firstFault(const Job& job, const Shelf& shelf, std::span<const SlurmTask> tasks) {
    for (const std::string& part : shelf.unfinished) {
        // That the merge lacks parts says nothing of why.
        if (part == "merge" && shelf.unfinished.size() > 1) break;
        const auto task = std::ranges::find(tasks, part, &SlurmTask::part);
        const std::string fault = shelf.names.contains("fault-" + part)
                                      ? bytesAt(job.shelf + "/fault-" + part).value_or("")
                                  : task != tasks.end() && task->hasEnded() ? faultOf(*task, job)
                                                                            : "";
        if (!fault.empty())
            return (shelf.partCount == 0 ? ""
                    : part == "merge"    ? "in the merge, "
                                         : std::format("in part {}, ", part)) +
                   fault;
    }
    return "";
}

// Empty while outputs may still show up.
std::string whyEnded(const Job& job, const Shelf& shelf, const Evidence& evidence, const JobStatus& last) {
    const bool isSlurm = job.cluster.engine == "slurm";
    std::string fault = firstFault(job, shelf, evidence.tasks.value_or(std::vector<SlurmTask>()));
    if (fault.empty()) fault = evidence.fault.value_or("");
    if (fault.empty() && isSlurm) fault = firstFault(job, shelf, slurmHistory(job));
    if (fault.empty() && last.message.starts_with("in part ")) fault = last.message;
    if (!fault.empty()) return fault;
    // Slurm soon forgets a task, but its log stays.
    const std::string& part = shelf.unfinished[0];
    const std::string log = textIn(std::format("{}/{}.log", job.attemptFolder(), part)).value_or("");
    const std::string said = trimmed(log).empty() ? "" : " (" + Printed{0, log}.lastLine() + ")";
    if (part != "merge" && shelf.names.contains("fault-merge"))
        return std::format("part {} of {} did not finish{}; retry the job", part, shelf.partCount, said);
    if (contains(said, "No such file") || contains(said, "not found")) return "it did not start" + said;
    const std::string mark = job.attemptFolder() + "/ended";
    if (!fs::exists(mark)) putAt(mark, "");
    return isOld(mark) ? "it ended with no result" + said + ", and its engine no longer knows why; retry it"
                       : "";
}

JobStatus verdictOn(const Job& job, const JobStatus& last, const Evidence& evidence) {
    const Shelf shelf(job);
    const auto as = [&](State state, const std::string& message = {}) {
        return JobStatus{state, shelf.partCount,
                         shelf.partCount + 1 - static_cast<int>(shelf.unfinished.size()), message};
    };
    if (shelf.names.contains("result")) return as(State::Done);
    if (!evidence.isSent)
        return last.state == State::Unsent
                   ? last
                   : as(State::Failed, "its folder " + job.folder + " is gone; retry it");
    if (evidence.isCancelled) return as(State::Cancelled);
    if (evidence.isDriven && !evidence.isSubmitted) return as(State::Submitting);
    const bool isSlurm = job.cluster.engine == "slurm";
    const std::vector<SlurmTask> tasks = evidence.tasks.value_or(std::vector<SlurmTask>());
    const bool hasBegun = last.state == State::Running || as(last.state).partsDone > last.partsDone ||
                          shelf.isWorkedOn() || std::ranges::count(tasks, "RUNNING", &SlurmTask::state) > 0;
    const State going = hasBegun ? State::Running : State::Queued;
    if (isSlurm && !evidence.fault && !evidence.tasks)
        return as(going, !evidence.trouble.empty() ? evidence.trouble
                         : going == last.state     ? last.message
                                                   : "");
    if (isSlurm ? !std::ranges::all_of(tasks, &SlurmTask::hasEnded) : evidence.isDriven) {
        const auto waiting = std::ranges::find_if(tasks, [](const SlurmTask& task) {
            return task.state == "PENDING" && !isOneOf(task.reason, {"None", "Dependency"});
        });
        const std::string fault = firstFault(job, shelf, tasks);
        return as(going, !fault.empty() || going == State::Running || waiting == tasks.end()
                             ? fault
                             : "waiting: " + waiting->reason);
    }
    const std::string why = whyEnded(job, shelf, evidence, last);
    return as(why.empty() ? State::Running : State::Failed, why);
}

std::string endOf(const std::string& text, size_t most) {
    return text.size() <= most
               ? text
               : "…" + text.substr(std::min(text.find('\n', text.size() - most), text.size()));
}

}  // namespace

std::vector<JobStatus> judge(std::span<const Job> jobs, std::span<const JobStatus> last, bool asksEngine) {
    std::vector<Evidence> evidence(jobs.begin(), jobs.end());
    std::map<std::string, std::vector<size_t>> bySetup;
    for (size_t n = 0; n < jobs.size(); ++n) {
        if (asksEngine && jobs[n].cluster.engine == "slurm" && evidence[n].isSent &&
            (evidence[n].isSubmitted || !evidence[n].isDriven))
            bySetup[jobs[n].cluster.setup].push_back(n);
    }
    for (const auto& [setup, indices] : bySetup) {
        std::vector<Job> alike;
        for (const size_t n : indices) alike.push_back(jobs[n]);
        try {
            const std::vector<SlurmTask> tasks = slurmQueue(alike);
            for (const size_t n : indices)
                std::erase_if(evidence[n].tasks.emplace(tasks),
                              [&](const SlurmTask& task) { return task.name != jobs[n].name(); });
        } catch (const Error& error) {
            for (const size_t n : indices) evidence[n].trouble = error.cause;
        }
    }
    std::vector<JobStatus> statuses(jobs.size());
    for (size_t n = 0; n < jobs.size(); ++n) statuses[n] = verdictOn(jobs[n], last[n], evidence[n]);
    return statuses;
}

std::string logOf(const Job& job) {
    std::string log;
    const auto add = [&](const std::string& title, const std::optional<std::string>& text, size_t most) {
        if (text && !trimmed(*text).empty())
            log += std::format("== {}\n{}\n", title, endOf(std::string(trimmed(*text)), most));
    };
    const std::string folder = job.attemptFolder();
    add("Spark", textIn(folder + "/spark.log"), 8000);
    add("Submission", textIn(folder + "/fault"), 8000);
    const Shelf shelf(job);
    // Of many parts, those that are done have little to say.
    constexpr int mostShown = 40;
    for (int n = 1, shown = 0; n <= shelf.partCount + 1; ++n) {
        const bool isMerge = n > shelf.partCount;
        const std::string part = isMerge ? "merge" : std::to_string(n);
        if (!isMerge && shelf.partCount > mostShown &&
            (std::ranges::count(shelf.unfinished, part) == 0 || ++shown > mostShown))
            continue;
        const std::string own =
            shelf.names.contains("log-" + part) ? bytesAt(job.shelf + "/log-" + part).value_or("") : "";
        add(!isMerge ? "Part " + part
            : n > 1  ? "Merge"
                     : "Job",
            own + textIn(std::format("{}/{}.log", folder, part)).value_or(""), 4000);
    }
    return log;
}

}  // namespace fluxscope
