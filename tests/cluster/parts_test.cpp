// Operations in parts, with no engine; and what Slurm's sites reply.
#include "analysis/cluster/parts.h"

#include <QTest>

#include "analysis/cluster/slurm.h"
#include "data/core/user_folders.h"
#include "tests/cluster/fixtures.h"
#include "tests/support/property.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

const std::string box = "122,22,138,35";
const std::string line = "122,24,130,30";

std::multimap<std::string, Options> usesOn(const std::string& file) {
    const Options flux = {{"var", "flux"}};
    return {{"advect",
             {{"days", "20"}, {"count", "9000"}, {"region", box}, {"diffusivity", "50"}, {"every", "10"}}},
            {"anomaly", flux},
            {"balance", {{"var", "doc"}, {"region", box}, {"by", "year"}}},
            {"budget", {{"by", "season"}, {"region", box + "\n125,25,130,30"}}},
            {"calc", {{"expr", "warm = sst * wind"}}},
            {"climatology", {{"var", "doc"}}},
            {"compare", {{"var", "flux"}, {"with", "again=" + file + ":flux"}}},
            {"composite", {{"var", "sst"}, {"by", "year"}}},
            {"correlate", {{"var", "flux"}, {"with", "sst"}}},
            {"doc", {{"surface", "70"}, {"profile", "uniform"}, {"like", "doc"}}},
            {"extract", {{"var", "doc"}, {"region", box}}},
            {"fill", flux},
            {"flux",
             {{"pco2-sea", "pco2"},
              {"pco2-air", "400"},
              {"sst", "sst"},
              {"salinity", "sss"},
              {"wind", "wind"},
              {"wind-variance", "rayleigh"}}},
            {"histogram", flux},
            {"hovmoller", flux},
            {"info", {}},
            {"inventory", {{"var", "doc"}}},
            {"isosurface", {{"var", "doc"}, {"value", "71"}}},
            {"mean", {{"var", "doc"}, {"depth", "20"}}},
            {"mesaa",
             {{"sst", "sst"},
              {"chl", "1"},
              {"salinity", "sss"},
              {"river-salinity", "0"},
              {"ocean-salinity", "35"},
              {"river-alkalinity", "1700"},
              {"river-dic", "1750"},
              {"ocean-alkalinity", "2290"},
              {"ocean-dic", "1950"},
              {"reference-temperature", "20"},
              {"chl0", "0.2"},
              {"biology", "30"},
              {"growth", "1.5"},
              {"reference-year", "2000"}}},
            {"pack", {}},
            {"pack", {{"chunks", "series"}}},
            {"pco2", {{"alkalinity", "2200"}, {"dic", "1950"}, {"sst", "sst"}, {"salinity", "sss"}}},
            {"probe", {{"var", "flux"}, {"at", "125,25"}}},
            {"profile", {{"var", "doc"}, {"at", "125,25"}}},
            {"regrid", {{"var", "flux,doc"}, {"step", "1.3"}}},
            {"section", {{"var", "doc"}, {"line", line}}},
            {"thermal", {{"pco2-sea", "pco2"}, {"sst", "sst"}}},
            {"transport", {{"var", "doc"}, {"line", line}}},
            {"transport-map", {{"var", "doc"}}},
            {"trend", flux},
            {"trend", {{"var", "sst"}, {"method", "theil-sen"}}},
            {"zonal", flux}};
}

// Each part and the merge plan anew, as processes of their own do. The parts run last to first.
Result inParts(const Invocation& invocation, int count) {
    const std::string shelf = scratchPath("shelf"), identity = identityOf(invocation);
    for (int number = count; number > 0; --number)
        runPart(planned(invocation, {}), identity, {number, count}, shelf, {});
    return mergeParts(planned(invocation, {}), identity, count, shelf, {});
}

}  // namespace

class PartsTest : public QObject {
    Q_OBJECT

    std::string world_;

private slots:
    void initTestCase() {
        isolate(0.1);
        world_ = writeWorld();
    }

