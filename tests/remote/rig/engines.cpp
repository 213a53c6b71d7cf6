#include "tests/remote/rig/engines.h"

#include <pwd.h>
#include <unistd.h>

#include <QDeadlineTimer>
#include <QThread>
#include <filesystem>
#include <format>

#include "data/core/atomic_file.h"
#include "data/core/process.h"
#include "data/core/text.h"

namespace fluxscope::test {
namespace {

namespace fs = std::filesystem;

const std::string spark = FLUXSCOPE_SERVERS "/../spark";

constexpr const char* slurmSettings = R"(ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={1}
SlurmdPort={2}
SlurmUser={3}
SlurmdUser={3}
AuthInfo=socket={0}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
MaxArraySize={4}
MinJobAge=2
KillWait=2
ReturnToService=2
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=64000
PartitionName=work Nodes=node Default=YES MaxTime=120
PartitionName=closed Nodes=node State=DOWN
)";

}  // namespace

Slurm::Daemon::Daemon() {
    process_.setEnvironment(QProcess::systemEnvironment() << "LD_PRELOAD=" FLUXSCOPE_LOOPBACK_NAME);
}

Slurm::Slurm(int arrayLimit) {
    const std::string folder = folder_.path().toStdString();
    const QString settings = folder_.filePath("slurm.conf");
    writeFile(settings.toStdString(), std::format(slurmSettings, folder, controller_.port(), node_.port(),
                                                  getpwuid(getuid())->pw_name, arrayLimit + 1));
    writeFile(folder + "/munge.key", randomName() + randomName() + randomName() + randomName());
    fs::permissions(folder + "/munge.key", fs::perms::owner_read);
    QStringList words = {"--foreground", "--force"};
    for (const QString option : {"key-file", "socket", "pid-file", "seed-file"})
        words << "--" + option + "=" + folder_.filePath("munge." + option.section('-', 0, 0));
    munge_.start("/usr/sbin/munged", words, [&] { return fs::exists(folder + "/munge.socket"); });
    controller_.start("/usr/sbin/slurmctld", {"-D", "-f", settings});
    node_.start("/usr/sbin/slurmd", {"-D", "-N", "node", "-f", settings});
    for (const QDeadlineTimer deadline(30'000); ask("sinfo -h -p work -o %T") != "idle";
         QThread::msleep(50)) {
        if (deadline.hasExpired()) throw std::runtime_error("Slurm's node is not ready: " + ask("sinfo -R"));
    }
}

// What a node has started would outlive it.
Slurm::~Slurm() try {
    ask("scancel --me --signal=KILL --full; scancel --me");
    for (const QDeadlineTimer deadline(10'000); !ask("squeue -h").empty() && !deadline.hasExpired();)
        QThread::msleep(50);
} catch (const std::exception& error) {
    qWarning() << error.what();
    return;
}

Cluster Slurm::profile(const std::string& name, const std::string& host) const {
    return {.name = name,
            .host = host,
            .memoryGb = 2,
            .cpus = 1,
            .setup = std::format("export SLURM_CONF={}/slurm.conf\nexport PATH={}:$PATH",
                                 folder_.path().toStdString(), FLUXSCOPE_PROGRAMS)};
}

std::string Slurm::ask(const std::string& command) const {
    return std::string(trimmed(runProcess({"sh", "-c", profile("", "").setup + "\n" + command}).text));
}

Cluster sparkProfile(const std::string& name, const std::string& host) {
    static const QTemporaryDir work;
    return {.name = name,
            .host = host,
            .engine = "spark",
            .master = "local-cluster[2,1,1024]",
            .memoryGb = 1,
            .cpus = 1,
            .options = "--conf spark.ui.enabled=false",
            .setup = std::format(R"(export PATH={0}/bin:{1}:$PATH JAVA_HOME={0}/lib/jvm
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_DIRS={2}
export SPARK_HOME=$(echo {0}/lib/python3.??/site-packages/pyspark)
export JAVA_TOOL_OPTIONS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC')",
                                 spark, FLUXSCOPE_PROGRAMS, work.path().toStdString())};
}

}  // namespace fluxscope::test
