// Jobs on a real Slurm behind a real sshd.
#include <QTest>

#include "data/ssh/host.h"
#include "tests/cluster/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

class SlurmTest : public QObject {
    Q_OBJECT

    std::optional<Sshd> sshd_;
    std::optional<Proxy> link_;
    std::optional<Slurm> slurm_;
    std::string world_;
    Words budget_;  // of a file on the host
    std::string expected_;
    Cluster cluster_;
    std::string trace_;  // a file for a test's scripts to write to

    // Puts a script of that name before Slurm's own command, which it finds as $real.
    void wrap(const std::string& name, const std::string& lines) {
        const std::string folder = scratchPath("bin");
        putAt(folder + "/" + name,
              std::format("#!/bin/sh\nreal={}\n{}\n", slurm_->ask("command -v " + name), lines));
        fs::permissions(folder + "/" + name, fs::perms::owner_all);
        cluster_.setup += "\nPATH=" + folder + ":$PATH";
        saveClusters({cluster_});
    }

    void before(const std::string& lines) {
        cluster_.program = programAfter(lines);
        saveClusters({cluster_});
    }

    Words traced() const {
        Words lines = split(readFile(trace_), "\n");
        std::ranges::sort(lines);
        return lines;
    }

private slots:
    void initTestCase() {
        isolate(0.05);
        link_.emplace(sshd_.emplace().port());
        sshd_->addHost("login", link_->port());
        slurm_.emplace();
        world_ = writeWorld();
        budget_ = {"budget", "ssh://login" + world_, "--by", "step", "--on", "work", "--parts", "3"};
        expected_ = budgetOf(world_);
    }

    void init() {
        trace_ = scratchPath("trace");
        cluster_ = slurm_->profile("work", "login");
        cluster_.setup += "\nexport FLUXSCOPE_PATIENCE=0.05";
        saveClusters({cluster_});
    }

    void cleanup() {
        link_->isDown = false;
        hangUpAll();
        slurm_->ask("scancel --me");
    }

    void resultsEqualTheLocalOnes_data() { addKindsOfJob(); }
    void resultsEqualTheLocalOnes() {
        QFETCH(const QString, kind);
        QCOMPARE(differenceFromLocal(kind.toStdString(), world_, "work"), "");
    }

    void reliefAndScenesAreWorkedOnThere() {
        const auto slope = [](At at) { return 400 * (at["lon"] - 138); };
        const std::string relief =
            cellsOver({130, 20, 140, 30}, 0.1)
                .variable("z", {"lat", "lon"}, slope, {{"units", "m"}, {"positive", "up"}})
                .write();
        for (const Words& words :
             {Words{"tsunami", "arrival", relief, "--from", "131,25", "--to", "137.9,22"}, {"nest", relief}})
            QCOMPARE(outputOf(words + Words{"--on", "work"}), outputOf(words));
        const std::string local = scratchPath("archive"), far = scratchPath("archive");
        const Words ingest = {"ingest", world_,  writeWorld("again.nc"), "--var", "sst", "--time",
                              "0/1",    "--into"};
        outputOf(ingest + Words{local});
        outputOf(ingest + Words{"ssh://login" + far, "--on", "work"});
        QCOMPARE(savedJobs()[0].status.partCount, 2);
        QCOMPARE(differenceOfFields(local, "ssh://login" + far), "");
        QCOMPARE(outputOf({"mean", local + "/layer=sst", "--on", "work"}), outputOf({"mean", local}));
    }

    void anOutputMayStayOnTheHost() {
        const std::string there = scratchPath(), local = scratchPath();
        const Words anomaly = {"anomaly", world_, "--var", "sst", "-o"};
        outputOf(anomaly + Words{"ssh://login" + there, "--on", "work", "--parts", "2"});
        outputOf(anomaly + Words{local});
        QCOMPARE(differenceOfFields(local, there), "");
    }

