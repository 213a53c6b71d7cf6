#include "analysis/cluster/desk.h"

#include <thread>

#include "analysis/cluster/driver.h"
#include "analysis/cluster/slurm.h"
#include "analysis/cluster/spark.h"
#include "analysis/cluster/verdict.h"
#include "analysis/remote/far_run.h"
#include "data/core/atomic_file.h"
#include "data/core/process.h"
#include "data/ssh/host.h"
#include "data/write/descriptor.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

// Copied inputs and results are not for other users.
void makeFolder(const Job& job) {
    std::error_code error;
    if (fs::create_directories(job.folder, error)) fs::permissions(job.folder, fs::perms::owner_all, error);
    if (error)
        throw Error(job.folder + " cannot be made: " + error.message(), "choose another scratch folder");
}

void cancel(const Job& job) {
    makeFolder(job);
    // This also keeps a driver that is late from taking the attempt.
    putAt(job.attemptFolder() + "/cancelled", "");
    putAt(job.shelf + "/cancelled", "\n");
    if (job.cluster.engine == "slurm") cancelOnSlurm(job);
}

void putBlocks(const Job& job, const Message& blocks) {
    makeFolder(job);
    for (const Message& block : blocks) {
        const fs::path path = job.folder + "/inputs" + block.at(0).get<std::string>();
        fs::create_directories(path.parent_path());
        Descriptor file(path, O_WRONLY | O_CREAT);
        file.check(ftruncate(file.number(), block.at(3)) == 0);  // an earlier try may have left more
        file.check(lseek(file.number(), block.at(1), SEEK_SET) >= 0);
        file.append(bytesIn(block.at(2)));
        file.close();
    }
}

Message getBlocks(const Message& blocks) {
    Message all = Message::array();
    for (const Message& block : blocks) {
        const std::string bytes = bytesAt(block.at(0), block.at(1), block.at(2));
        all.push_back(binaryOf(std::as_bytes(std::span(bytes))));
    }
    return all;
}

void tryScratch(const Job& job) {
    makeFolder(job);
    putAt(job.shelf + "/trial", "\n");
    removeAt(job.shelf + "/trial");
}

void tryEngine(const Job& job) {
    if (job.cluster.engine == "spark") return trySpark(job.cluster);
    putAt(job.folder + "/trial.sh", scriptOf(job));
    trySlurm(job.cluster, job.folder + "/trial.sh");
}

void removeFolders(const Job& job) {
    if (job.id.empty() || !job.folder.ends_with("/" + job.id) || !job.shelf.ends_with("/" + job.id))
        throw Error(job.folder + " is not the folder of a job");
    // Its driver is to see that it was cancelled, and end what it has started.
    for (int tries = 0; tries < 200 && fs::exists(job.attemptFolder() + "/alive") && isDriven(job); ++tries)
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    removeAt(job.shelf);
    removeAt(job.folder);
}

}  // namespace

Message askDesk(const Cluster& cluster, const std::string& about, Message request) {
    request["ask"] = "jobs";
    request["about"] = about;
    if (cluster.host.empty()) return answerAtDesk(request);
    Message reply;
    Host::of(Address("ssh://" + cluster.host))->use([&](const std::shared_ptr<Connection>& connection) {
        reply = connection->ask(request);
    });
    return reply;
}

Message answerAtDesk(const Message& request) {
    const std::string about = request.at("about");
    if (about == "host") return {{"home", underHome("~/")}, {"program", ownProgram()}};
    if (about == "status")
        return judge(request.at("jobs").get<std::vector<Job>>(),
                     request.at("last").get<std::vector<JobStatus>>(), request.at("asksEngine"));
    if (about == "get") return getBlocks(request.at("blocks"));
    if (about == "files") {
        Message files = Message::array();
        for (const auto& [place, bytes] : filesAt(request.at("place"))) files.push_back({place, bytes});
        return files;
    }
    const Job job = request.at("job");
    if (about == "log") return logOf(job);
    static const std::map<std::string, void (*)(const Job&)> actions = {
        {"start", [](const Job& each) { makeFolder(each), startDriver(each); }},
        {"cancel", cancel},
        {"remove", removeFolders},
        {"scratch", tryScratch},
        {"engine", tryEngine}};
    about == "put" ? putBlocks(job, request.at("blocks")) : actions.at(about)(job);
    return true;
}

}  // namespace fluxscope
