#include "analysis/cluster/worker.h"

#include <oneapi/tbb/global_control.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <format>
#include <mutex>
#include <thread>

#include "analysis/cluster/parts.h"
#include "analysis/operation/result_message.h"
#include "data/core/memory.h"
#include "data/core/process.h"
#include "data/core/text.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

using namespace std::chrono_literals;

std::string withoutLastSlash(const std::string& path) {
    return path.substr(0, path.find_last_not_of('/') + 1);
}

// Writes the log now and then, and stops the work if the job is cancelled: not every engine ends what it has
// started.
class Attendant {
public:
    Attendant(const Job& job, const std::string& part, const Progress& outer)
        : shelf_(job.shelf),
          part_(part),
          partCount_(std::to_string(job.partCount)),
          forward_(outer.stop, [this] { stop_.request_stop(); }) {
        std::array<char, 256> host{};
        gethostname(host.data(), host.size() - 1);
        say(std::format("Started on {}.", host.data()));
        thread_ = std::jthread(std::bind_front(&Attendant::attend, this));
    }

    Progress progress() {
        return {stop_.get_token(), [this](double share) { percent_ = static_cast<int>(100 * share); }};
    }

    // Cancelled, and perhaps removed since.
    bool isOver() const {
        return bytesAt(shelf_ + "/cancelled") || !bytesAt(shelf_ + "/parts-" + partCount_);
    }

    void say(const std::string& line) {
        const std::scoped_lock lock(mutex_);
        log_ += std::format("{:%F %T} UTC  {}\n",
                            std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()), line);
        putAt(shelf_ + "/log-" + part_, log_);
    }

private:
    void attend(const std::stop_token& ending) try {
        std::mutex idle;
        std::unique_lock lock(idle);
        for (int said = 0; !std::condition_variable_any().wait_for(
                 lock, ending, isInBucket(shelf_) ? 10s : 2s, [&] { return ending.stop_requested(); });) {
            if (isOver()) return void(stop_.request_stop());
            if (percent_ >= said + 10) say(std::format("{}%", said = percent_));
        }
    } catch (const std::exception&) {
        return;  // the work will meet the same fault, and report it
    }

    std::string shelf_;
    std::string part_;
    std::string partCount_;
    std::stop_source stop_;
    std::stop_callback<std::function<void()>> forward_;
    std::atomic<int> percent_ = 0;
    std::mutex mutex_;
    std::string log_;
    std::jthread thread_;
};

// Its text is empty if the node can draw, and else says why not.
Result tryDrawing() {
    const TemporaryFolder folder;
    const Printed printed = runProcess({ownProgram(), "render", ownResource("demo.fluxscope"), "--size",
                                        "64x64", "-o", folder / "trial.png"});
    return {.text = printed.status == 0 ? "" : printed.lastLine()};
}

Result merged(const Job& job, const Planner& planner, const Progress& progress) {
    if (job.invocation.operation.empty()) return tryDrawing();
    const Staged staged(job);
    const std::string identity = identityOf(job.invocation);
    const Spread spread = planner(staged.invocation, progress);
    Result result = job.partCount == 0 ? spread.whole(progress)
                                       : mergeParts(spread, identity, job.partCount, job.shelf, progress);
    if (!job.uploadsOutput()) return result;
    const std::string path = staged.invocation.arguments.at("output");
    upload(withoutLastSlash(path), withoutLastSlash(job.output()));
    for (std::string& note : result.notes) {
        if (const size_t at = note.find(path); at != std::string::npos)
            note.replace(at, path.size(), job.output());
    }
    return result;
}

}  // namespace

Job jobOnShelf(const std::string& shelf) {
    const auto message = messageIn(bytesAt(shelf + "/job").value_or(""));
    if (!message)
        throw Error(shelf + " holds no job that this node can see",
                    "give the profile a scratch folder that the nodes share");
    if (message->at("version") != wireVersion())
        throw Error("this node has Fluxscope " + wireVersion() + ", and the job is of " +
                        message->at("version").get<std::string>(),
                    "install the same version");
    return message->at("job");
}

Staged::Staged(const Job& job) : invocation(job.invocation) {
    if (!job.directory.empty()) {
        std::filesystem::create_directories(job.directory);
        std::filesystem::current_path(job.directory);
    }
    if (!job.workspace.empty()) {
        invocation.source.paths = {folder / "job.fluxscope"};
        writeTextAtomically(invocation.source.paths[0], job.workspace);
    }
    const std::string output = job.output();
    if (job.uploadsOutput())
        invocation.arguments["output"] = folder / output.substr(withoutLastSlash(output).rfind('/') + 1);
}

void work(const Job& job, const std::string& part, const Planner& planner, const Progress& progress) {
    if (std::ranges::any_of(namesIn(job.shelf),
                            [](const std::string& name) { return isOneOf(name, {"result", "cancelled"}); }))
        return;
    const tbb::global_control cores(
        tbb::global_control::max_allowed_parallelism,
        std::min<size_t>(job.cluster.cpus,
                         tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)));
    setMemoryBudget(static_cast<size_t>(job.cluster.memoryGb * 1e9 / 2));
    Attendant attendant(job, part, progress);
    try {
        if (part == "merge") {
            const Result result = merged(job, planner, attendant.progress());
            for (const std::string& note : result.notes) attendant.say(note);
            attendant.say("Done.");
            putAt(job.shelf + "/result", frameOf({{"result", toMessage(result)}}));
            return removeAt(job.shelf + "/pieces");
        }
        const Staged staged(job);
        const std::string identity = identityOf(job.invocation);
        runPart(planner(staged.invocation, attendant.progress()), identity,
                partFromText(std::format("{}/{}", part, job.partCount)), job.shelf, attendant.progress());
        attendant.say("Done.");
    } catch (const Cancelled&) {
        if (!namesIn(job.shelf).empty()) attendant.say("Stopped.");
        throw;
    } catch (const std::exception& error) {
        attendant.say(error.what());
        putAt(job.shelf + "/fault-" + part, error.what());
        throw;
    }
}

}  // namespace fluxscope