    void aKilledPartAloneIsRetried() {
        before(std::format("echo $4 >> {0}; [ $4 = 2 ] && mkdir {0}.once && kill -9 $$", trace_));
        const std::string id = launched(budget_);
        const JobStatus failed = statusOnce(id);
        QVERIFY(failed.state == State::Failed && failed.partsDone == 2);
        CHECK_CONTAINS(failed.message, "in part 2");
        QCOMPARE(command({"jobs", "fetch", id}).status, 1);
        outputOf({"jobs", "retry", id});
        QCOMPARE(outputOf({"jobs", "fetch", id}), expected_);
        QCOMPARE(join(traced()), "1, 2, 2, 3, merge, merge");
        CHECK_CONTAINS(outputOf({"jobs", "log", id}), "== Part 2");
        CHECK_CONTAINS(outputOf({"jobs", "list"}), id + ",work,done,3,3,");
        const std::string folder = savedJob(id).job.folder;
        outputOf({"jobs", "remove", id});
        QVERIFY(!fs::exists(folder) && !contains(outputOf({"jobs", "list"}), id));
    }

    void aCancelledJobStops() {
        before(std::format("[ $4 = 1 ] || [ -e {0}.go ] || {{ echo $$ >> {0}; exec sleep 100; }}", trace_));
        const std::string id = launched(budget_);
        statusOnce(id,
                   [&](const JobStatus& status) { return status.partsDone == 1 && traced().size() == 2; });
        CHECK_CONTAINS(command({"jobs", "remove", id}).errors, "cancel it first");
        CHECK_CONTAINS(command({"jobs", "cancel", id}).errors, "is cancelled");
        for (const std::string& process : traced()) QTRY_VERIFY(!fs::exists("/proc/" + process + "/exe"));
        QTRY_COMPARE(slurm_->ask("squeue -h"), "");
        QCOMPARE(traced().size(), 2U);
        writeFile(trace_ + ".go", "");
        outputOf({"jobs", "retry", id});
        QCOMPARE(outputOf({"jobs", "fetch", id}), expected_);
    }

    void aJobOutlivesItsCommandAndTheLink() {
        before(std::format("echo $4 >> {0}; until [ -e {0}.go ]; do sleep 0.1; done", trace_));
        QProcess waiting;
        startProgram(waiting, budget_, QProcess::systemEnvironment());
        QTRY_COMPARE_WITH_TIMEOUT(traced().size(), 3U, 20'000);
        waiting.kill();
        waiting.waitForFinished();
        const std::string id = savedJobs()[0].job.id;
        startProgram(waiting, {"jobs", "fetch", id}, QProcess::systemEnvironment());
        QTest::qWait(700);
        link_->isDown = true;
        link_->dropAll();
        writeFile(trace_ + ".go", "");
        QTRY_VERIFY_WITH_TIMEOUT(fs::exists(savedJob(id).job.shelf + "/result"), 20'000);
        link_->isDown = false;
        QVERIFY(waiting.waitForFinished());
        QCOMPARE(waiting.readAllStandardOutput().toStdString(), expected_);
    }

    // The link goes after the host has the order, and before it has answered.
    void aLinkLostInSubmissionNeitherLosesNorDoubles() {
        wrap("sbatch", std::format("echo \"$2\" >> {}; exec $real \"$@\"", trace_));
        cluster_.setup +=
            std::format("\ncase \"$*\" in *' drive '*) touch {}.ordered; sleep 0.5;; esac", trace_);
        saveClusters({cluster_});
        QProcess submitting;
        startProgram(submitting, budget_, QProcess::systemEnvironment());
        QTRY_VERIFY(fs::exists(trace_ + ".ordered"));
        link_->isDown = true;
        link_->dropAll();
        QVERIFY(submitting.waitForFinished());
        CHECK_CONTAINS(submitting.readAllStandardError().toStdString(), "may not have been sent");
        link_->isDown = false;
        const std::string id = savedJobs()[0].job.id;
        outputOf({"jobs", "retry", id});
        QCOMPARE(outputOf({"jobs", "fetch", id}), expected_);
        QCOMPARE(join(traced()),
                 std::format("--job-name=fluxscope-{0}-1, --job-name=fluxscope-{0}-1-merge", id));
    }

    void aSiteMayTalkAndTimeOutAndNameItsCluster() {
        wrap("sbatch", R"(echo "Project bb12 has 4000 hours left"; id=$($real "$@") || exit
case "$2" in *merge) echo "$id;levante"; echo "Quota: 81%";; *) echo "sbatch: error: Socket timed out" >&2; exit 1;; esac)");
        QCOMPARE(outputOf(budget_), expected_);
    }

    void theArrayStaysWithinTheSitesLimit() {
        budget_.back() = "40";
        QCOMPARE(outputOf(budget_), expected_);
        budget_.back() = "3";
        QCOMPARE(savedJobs()[0].status.partCount, 12);
    }

