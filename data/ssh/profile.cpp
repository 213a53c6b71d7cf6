#include "data/ssh/profile.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>

#include "data/core/atomic_file.h"
#include "data/core/error.h"
#include "data/core/text.h"
#include "data/core/user_folders.h"
#include "data/ssh/login.h"

namespace fluxscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Profile, host, program, setup, threads, memoryMb, readLimitGb)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cluster, name, host, engine, partition, master, account, time,
                                                memoryGb, cpus, gpus, mostParts, options, setup, program,
                                                scratch)

void to_json(nlohmann::json& to, const Cluster& cluster) { to_json<nlohmann::json>(to, cluster); }
void from_json(const nlohmann::json& from, Cluster& cluster) { from_json<nlohmann::json>(from, cluster); }

namespace {

using nlohmann::json;

constexpr int formatVersion = 1;

void check(const Profile& profile) {
    if (profile.program.empty() || profile.threads < 1 || profile.threads > 256 ||
        !(profile.memoryMb >= 16) || !(profile.readLimitGb >= 0))
        throw Error("the profile of " + profile.host +
                    " needs a program, 1 to 256 threads, and at least 16 MB of memory");
}

struct Profiles {
    std::vector<Profile> hosts;
    std::vector<Cluster> clusters;
};

template <class Each>
std::vector<Each> listIn(const json& document, const char* key) {
    std::vector<Each> all;
    for (const json& given : document.value(key, json::array())) {
        for (const auto& [name, value] : given.items()) {
            if (!json(Each()).contains(name)) throw Error("a profile has no setting " + name);
        }
        all.push_back(given.get<Each>());
    }
    return all;
}

Profiles loadProfiles() try {
    std::error_code error;
    if (!exists(profilesFile(), error)) return {};
    const json document = json::parse(std::ifstream(profilesFile()));
    if (document.value("fluxscopeProfiles", formatVersion) > formatVersion)
        throw Error("it was saved by a newer Fluxscope");
    // A cluster's is checked when it is used, so that the window can open a wrong one to mend it.
    Profiles all = {listIn<Profile>(document, "profiles"), listIn<Cluster>(document, "clusters")};
    for (const Profile& profile : all.hosts) check(profile);
    return all;
} catch (const std::exception& error) {
    throw Error(profilesFile().string() + " is not valid: " + error.what(), "mend it or remove it");
}

void save(const Profiles& all) {
    std::error_code error;
    create_directories(userConfigFolder(), error);
    writeTextAtomically(
        profilesFile(),
        json{{"fluxscopeProfiles", formatVersion}, {"profiles", all.hosts}, {"clusters", all.clusters}}.dump(
            2) +
            "\n");
}

}  // namespace

void check(const Cluster& cluster) {
    const auto demand = [&](bool holds, const std::string& what) {
        if (!holds) throw Error("the cluster profile '" + cluster.name + "' needs " + what);
    };
    const auto isWord = [](const std::string& text) {
        return text.find_first_of(" \t\r\n'\"#") == std::string::npos;
    };
    static const std::regex slurmTime(R"((\d+-)?\d+(:\d+){0,2})");
    demand(!trimmed(cluster.name).empty(), "a name");
    demand(isOneOf(cluster.engine, {"slurm", "spark"}), "slurm or spark as its engine");
    demand(cluster.engine != "spark" || !cluster.master.empty(),
           "a master, such as yarn or spark://HOST:7077");
    demand(isWord(cluster.partition) && isWord(cluster.account),
           "one word each as its partition and its account");
    demand(std::regex_match(cluster.time, slurmTime), "a time such as 1:30:00 or 2-0");
    demand(cluster.memoryGb >= 0.1 && cluster.memoryGb <= 1e5, "at least 0.1 GB of memory");
    demand(cluster.cpus >= 1 && cluster.gpus >= 0 && cluster.mostParts >= 1, "at least one CPU and one part");
    demand(cluster.scratch.starts_with('/') || cluster.scratch.starts_with("~/") ||
               isOneOf(schemeOf(cluster.scratch), {"s3", "gs"}),
           "a scratch folder that begins with /, ~/, s3:// or gs://");
    // Slurm would expand these in the names of its logs.
    demand(cluster.scratch.find_first_of("%\\\r\n*?[{") == std::string::npos,
           "a scratch folder without any of % \\ * ? [ {");
    demand(!contains(cluster.host, "/"), "a host such as levante or me@levante");
    if (!cluster.host.empty()) SshTarget{Address("ssh://" + cluster.host)};
}

std::string programWord(const Profile& profile) {
    return profile.program.starts_with("~/") ? "~/" + shellWord(profile.program.substr(2))
                                             : shellWord(profile.program);
}

std::filesystem::path profilesFile() {
    return userConfigFolder().empty() ? "" : userConfigFolder() / "profiles.json";
}

Profile profileOf(const std::string& host) {
    const Profiles all = loadProfiles();
    if (const auto found = std::ranges::find(all.hosts, host, &Profile::host); found != all.hosts.end())
        return *found;
    for (const Cluster& cluster : all.clusters) {
        if (!cluster.host.empty() && SshTarget(Address("ssh://" + cluster.host)).host == host)
            return {host, cluster.program.empty() ? Profile().program : cluster.program, cluster.setup};
    }
    return {host};
}

void saveProfile(const Profile& profile) {
    check(profile);
    Profiles all = loadProfiles();
    std::erase_if(all.hosts, [&](const Profile& other) { return other.host == profile.host; });
    all.hosts.push_back(profile);
    save(all);
}

std::vector<Cluster> savedClusters() { return loadProfiles().clusters; }

Cluster clusterNamed(const std::string& name) {
    std::vector<std::string> names;
    for (const Cluster& cluster : savedClusters()) {
        if (cluster.name == name) return cluster;
        names.push_back(cluster.name);
    }
    throw Error("there is no cluster profile " + name,
                names.empty() ? "add one in the window (Jobs > Clusters), or in " + profilesFile().string()
                              : "choose one of " + join(names));
}

void saveClusters(const std::vector<Cluster>& clusters) {
    for (const Cluster& cluster : clusters) {
        check(cluster);
        if (std::ranges::count(clusters, cluster.name, &Cluster::name) > 1)
            throw Error("two cluster profiles are named " + cluster.name, "rename one");
    }
    save({loadProfiles().hosts, clusters});
}

}  // namespace fluxscope
