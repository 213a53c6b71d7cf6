// How Fluxscope runs on an SSH host, and how jobs run on a cluster. How to log in there is for the user's own
// SSH configuration to say.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace fluxscope {

struct Profile {
    std::string host;                   // as in the address, without user and port
    std::string program = "fluxscope";  // or its path there
    std::string setup;                  // lines for a login shell, such as "module load fluxscope"
    int threads = 4;
    double memoryMb = 1000;
    double readLimitGb = 50;  // an operation that would read more belongs in a job
    bool operator==(const Profile&) const = default;
};

// docs/clusters.md explains each member.
struct Cluster {
    std::string name;
    std::string host;  // [USER@]HOST[:PORT]; empty for this machine
    std::string engine = "slurm";
    std::string partition;
    std::string master;
    std::string account;
    std::string time = "1:00:00";
    double memoryGb = 8;
    int cpus = 4;
    int gpus = 0;
    int mostParts = 200;
    std::string options;
    std::string setup;
    std::string program;
    std::string scratch = "~/fluxscope-jobs";
    bool operator==(const Cluster&) const = default;
};
void to_json(nlohmann::json& to, const Cluster& cluster);
void from_json(const nlohmann::json& from, Cluster& cluster);

// Its program, for a shell.
std::string programWord(const Profile& profile);

std::filesystem::path profilesFile();

// All these throw if the file is not valid. A host with no profile takes the set-up of its first cluster.
Profile profileOf(const std::string& host);
void saveProfile(const Profile& profile);

std::vector<Cluster> savedClusters();
Cluster clusterNamed(const std::string& name);
void saveClusters(const std::vector<Cluster>& clusters);

// Throws if a value cannot be right.
void check(const Cluster& cluster);

}  // namespace fluxscope