    void everyOperationEqualsItsLocalRun() {
        const std::multimap<std::string, Options> uses = usesOn(world_);
        for (const Operation& each : operations())
            QVERIFY2(!each.plan || each.reads != Operation::Reads::Fields ||
                         isOneOf(each.name, {"matchup", "nest", "tsunami arrival"}) ||
                         uses.contains(each.name),
                     each.name.c_str());
        for (const auto& [name, options] : uses) {
            const Operation& declared = operation(name);
            if (!onlyWrites(declared)) {
                const Result local = run(name, {{world_}}, options);
                for (const int count : {1, 5}) {
                    const Result merged = inParts({name, {{world_}}, options}, count);
                    QCOMPARE(name + csvOf(merged) + merged.text + notesOf(merged),
                             name + csvOf(local) + local.text + notesOf(local));
                }
            }
            if (!onlyWrites(declared) && (!mayWrite(declared) || name == "advect")) continue;
            const char* const file = name == "pack" ? "out.zarr" : "out.nc";
            const std::string local = scratchPath(file), merged = scratchPath(file);
            run(name, {{world_}}, plus(options, {{"output", local}}));
            inParts({name, {{world_}}, plus(options, {{"output", merged}})}, 3);
            QCOMPARE(name + differenceOfFields(local, merged), name);
        }
    }

    void anyNumberOfPartsGivesTheSame() {
        static const Invocation budget = {
            "budget", {{Sea{.steps = 40}.write(scratchPath())}}, {{"by", "step"}}};
        static const std::string expected = budgetOf(budget.source.paths[0]);
        QVERIFY(holds([] {
            const Spread spread = planned(budget, {});
            const std::string shelf = scratchPath("shelf");
            const int count = any(1, 50), first = any(0, 49);
            for (int n = 0; n < count + any(0, 2); ++n)
                runPart(spread, "", {(first + n) % count + 1, count}, shelf, {});
            RC_ASSERT(csvOf(mergeParts(spread, "", count, shelf, {})) == expected);
        }));
    }

    void anotherRunnerCallsThePartsAndTheMerge() {
        const std::string file = Sea{.steps = 40}.write(scratchPath()), shelf = scratchPath("parts");
        const Words budget = {"budget", file, "--by", "step", "--parts-in", shelf};
        const Words merge = budget + Words{"--merge", "4"};
        for (const std::string part : {"1/4", "4/4"}) QCOMPARE(outputOf(budget + Words{"--part", part}), "");
        const Outcome early = command(merge);
        QVERIFY(early.status == 1 && early.out.empty());
        CHECK_CONTAINS(early.errors, "parts 2-3 of 4 did not finish");
        for (const std::string part : {"2/4", "3/4"}) outputOf(budget + Words{"--part", part});
        QCOMPARE(outputOf(merge), budgetOf(file));
        CHECK_CONTAINS(command(merge + Words{"--region", box}).errors, "ran on other inputs or options");

        const std::string piece = filesAt(shelf + "/pieces")[0].place;
        std::string bytes = readFile(piece);
        bytes[bytes.size() - 2] ^= 1;
        writeFile(piece, bytes);
        CHECK_CONTAINS(command(merge).errors, "is damaged");
        for (const std::string part : {"1/4", "2/4", "3/4", "4/4"}) outputOf(budget + Words{"--part", part});
        QCOMPARE(outputOf(merge), budgetOf(file));

        fs::rename(Sea{.steps = 40, .offset = 1}.write(scratchPath()), file);
        CHECK_CONTAINS(command(merge).errors, "parts 1-4 of 4");
        for (const std::string part : {"0/4", "5/4", "2", "1.5/4"})
            CHECK_CONTAINS(command(budget + Words{"--part", part}).errors, "give I/N");
    }

    void aStoreThatChangedWithinIsNoticed() {
        const std::string store = scratchPath("sea.zarr");
        run("pack", {{world_}}, {{"output", store}, {"var", "sst"}});
        const Words mean = {"mean", store, "--parts-in", scratchPath("parts")};
        outputOf(mean + Words{"--part", "1/1"});
        age(store + "/sst");
        CHECK_CONTAINS(command(mean + Words{"--merge", "1"}).errors, "ran on other inputs");
    }

    void partsMayMeetInABucket() {
        const Minio minio;
        pointBucketsAt(minio.port());
        minio.upload(TemporaryFolder() / "", "work");
        const std::string shelf = "s3://work/a b";
        const Words budget = {"budget", world_, "--by", "step", "--parts-in", shelf};
        for (const std::string part : {"1/2", "2/2"}) outputOf(budget + Words{"--part", part});
        QCOMPARE(outputOf(budget + Words{"--merge", "2"}), budgetOf(world_));
        QCOMPARE(join(namesIn(shelf)), "done-1-of-2, done-2-of-2, pieces");
        removeAt(shelf);
        QVERIFY(filesAt(shelf).empty());
    }

