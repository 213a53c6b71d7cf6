#include "analysis/cluster/jobs.h"

#include <condition_variable>
#include <format>

#include "analysis/cluster/desk.h"
#include "analysis/cluster/transfer.h"
#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/core/user_folders.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/remote/address.h"
#include "data/remote/link.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

using State = JobStatus::State;

constexpr int formatVersion = 1;

double secondsNow() { return Seconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

std::string recordsFolder() {
    if (userStateFolder().empty()) throw Error("there is no home folder to keep jobs in", "set HOME");
    return userStateFolder() / "jobs";
}

std::string fileOf(const std::string& id) { return recordsFolder() + "/" + id + ".json"; }

// Set-up lines may hold credentials.
void save(const JobRecord& record) try {
    if (std::filesystem::create_directories(recordsFolder()))
        std::filesystem::permissions(recordsFolder(), std::filesystem::perms::owner_all);
    putAt(fileOf(record.job.id),
          Message{{"fluxscopeJob", formatVersion}, {"job", record.job}, {"status", record.status}}.dump(1) +
              "\n");
} catch (const Message::type_error&) {
    throw Error("a file's name or an option is not valid UTF-8, as a job needs", "rename it");
}

JobRecord load(const std::string& id) try {
    const Message document = Message::parse(textIn(fileOf(id)).value_or(""));
    if (document.at("fluxscopeJob") > formatVersion) throw Error("it was saved by a newer Fluxscope");
    return {document.at("job"), document.at("status")};
} catch (const std::exception& error) {
    return {{id}, {}, Error(fileOf(id) + " cannot be read: " + error.what(), "remove it with --forget")};
}

std::vector<std::string> savedIds() {
    std::vector<std::string> ids;
    for (const std::string& name : namesIn(recordsFolder())) {
        if (name.ends_with(".json") && !name.starts_with('.')) ids.push_back(name.substr(0, name.size() - 5));
    }
    return ids;
}

std::string wholeId(const std::string& start) {
    std::vector<std::string> ids = savedIds();
    std::erase_if(ids, [&](const std::string& each) { return start.empty() || !each.starts_with(start); });
    if (ids.size() != 1)
        throw Error(ids.empty() ? "there is no job " + start : "several jobs begin with " + start,
                    "see `fluxscope jobs list`");
    return ids[0];
}

bool isOpen(const JobRecord& record) {
    return !record.job.folder.empty() && record.status.state < State::Done;
}

double youngestSeconds(std::span<const JobRecord> records) {
    double age = 1e9;
    for (const JobRecord& record : records)
        age = isOpen(record) ? std::min(age, secondsNow() - record.job.startedAt) : age;
    return age;
}

bool isEngineDue(std::span<const JobRecord> records) {
    static std::atomic<double> last = 0;
    const double unit = patience().silence / Patience().silence;
    if (secondsNow() - last < std::clamp(youngestSeconds(records) / 5, 5 * unit, 60 * unit)) return false;
    last = secondsNow();
    return true;
}

void refreshOnOneHost(std::span<JobRecord* const> records, bool asksEngine) {
    Message request = {{"asksEngine", asksEngine}};
    for (const JobRecord* record : records)
        request["jobs"].push_back(record->job.handle()), request["last"].push_back(record->status);
    const std::vector<JobStatus> statuses = askDesk(records[0]->job.cluster, "status", request);
    for (size_t n = 0; JobRecord* record : records) {
        const JobStatus& status = statuses.at(n++);
        record->trouble.reset();
        if (status == record->status) continue;
        // Another process may have retried or removed it meanwhile.
        JobRecord saved = load(record->job.id);
        if (!saved.trouble && saved.job.attempt == record->job.attempt) saved.status = status, save(saved);
        *record = saved;
    }
}

// Throws if its host cannot say.
JobRecord freshJob(const std::string& id) {
    JobRecord record = savedJob(id);
    refresh({&record, 1}, true);
    if (record.trouble) throw Error(*record.trouble);
    return record;
}

JobRecord send(JobRecord record, const Progress& progress) {
    const ErrandScope errand(progress.stop);
    record.job.startedAt = secondsNow();
    record.status = {.partCount = record.status.partCount, .partsDone = record.status.partsDone};
    save(record);
    try {
        copyInputs(record.job, progress);
        Job order = record.job;
        order.copies.clear();
        askDesk(order.cluster, "start", {{"job", order}});
    } catch (const LinkFailure& failure) {
        throw Error(failure.error.cause + ", and job " + record.job.id + " may not have been sent",
                    "retry it, which never submits it twice");
    }
    record.status.state = State::Submitting;
    save(record);
    return record;
}

}  // namespace

