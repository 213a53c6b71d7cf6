// Jobs on a real Spark of two executors, with files and with a bucket.
#include <QTest>
#include <set>

#include "tests/cluster/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

class SparkTest : public QObject {
    Q_OBJECT

    std::optional<Sshd> sshd_;
    std::string world_;
    Cluster cluster_;

private slots:
    void initTestCase() {
        isolate(0.2);
        sshd_.emplace().addHost("edge", sshd_->port());
        world_ = writeWorld();
    }

    void init() { saveClusters({cluster_ = sparkProfile("spark", "edge")}); }

    void resultsEqualTheLocalOnes_data() { addKindsOfJob(); }
    void resultsEqualTheLocalOnes() {
        QFETCH(const QString, kind);
        QCOMPARE(differenceFromLocal(kind.toStdString(), world_, "spark"), "");
    }

    void bothExecutorsWorkAndAKilledPartRunsAgain() {
        const std::string trace = scratchPath("trace");
        // Each executor has a folder of its own. Parts 1 and 2 wait for each other.
        cluster_.program = programAfter(
            std::format("pwd -P >> {0}; touch {0}.$4; until [ -e {0}.1 -a -e {0}.2 ]; do sleep 0.1; done\n"
                        "[ $4 = 3 ] && mkdir {0}.once && kill -9 $$",
                        trace));
        saveClusters({cluster_});
        QCOMPARE(differenceFromLocal("budget", world_, "spark"), "");
        const Words folders = split(readFile(trace), "\n");
        QCOMPARE(folders.size(), 5U);
        QCOMPARE(std::set(folders.begin(), folders.end()).size(), 2U);
    }

    void aCancelledJobStops() {
        const std::string trace = scratchPath("trace");
        cluster_.program = programAfter("echo $$ >> " + trace + "; exec sleep 100");
        saveClusters({cluster_});
        const std::string id = launched({"budget", world_, "--on", "spark", "--parts", "4"});
        QTRY_VERIFY_WITH_TIMEOUT(!readFile(trace).empty(), 90'000);
        CHECK_CONTAINS(command({"jobs", "cancel", id}).errors, "is cancelled");
        QTRY_VERIFY_WITH_TIMEOUT(fs::exists(savedJob(id).job.attemptFolder() + "/driven"), 20'000);
        for (const std::string& process : split(readFile(trace), "\n"))
            QTRY_VERIFY(!fs::exists("/proc/" + process + "/exe"));
    }

    void inputsPartsAndOutputsMayBeInABucket() {
        const Minio minio;
        pointBucketsAt(minio.port());
        const std::string folder = scratchPath("bucket"), local = scratchPath();
        fs::create_directory(folder);
        fs::copy_file(world_, folder + "/a sea.nc");
        minio.upload(folder, "ocean");
        cluster_.host = "";
        cluster_.scratch = "s3://ocean/scratch";
        saveClusters({cluster_});
        const Words options = {"--var", "sst", "-o"};
        const std::string id = launched(Words{"anomaly", "s3://ocean/a sea.nc"} + options +
                                        Words{"s3://ocean/out/anomaly.nc", "--on", "spark", "--parts", "2"});
        const JobStatus status = statusOnce(id);
        QCOMPARE(status.word() + status.message, "done");
        QCOMPARE(status.partsDone, 2);
        outputOf(Words{"anomaly", world_} + options + Words{local});
        QCOMPARE(differenceOfFields(local, savedJob(id).outputAddress()), "");
        outputOf({"jobs", "remove", id});
        QVERIFY(namesIn("s3://ocean/scratch").empty() && bytesAt("s3://ocean/out/anomaly.nc"));
    }

    void aWrongMasterIsNamed() {
        cluster_.master = "nonsense";
        saveClusters({cluster_});
        CHECK_CONTAINS(command({"budget", world_, "--on", "spark"}).errors, "Master must");
    }
};

QTEST_GUILESS_MAIN(SparkTest)
#include "spark_test.moc"