    void aPackWhoseWorkWasRemovedIsStillWhole() {
        const std::string store = scratchPath("sea.zarr"), shelf = scratchPath("parts");
        const Words pack = {"pack", world_, "-o", store, "--parts-in", shelf};
        outputOf(pack + Words{"--part", "1/1"});
        QVERIFY(fs::remove_all(store) > 100);
        outputOf(pack + Words{"--merge", "1"});
        QCOMPARE(differenceOfFields(world_, store), "");
    }

    void idsAreFoundAmongASitesMessages() {
        for (const auto& [reply, number, cluster] : std::vector<std::array<std::string, 3>>{
                 {"4711\n", "4711", ""},
                 {"sbatch: Your project has 1200 node hours left\n4711;levante\nQuota at 81%\n", "4711",
                  "levante"},
                 {"*** Maintenance on 2027-01-12 ***\r\n 4711 \r\n", "4711", ""},
                 {"Submitted batch job 4711 on cluster cm4\n", "4711", "cm4"}}) {
            const SlurmId id = slurmIdIn(reply).value_or(SlurmId());
            QCOMPARE(id.number, number);
            QCOMPARE(id.cluster, cluster);
        }
        QVERIFY(!slurmIdIn("sbatch: error: 12 nodes are too many\n"));
        QCOMPARE(arrayLimitIn("MaxArraySize            = 1001\n"), 1000);
        QCOMPARE(
            arrayLimitIn("MaxArraySize = 40001\nSchedulerParameters = bf_continue,max_array_tasks=300\n"),
            300);
        QVERIFY(!arrayLimitIn("scontrol: not allowed"));
    }

    void statesAreReadAsSitesReportThem() {
        const std::vector<SlurmTask> tasks = slurmTasksIn(
            "Welcome|to|the|cluster\nCLUSTER: cm4\nfluxscope-ab12-1|4711_1|CANCELLED by 123|None\n"
            "fluxscope-ab12-1|4711_2|TIMEOUT|None\nfluxscope-ab12-1|4711_3|OUT_OF_MEMORY|\n"
            "fluxscope-ab12-1|4|COMPLETING|None\nfluxscope-ab12-1|5|REQUEUED|BeginTime\n"
            "fluxscope-ab12-1-merge|N/A|PENDING|Dependency\n");
        Words read;
        for (const SlurmTask& task : tasks)
            read.push_back(task.part + " " + (task.hasEnded() ? faultOf(task, {}).substr(0, 20) : "goes on"));
        QCOMPARE(join(read),
                 "1 it was cancelled in , 2 it ran out of time; , 3 it ran out of memory, 4 goes on, 5 goes "
                 "on, merge goes on");
        QVERIFY(holds([] {
            const std::string reply =
                *rc::gen::container<std::string>(rc::gen::elementOf(std::string("12;|_-\n fA")));
            RC_ASSERT(slurmTasksIn(reply).empty());
            RC_ASSERT(slurmIdIn(reply + "\n77;c\n").value().number == "77");
        }));
    }

    void aRecordOfTheFirstFormatOpens() {
        const std::string sample = readFile(QFINDTESTDATA("samples/job1.json").toStdString());
        const std::string file = (userStateFolder() / "jobs/5eed0001.json").string();
        putAt(file, sample);
        const JobRecord record = savedJob("5e");
        QCOMPARE(record.title(), "trend sea.nc --var flux -o trend.nc");
        QCOMPARE(record.outputAddress(), "ssh://levante/scratch/jobs/5eed0001/output/trend.nc");
        QVERIFY(record.status == (JobStatus{State::Done, 3, 3}));
        QCOMPARE(Message(record.job), Message::parse(sample)["job"]);
        putAt(file, QString::fromStdString(sample).replace("Job\": 1", "Job\": 2").toStdString());
        CHECK_CONTAINS(outputOf({"jobs", "list"}), "it was saved by a newer Fluxscope");
    }

    void aWrongProfileIsRefusedWithItsCause() {
        for (const auto& [cluster, cause] : std::vector<std::pair<Cluster, std::string>>{
                 {{.name = "a", .engine = "pbs"}, "slurm or spark"},
                 {{.name = "a", .engine = "spark"}, "a master"},
                 {{.name = "a", .partition = "x\nrm y"}, "one word"},
                 {{.name = "a", .time = "an hour"}, "a time such as"},
                 {{.name = "a", .scratch = "jobs"}, "a scratch folder"}})
            CHECK_CONTAINS(errorOf([&] { saveClusters({cluster}); }).cause, cause);
        CHECK_CONTAINS(command({"budget", world_, "--on", "levante"}).errors,
                       "there is no cluster profile levante");
    }
};

QTEST_GUILESS_MAIN(PartsTest)
#include "parts_test.moc"
