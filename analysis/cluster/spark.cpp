#include "analysis/cluster/spark.h"

#include <format>

#include "data/core/atomic_file.h"
#include "data/core/process.h"
#include "data/core/text.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

std::vector<std::string> commandOf(const Job& job, std::span<const int> parts) {
    const Cluster& cluster = job.cluster;
    std::vector<std::string> words = {"spark-submit", "--master", cluster.master, "--name", job.name()};
    const auto set = [&](const char* key, const auto& value) {
        words.insert(words.end(), {"--conf", std::format("spark.{}={}", key, value)});
    };
    set("executor.cores", cluster.cpus);
    set("task.cpus", cluster.cpus);
    // A part runs outside the JVM.
    set("executor.memoryOverhead", std::format("{}m", std::lround(cluster.memoryGb * 1000)));
    if (cluster.gpus > 0)
        set("executor.resource.gpu.amount", cluster.gpus), set("task.resource.gpu.amount", cluster.gpus);
    if (!cluster.partition.empty()) words.insert(words.end(), {"--queue", cluster.partition});
    // An option and its value, which may have spaces, to a line.
    for (const std::string& line : split(cluster.options, "\r\n")) {
        const std::string_view text = trimmed(line), name = text.substr(0, text.find(' '));
        if (!name.empty()) words.emplace_back(name);
        if (name != text) words.emplace_back(trimmed(text.substr(name.size())));
    }
    words.insert(words.end(), {ownResource("spark_driver.py"), job.attemptFolder()});
    for (const int part : parts) words.push_back(std::to_string(part));
    return words;
}

// Its last lines are of its shutting down.
std::string causeIn(const Printed& printed) {
    for (const std::string& line : split(printed.text, "\r\n")) {
        if (line.starts_with("Error") || contains(line, "Exception: ")) return line.substr(0, 300);
    }
    return printed.lastLine();
}

}  // namespace

void runOnSpark(const Job& job, std::span<const int> parts) {
    const std::string folder = job.attemptFolder();
    Process submit(withSetup(job.cluster, commandOf(job, parts)), folder + "/spark.log");
    putAt(folder + "/submitted", "");
    while (!submit.waitFor(1)) {
        if (std::filesystem::exists(folder + "/cancelled")) return;
    }
    if (const int status = *submit.waitFor(0); status != 0)
        throw Error(textIn(folder + "/unstarted")
                        .value_or("spark-submit failed: " +
                                  causeIn({status, textIn(folder + "/spark.log").value_or("")})));
}

void trySpark(const Cluster& cluster) {
    const Printed printed = runProcess(withSetup(cluster, {"spark-submit", "--version"}));
    if (printed.status != 0)
        throw Error("spark-submit failed: " + causeIn(printed), "check the profile's set-up lines");
}

}  // namespace fluxscope
