#include "app/window/jobs/job_board.h"

#include <format>

#include "data/ssh/host.h"

namespace fluxscope {
namespace {

const std::string sending = "sending";

// A host that wants a password is left alone until the user asks.
bool isWorthAsking(const JobRecord& record) {
    return record.trouble ? record.trouble->recovery == Recovery::Retry : record.status.isActive();
}

}  // namespace

JobBoard::JobBoard() {
    rest_.setSingleShot(true);
    connect(&rest_, &QTimer::timeout, this, [this] { ask(false); });
    connect(&ticks_, &QTimer::timeout, this, [this] {
        std::erase_if(actions_, [](const auto& entry) { return !entry.second.task.isRunning(); });
        if (actions_.empty()) ticks_.stop();
        Q_EMIT changed();
    });
}

int JobBoard::activeCount() const {
    return std::ranges::count_if(records_, &JobStatus::isActive, &JobRecord::status);
}

std::string JobBoard::doing(const std::string& id) const {
    const auto found = actions_.find(id);
    if (found == actions_.end() || !found->second.task.isRunning()) return "";
    const double share = found->second.task.fractionDone();
    return found->second.doing + (share > 0 && share < 1 ? std::format(" {:.0f}%", 100 * share) : "");
}

bool JobBoard::isSending() const {
    return std::ranges::any_of(actions_, [](const auto& entry) {
        return entry.second.doing == sending && entry.second.task.isRunning();
    });
}

void JobBoard::reload() {
    rest_.stop();
    looking_.start([](const Progress&) { return savedJobs(); },
                   [this](const std::vector<JobRecord>& records) { take(records), ask(true); },
                   [this](const Error& error) { Q_EMIT failed(error); });
}

void JobBoard::ask(bool isWantedNow) {
    looking_.start(
        [last = records_, isWantedNow](const Progress&) {
            std::vector<JobRecord> records = last;
            refresh(records, isWantedNow);
            return records;
        },
        [this](const std::vector<JobRecord>& records) {
            take(records);
            if (std::ranges::any_of(records_, isWorthAsking))
                rest_.start(static_cast<int>(1000 * std::max(restSeconds(records_), 0.25)));
        },
        [this](const Error& error) { Q_EMIT failed(error); });
}

void JobBoard::take(std::vector<JobRecord> records) {
    const std::vector<JobRecord> before = std::exchange(records_, std::move(records));
    Q_EMIT changed();
    for (const JobRecord& now : records_) {
        const auto wasItUnderWay = [&](const JobRecord& then) {
            return then.job.id == now.job.id && then.status.isActive();
        };
        if (!now.status.isActive() && std::ranges::any_of(before, wasItUnderWay)) Q_EMIT ended(now);
    }
}

void JobBoard::act(const std::string& id, const std::string& doing,
                   const std::function<void(const Progress&)>& work, const std::function<void()>& done) {
    for (const JobRecord& record : records_) {
        if (record.job.id == id) allowLoginTo(record.job.cluster);
    }
    Action& action = actions_[id];
    action.doing = doing;
    action.task.start([work](const Progress& progress) { return work(progress), true; },
                      [this, done](bool) { done ? done() : reload(); },
                      [this](const Error& error) {
                          Q_EMIT failed(error);
                          reload();
                      });
    ticks_.start(200);
    Q_EMIT changed();
}

void JobBoard::launch(const Job& job) {
    looking_.cancel();
    records_.insert(records_.begin(), {job});
    act(job.id, sending, [job](const Progress& progress) { submit(job, progress); });
    Q_EMIT launched(job.id);
    ask(false);
}

void JobBoard::retry(const std::string& id) {
    act(id, sending, [id](const Progress& progress) { fluxscope::retry(id, progress); });
}

void JobBoard::cancel(const std::string& id) {
    act(id, "cancelling", [id](const Progress&) { fluxscope::cancel(id); });
}

void JobBoard::remove(const std::string& id) {
    act(id, "removing", [id](const Progress&) { removeJob(id); });
}

void allowLoginTo(const Cluster& cluster) {
    if (!cluster.host.empty()) allowLoginsFor(std::array{"ssh://" + cluster.host});
}

}  // namespace fluxscope
