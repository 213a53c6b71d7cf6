// Slurm and Spark on 127.0.0.1.
#pragma once

#include "data/ssh/profile.h"
#include "tests/remote/rig/servers.h"

namespace fluxscope::test {

// One node of four CPUs. It keeps no accounts, and forgets a job within seconds.
class Slurm {
public:
    explicit Slurm(int arrayLimit = 12);
    Slurm(const Slurm&) = delete;
    Slurm& operator=(const Slurm&) = delete;
    ~Slurm();

    // Its commands find it only through the set-up lines. The partition "closed" starts nothing.
    Cluster profile(const std::string& name, const std::string& host) const;

    // What a shell command prints.
    std::string ask(const std::string& command) const;

private:
    struct Daemon : Server {
        Daemon();
        using Server::start;
    };

    QTemporaryDir folder_;

    Daemon munge_;
    Daemon controller_;
    Daemon node_;
};

// Each spark-submit starts a master and two executors of its own.
Cluster sparkProfile(const std::string& name, const std::string& host);

}  // namespace fluxscope::test
