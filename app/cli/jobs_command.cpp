// `fluxscope jobs`, and --on.
#include <chrono>
#include <format>
#include <iostream>

#include "analysis/cluster/draft.h"
#include "analysis/cluster/driver.h"
#include "analysis/cluster/transfer.h"
#include "analysis/cluster/trial.h"
#include "analysis/cluster/worker.h"
#include "app/cli/interruption.h"
#include "app/cli/running.h"
#include "app/workspace/trust.h"
#include "app/workspace/workspace_file.h"
#include "app/workspace/workspace_job.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/source/paths.h"

namespace fluxscope {
namespace {

using State = JobStatus::State;

void note(const std::string& text) {
    if (!text.empty()) std::cerr << "note: " + text + "\n";
}

// Throws unless it is then under way or done.
JobRecord await(JobRecord record, State goal) {
    const std::string id = record.job.id;
    try {
        std::string said;
        const auto tell = [&](const JobRecord& now) {
            if (now.status.isActive() && std::exchange(said, now.status.message) != now.status.message &&
                !said.empty())
                note("Job " + id + ": " + said + ".");
        };
        record = follow(
            record, [&](const JobStatus& status) { return !status.isActive() || status.state >= goal; },
            ProgressLine("job " + id).progress(), tell);
    } catch (const Cancelled&) {
        note(
            std::format("Job {0} goes on. `fluxscope jobs fetch {0}` waits for it, and `fluxscope jobs "
                        "cancel {0}` stops it.",
                        id));
        throw;
    }
    const JobStatus& status = record.status;
    if (status.state == State::Failed) throw Error("job " + id + " failed: " + status.message);
    if (status.state == State::Cancelled || status.state == State::Unsent)
        throw Error("job " + id + " is " + status.word(), "`fluxscope jobs retry " + id + "` runs it");
    return record;
}

void fetch(JobRecord record, const std::string& given) {
    record = await(record, State::Done);
    const Job& job = record.job;
    Result result = resultOf(job);
    const std::string destination = given.empty() ? job.localOutput : given;
    if (job.output().empty()) return deliver(result, job.invocation, destination);
    if (!destination.empty()) {
        copyOutput(job, destination, ProgressLine("fetching").progress());
        std::erase_if(result.notes, [](const std::string& each) { return each.starts_with("Wrote "); });
        result.notes.push_back("Wrote " + destination + ".");
    }
    deliver(result, job.invocation, "");
}

void list() {
    std::vector<JobRecord> records = savedJobs();
    refresh(records, true);
    Table table = {{"id", "profile", "state", "parts_done", "parts", "started", "command", "message"}};
    for (const JobRecord& record : records) {
        const auto& [job, status, trouble] = record;
        const std::chrono::sys_seconds started(std::chrono::seconds(static_cast<int64_t>(job.startedAt)));
        table.rows.push_back({job.id, job.cluster.name, status.word(), status.partsShown().first * 1.0,
                              status.partsShown().second * 1.0, std::format("{:%FT%TZ}", started),
                              record.title(), trouble ? trouble->what() : status.message});
    }
    writeCsv(table, std::cout);
}

// Prints it as it grows, for as long as the job is under way.
void followLog(JobRecord record) {
    std::vector<std::string> seen;
    for (bool isActive = true; isActive;) {
        isActive = record.status.isActive();
        std::string section, printed;
        for (const std::string& line : split(logOf(record), "\n")) {
            if (line.starts_with("== ")) section = line;
            if (line == section || std::ranges::count(seen, section + line) > 0) continue;
            if (std::exchange(printed, section) != section) std::cout << section << '\n';
            std::cout << line << '\n' << std::flush;
            seen.push_back(section + line);
        }
        const auto next = std::chrono::steady_clock::now() + std::chrono::seconds(2);
        record = follow(
            record,
            [&](const JobStatus& status) {
                return !status.isActive() || std::chrono::steady_clock::now() > next;
            },
            ProgressLine("").progress());
    }
}

}  // namespace

void launch(const Command& command) {
    const Invocation& invocation = command.invocation;
    const ErrandScope errand(ProgressLine("").progress().stop);
    std::optional<Workspace> workspace;
    if (const auto file = workspaceNamedBy(invocation.source); file && !operation(invocation.operation).plan)
        workspace = loadTrusted(*file, invocation.arguments.contains("trust"));
    Job job = jobFor(invocation, workspace, clusterNamed(command.running.at("on")),
                     {command.running.contains("parts") ? std::stoi(command.running.at("parts")) : -1});
    if (!command.output.empty()) job.localOutput = absolutePath(command.output);
    note(copyingText(job));
    if (command.running.contains("dry-run")) return void(std::cout << scriptOf(job));
    JobRecord record = submit(job, ProgressLine("copying").progress());
    record = await(record, State::Queued);
    if (command.running.contains("detach")) return void(std::cout << job.id << '\n');
    note(std::format("Job {} is on {}, in {}.", job.id, job.cluster.name,
                     counted(record.status.partsShown().second, "part")));
    fetch(record, command.output);
}

void runJobsCommand(const Command& command, const Planner& planner) {
    const std::vector<std::string>& words = command.invocation.source.paths;
    const std::string& action = words[0];
    const auto current = [&] {
        JobRecord record = savedJob(words[1]);
        refresh({&record, 1}, true);
        return record;
    };
    const ErrandScope errand(ProgressLine("").progress().stop);
    if (action == "list") return list();
    if (action == "drive") return drive(words[1]);
    if (action == "work") return work(jobOnShelf(words[1]), words[2], planner, ProgressLine("").progress());
    if (action == "fetch") return fetch(current(), command.output);
    if (action == "remove")
        return (command.invocation.arguments.contains("forget") ? forgetJob : removeJob)(words[1]);
    if (action == "log")
        return command.invocation.arguments.contains("follow") ? followLog(current())
                                                               : void(std::cout << logOf(savedJob(words[1])));
    if (action == "test")
        return tryCluster(
            clusterNamed(words[1]),
            [](const TrialStep& step) { std::cout << step.sentence + "\n"
                                                  << std::flush; },
            ProgressLine("").progress());
    JobRecord record =
        action == "cancel" ? cancel(words[1]) : retry(words[1], ProgressLine("copying").progress());
    if (action == "retry") record = await(record, State::Queued);
    note("Job " + record.job.id + " is " + record.status.word() + ".");
}

}  // namespace fluxscope
