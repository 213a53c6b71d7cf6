#include "analysis/cluster/driver.h"

#include <condition_variable>
#include <fstream>
#include <set>
#include <thread>

#include "analysis/cluster/parts.h"
#include "analysis/cluster/slurm.h"
#include "analysis/cluster/spark.h"
#include "analysis/cluster/worker.h"
#include "data/core/process.h"
#include "data/device/errand.h"
#include "data/remote/link.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

void beat(const std::stop_token& ending, const std::string& file) {
    std::mutex idle;
    for (std::unique_lock lock(idle); !ending.stop_requested();) {
        std::ofstream(file) << '\n';
        std::condition_variable_any().wait_for(lock, ending, patience().silence / 3, [] { return false; });
    }
}

// Planning also finds a mistake before the job has waited in a queue.
int choosePartCount(const Job& job) {
    const bool writesInPlace = job.invocation.operation == "pack";
    if (job.invocation.operation.empty() || (writesInPlace && isInBucket(job.output()))) return 0;
    int count = job.partCount;
    if (!job.draws()) {
        const Staged staged(job);
        const Spread spread = planned(staged.invocation, {});
        count = std::min(
            count > 0 ? count : (spread.pieceCount + spread.piecesPerPart - 1) / spread.piecesPerPart,
            spread.pieceCount);
    }
    count = std::min(count, job.cluster.mostParts);
    if (count > 1 && job.cluster.engine == "slurm") count = std::min(count, slurmArrayLimit(job.cluster));
    return count > 1 ? count : 0;
}

// Puts the job on the shelf, and returns the parts that are still to run.
std::vector<int> shelve(Job& job) {
    if (job.output().starts_with(job.outputFolder()) && !isInBucket(job.shelf))
        fs::create_directories(job.outputFolder());
    const std::vector<std::string> listed = namesIn(job.shelf);
    const std::set<std::string> names(listed.begin(), listed.end());
    job.partCount = names.contains("job") ? jobOnShelf(job.shelf).partCount : choosePartCount(job);
    std::vector<int> parts;
    std::vector<std::string> stale = {"cancelled", "log-merge", "fault-merge"};
    for (Part part = {1, job.partCount}; part.number <= part.count; ++part.number) {
        stale.push_back("fault-" + std::to_string(part.number));
        if (names.contains(part.mark())) continue;
        parts.push_back(part.number);
        stale.push_back("log-" + std::to_string(part.number));
    }
    for (const std::string& name : stale) {
        if (names.contains(name)) removeAt(job.shelf + "/" + name);
    }
    putAt(job.shelf + "/parts-" + std::to_string(job.partCount), "\n");
    putAt(job.shelf + "/job", frameOf({{"version", wireVersion()}, {"job", job}}));
    return parts;
}

}  // namespace

void startDriver(const Job& job) {
    const std::string order = job.attemptFolder() + ".order";
    if (fs::exists(job.attemptFolder())) return;
    putAt(order, frameOf({{"job", job}}));
    // Set-up lines may end their shell, which this tells at once.
    const std::string ended = order + "-" + randomName();
    std::vector<std::string> words = {"sh", "-c", R"("$@" || : > "$0")", ended};
    std::ranges::copy(withSetup(job.cluster, {ownProgram(), "jobs", "drive", order}),
                      std::back_inserter(words));
    startDetached(words, job.folder + "/driver.log");
    for (const auto end = std::chrono::steady_clock::now() + 60s; !fs::exists(job.attemptFolder());
         std::this_thread::sleep_for(5ms)) {
        Progress{currentErrand.stop}.throwIfCancelled();
        if (std::chrono::steady_clock::now() > end || fs::exists(ended))
            throw Error("job " + job.id + " does not start: " +
                            Printed{1, textIn(job.folder + "/driver.log").value_or("")}.lastLine(),
                        "mend the profile's set-up lines, and retry it");
    }
}

void drive(const std::string& orderFile) {
    const auto order = messageIn(textIn(orderFile).value_or(""));
    if (!order) throw Error(orderFile + " is not the order of a job");
    Job job = order->at("job");
    const std::string folder = job.attemptFolder();
    // This is atomic on every shared file system, unlike a lock.
    if (!fs::create_directory(folder)) return;
    const std::jthread heart(beat, folder + "/alive");
    try {
        const std::vector<int> parts = shelve(job);
        putAt(folder + "/script.sh", scriptOf(job));
        if (!fs::exists(folder + "/cancelled"))
            (job.cluster.engine == "slurm" ? submitToSlurm : runOnSpark)(job, parts);
        if (fs::exists(folder + "/cancelled") && job.cluster.engine == "slurm") cancelOnSlurm(job);
    } catch (const std::exception& error) {
        putAt(folder + "/fault", error.what());
    }
    putAt(folder + "/driven", "");
}

bool isDriven(const Job& job) {
    const std::string folder = job.attemptFolder();
    return !fs::exists(folder + "/driven") &&
           !isOld(fs::exists(folder + "/alive") ? folder + "/alive" : folder);
}

bool isOld(const std::string& file) {
    return fs::file_time_type::clock::now() - fs::last_write_time(file) > 4 * patience().silence;
}

}  // namespace fluxscope