std::string JobRecord::outputAddress() const {
    const std::string output = job.output();
    return output.empty() || isAddress(output) || job.cluster.host.empty()
               ? output
               : "ssh://" + job.cluster.host + output;
}

std::string JobRecord::title() const {
    const std::string& command = job.invocation.recordedAs;
    if (command.empty()) return job.folder.empty() ? "" : "a test of the cluster";
    const size_t start = command.find(' ') + 1, end = command.rfind(" --on ");
    if (end - start <= 300) return command.substr(start, end - start);
    const size_t cut = command.rfind(' ', start + 150), options = std::min(command.find(" --", cut), end);
    return command.substr(start, cut - start) + " …" +
           (end - options <= 300 ? command.substr(options, end - options) : "");
}

std::vector<JobRecord> savedJobs() {
    std::vector<JobRecord> records;
    std::ranges::transform(savedIds(), std::back_inserter(records), load);
    std::ranges::sort(records, std::greater(), [](const JobRecord& record) { return record.job.startedAt; });
    return records;
}

JobRecord savedJob(const std::string& id) {
    JobRecord record = load(wholeId(id));
    if (record.trouble) throw Error(*record.trouble);
    return record;
}

JobRecord submit(const Job& job, const Progress& progress) { return send({job}, progress); }

JobRecord retry(const std::string& id, const Progress& progress) {
    JobRecord record = freshJob(id);
    if (record.status.isActive() || record.status.state == State::Done) return record;
    Cluster& own = record.job.cluster;
    for (const Cluster& now : savedClusters()) {
        if (std::tie(now.name, now.host, now.engine) != std::tie(own.name, own.host, own.engine)) continue;
        own = now;
        if (!now.program.empty()) record.job.program = now.program;
    }
    record.job.attempt += record.status.state == State::Unsent ? 0 : 1;
    return send(record, progress);
}

JobRecord cancel(const std::string& id) {
    const JobRecord record = savedJob(id);
    if (isOpen(record)) askDesk(record.job.cluster, "cancel", {{"job", record.job.handle()}});
    return freshJob(id);
}

void removeJob(const std::string& id) {
    const JobRecord record = freshJob(id);
    if (record.status.isActive()) throw Error("job " + id + " is " + record.status.word(), "cancel it first");
    askDesk(record.job.cluster, "remove", {{"job", record.job.handle()}});
    removeAt(fileOf(record.job.id));
}

void forgetJob(const std::string& id) { removeAt(fileOf(wholeId(id))); }

std::string logOf(const JobRecord& record) {
    return askDesk(record.job.cluster, "log", {{"job", record.job.handle()}});
}

void refresh(std::span<JobRecord> records, bool isWantedNow) {
    std::map<std::string, std::vector<JobRecord*>> byHost;
    for (JobRecord& record : records) {
        if (isOpen(record)) byHost[record.job.cluster.host].push_back(&record);
    }
    const bool asksEngine = isEngineDue(records) || isWantedNow;
    overlapEach(byHost.size(), 8, [&](int n) {
        const std::vector<JobRecord*>& own = std::next(byHost.begin(), n)->second;
        const auto blame = [&](const Error& error) {
            for (JobRecord* record : own) record->trouble = error;
        };
        try {
            refreshOnOneHost(own, asksEngine);
        } catch (const LinkFailure& failure) {
            blame(failure.error);
        } catch (const Error& error) {
            blame(error);
        }
    });
}

double restSeconds(std::span<const JobRecord> records) {
    return std::clamp(youngestSeconds(records) / 20, 0.05, 10.0);
}

JobRecord follow(JobRecord record, const std::function<bool(const JobStatus&)>& isOver,
                 const Progress& progress, const std::function<void(const JobRecord&)>& tell) {
    const ErrandScope errand(progress.stop);
    std::mutex idle;
    for (std::unique_lock lock(idle); !isOver(record.status);) {
        std::condition_variable_any().wait_for(lock, progress.stop, Seconds(restSeconds({&record, 1})),
                                               [] { return false; });
        progress.advanceTo(record.status.partsDone / (record.status.partCount + 1.0));
        const JobStatus last = record.status;
        refresh({&record, 1}, false);
        if (record.trouble && record.trouble->recovery != Recovery::Retry)
            throw Error(
                record.trouble->cause,
                std::format("job {0} goes on, and `fluxscope jobs fetch {0}` waits for it", record.job.id));
        if (tell && record.status != last) tell(record);
    }
    return record;
}

}  // namespace fluxscope
