// A job on a cluster, as plain data, and where its files lie. docs/architecture.md tells its course.
#pragma once

#include "analysis/operation/operation.h"
#include "data/ssh/profile.h"
#include "data/ssh/wire.h"

namespace fluxscope {

struct Job {
    std::string id;
    Cluster cluster;
    std::string folder;  // on the host: scripts, the engine's logs and copied inputs
    std::string shelf;   // what the nodes share: the same folder, or one in a bucket
    int attempt = 1;
    double startedAt = 0;  // of that attempt, in seconds since 1970

    std::string program;    // on the nodes
    Invocation invocation;  // with the nodes' paths; it has no operation if the job only tests the cluster
    std::string directory;  // where its relative paths start, if it has any
    std::string workspace;  // the text of one that stands for the source
    int partCount = -1;     // until it is chosen; with 0, the merge does all the work

    std::vector<std::string> copies;  // local files that go into the folder's "inputs"
    std::string localOutput;          // where its output is to be fetched to, if it was asked for here

    std::string attemptFolder() const { return folder + "/attempt-" + std::to_string(attempt); }
    // Holds an output that was given no place on the cluster.
    std::string outputFolder() const { return shelf + "/output/"; }
    // In the engine's queue.
    std::string name() const { return "fluxscope-" + id + "-" + std::to_string(attempt); }
    std::string output() const {
        return invocation.arguments.contains("output") ? invocation.arguments.at("output") : "";
    }
    // Then it is written on the node, and uploaded by the merge.
    bool uploadsOutput() const;
    bool draws() const { return !invocation.operation.empty() && !operation(invocation.operation).plan; }

    // Only what it takes to find it.
    Job handle() const { return {id, cluster, folder, shelf, attempt}; }
};

struct JobStatus {
    enum class State { Unsent, Submitting, Queued, Running, Done, Failed, Cancelled };

    State state = State::Unsent;
    int partCount = 0;
    int partsDone = 0;
    std::string message;  // why it waits, or what failed
    bool operator==(const JobStatus&) const = default;

    bool isActive() const { return state > State::Unsent && state < State::Done; }
    std::string word() const;
    // Done, and of how many. A job that is not split counts as one.
    std::pair<int, int> partsShown() const {
        return partCount > 0 ? std::pair(partsDone, partCount) : std::pair(state == State::Done ? 1 : 0, 1);
    }
};

void to_json(Message& to, const Job& job);
void from_json(const Message& from, Job& job);
void to_json(Message& to, const JobStatus& status);
void from_json(const Message& from, JobStatus& status);

// What each part and the merge run. Its argument is a part's number, or "merge".
std::string scriptOf(const Job& job);

// The command, after the profile's set-up lines.
std::vector<std::string> withSetup(const Cluster& cluster, const std::vector<std::string>& words);

}  // namespace fluxscope
