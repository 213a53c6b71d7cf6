// Makes a job of an invocation: gives its files the names that they have on the cluster, and finds those that
// must be copied there. Nothing is sent yet.
#pragma once

#include <set>

#include "analysis/cluster/job.h"

namespace fluxscope {

struct Wishes {
    int partCount = -1;  // to have it chosen
    bool keepsOutput =
        false;  // one that is given by its name alone is for the job's folder, and not for here
};

class Draft {
public:
    // Logs in.
    explicit Draft(const Cluster& cluster, Wishes wishes = {});

    // A PathChange, for the inputs of a workspace.
    std::string placed(const std::string& path, bool isSure);

    // With a workspace's text, that stands for the source.
    Job jobOf(const Invocation& invocation, const std::string& workspace = {});

    // One that only says whether the nodes can draw.
    const Job& trial() const { return job_; }

private:
    std::string underHostHome(const std::string& path) const;
    std::string onHost(const std::string& address) const;
    std::string placedAsTyped(const std::string& path, bool isSure);
    std::string placedOutput(const std::string& output);
    void copy(const std::string& file);
    void refuseIfThere(const std::string& output) const;

    Job job_;
    bool keepsOutput_;
    std::string home_;
    std::set<std::string> copies_;
};

// "3 files of 1.2 GB will be copied to levante."; empty if there are none.
std::string copyingText(const Job& job);

}  // namespace fluxscope