    void aJobThatSlurmHasForgottenIsJudgedByItsOutputs() {
        const std::string done = launched(budget_);
        before("[ $4 = 3 ] && exit 0");
        const std::string lacking = launched(budget_);
        wrap("squeue", "exit 0");
        QTRY_COMPARE_WITH_TIMEOUT(slurm_->ask("squeue -h"), "", 20'000);
        QVERIFY(statusOnce(done).state == State::Done);
        const JobStatus status = statusOnce(lacking);
        QVERIFY(status.state == State::Failed);
        CHECK_CONTAINS(status.message, "part 3 of 3 did not finish");
    }

    void accountsTellWhyAPartEnded() {
        before("[ $4 = 2 ] && exit 0");
        wrap("squeue", "exit 0");
        wrap("sacct", R"(for word; do case $word in --name=*) name=${word#*=};; esac; done
echo "${name%,*}|77_1|COMPLETED|None"; echo "${name%,*}|77_2|OUT_OF_MEMORY|None")");
        CHECK_CONTAINS(command(budget_).errors, "in part 2, it ran out of memory");
    }

    void oneQueryServesAllJobs() {
        cluster_.partition = "closed";
        wrap("squeue", std::format("echo >> {}; exec $real \"$@\"", trace_));
        Words ids;
        for (int n = 0; n < 3; ++n) ids.push_back(launched(budget_));
        fs::remove(trace_);
        const std::string list = outputOf({"jobs", "list"});
        QCOMPARE(readFile(trace_), "\n");
        for (const std::string& id : ids) {
            CHECK_CONTAINS(list, id + ",work,queued,0,3,");
            outputOf({"jobs", "cancel", id});
        }
        CHECK_CONTAINS(list, "waiting: PartitionDown");
    }

    void namesAndParametersStayText() {
        const std::string name = "it's a \"sea\" $(touch pwned) `touch pwned`;\n%j -x é";
        const std::string folder = scratchPath(name), file = folder + "/" + name + ".nc",
                          output = folder + "/out " + name + ".nc";
        fs::create_directory(folder);
        fs::copy_file(world_, file);
        cluster_.scratch = sshd_->home() + "/my 'scratch' $(touch pwned)";
        saveClusters({cluster_});
        const Words words = {"calc", file, "--expr", "a = flux * 2", "--set", "flux.long_name=" + name};
        const Outcome dry = command(words + Words{"-o", output, "--on", "work", "--dry-run"});
        CHECK_CONTAINS(dry.out, "#SBATCH --time=1:00:00");
        CHECK_CONTAINS(dry.errors, std::format("1 file of {} MB will be copied to login",
                                               numberText(fs::file_size(file) / 1e6, 3)));
        QVERIFY(!fs::exists(cluster_.scratch));
        outputOf(words + Words{"-o", output, "--on", "work", "--parts", "2"});
        outputOf(words + Words{"-o", folder + "/local.nc"});
        QCOMPARE(differenceOfFields(folder + "/local.nc", output), "");
        for (const auto& entry : fs::recursive_directory_iterator(sshd_->home()))
            QVERIFY(entry.path().filename() != "pwned");
    }

    void theWorkingDirectoryMayHaveAnyName() {
        const std::string folder = scratchPath("run [1] {a,b} \"it's\":\n*");
        fs::create_directory(folder);
        fs::copy_file(world_, folder + "/sea.nc");
        writeFile(folder + "/bay.geojson",
                  R"({"type": "Polygon", "coordinates": [[[122, 22], [130, 22], [126, 30], [122, 22]]]})");
        const fs::path outer = fs::current_path();
        fs::current_path(folder);
        const Words words = {"calc",     "s*.nc",      "--expr", "x = sst * \"sea.nc:wind\"",
                             "--region", "bay.geojson"};
        for (const char* host : {"login", ""}) {
            cluster_.host = host;
            saveClusters({cluster_});
            QCOMPARE(outputOf(words + Words{"--on", "work", "--parts", "2"}), outputOf(words));
        }
        fs::current_path(outer);
        QCOMPARE(outputOf({"mean", folder + "/s*.nc", "--var", "sst", "--on", "work"}),
                 outputOf({"mean", world_, "--var", "sst"}));
    }

    void noInputIsOverwritten() {
        const std::string folder = scratchPath("real"), link = scratchPath("link");
        fs::create_directory(folder);
        fs::create_directory_symlink(folder, link);
        fs::copy_file(world_, folder + "/sea.nc");
        const Words trend = {"trend", link + "/sea.nc", "--var", "sst", "--on", "work", "-o"};
        CHECK_CONTAINS(command(trend + Words{folder + "/sea.nc"}).errors, "is the source itself");
        const std::string id = launched(trend + Words{folder + "/trend.nc"});
        CHECK_CONTAINS(command({"jobs", "fetch", id, "-o", folder + "/sea.nc"}).errors,
                       "is the source itself");
        CHECK_CONTAINS(command({"jobs", "fetch", id, "-o", folder + "/trend.csv"}).errors,
                       "has made a .nc file");
        QCOMPARE(fs::file_size(folder + "/sea.nc"), fs::file_size(world_));
    }

    void bareNamesAreFilesUnlessTheyAreVariables() {
        const std::string folder = scratchPath("here");
        for (const char* name : {"/wind", "/sst"})
            fs::create_directories(folder + name), fs::copy_file(world_, folder + name + "/a.nc");
        const fs::path outer = fs::current_path();
        fs::current_path(folder);
        for (const Words& words : {Words{"calc", world_, "--expr", "x = sst * 'wind:wind'"},
                                   {"correlate", world_, "--var", "flux", "--with", "sst"}}) {
            const std::string id = launched(words + Words{"--on", "work", "-o", "table.csv"});
            outputOf({"jobs", "fetch", id});
            CHECK_CONTAINS(readFile("table.csv"), split(outputOf(words), "\n").back());
            CHECK_CONTAINS(readFile("table.csv"), " --on work");
        }
        fs::current_path(outer);
    }

    void setUpLinesThatFailAreToldAtOnce() {
        cluster_.setup += "\ncase \"$*\" in *' drive '*) echo 'module: no such thing'; exit 1;; esac";
        saveClusters({cluster_});
        CHECK_CONTAINS(command(budget_).errors, "does not start: module: no such thing");
        outputOf({"jobs", "remove", savedJobs()[0].job.id, "--forget"});
    }

    void aMistakeIsFoundBeforeTheQueue() {
        wrap("sbatch", "touch " + trace_);
        CHECK_CONTAINS(command(budget_ + Words{"--var", "fulx"}).errors, "fulx");
        QVERIFY(!fs::exists(trace_));
    }

    void onTheClusterItselfNothingIsCopied() {
        cluster_.host = "";
        saveClusters({cluster_});
        QCOMPARE(differenceFromLocal("trend", world_, "work"), "");
        QVERIFY(savedJobs()[0].job.copies.empty());
    }

    void theTrialNamesTheStepThatFails() {
        CHECK_CONTAINS(outputOf({"jobs", "test", "work"}), "The nodes can draw.");
        const size_t jobCount = savedJobs().size();
        const auto faultWith = [&](std::string Cluster::* member, const std::string& value) {
            Cluster changed = cluster_;
            changed.*member = value;
            saveClusters({changed});
            return command({"jobs", "test", "work"}).errors;
        };
        sshd_->addHost("dead", freePort());
        CHECK_CONTAINS(faultWith(&Cluster::host, "dead"), "logging in failed");
        CHECK_CONTAINS(faultWith(&Cluster::scratch, world_ + "/jobs"),
                       "writing to the scratch folder failed");
        CHECK_CONTAINS(faultWith(&Cluster::partition, "nowhere"),
                       "asking Slurm failed: on login, sbatch failed: sbatch: error: invalid partition");
        CHECK_CONTAINS(faultWith(&Cluster::program, programAfter("exec /nowhere/fluxscope")),
                       "running on a node failed");
        const std::string light = scratchPath("light");
        fs::create_directories(light + "/bin");
        fs::copy_file(slurm_->ask("command -v fluxscope"), light + "/bin/fluxscope");
        cluster_.program = light + "/bin/fluxscope";
        saveClusters({cluster_});
        CHECK_CONTAINS(outputOf({"jobs", "test", "work"}), "The nodes cannot draw");
        QCOMPARE(savedJobs().size(), jobCount);
    }
};

QTEST_GUILESS_MAIN(SlurmTest)
#include "slurm_test.moc"
