// The command line: how it is parsed, and the program itself, run with an empty environment.
#include <QDir>
#include <QProcess>
#include <QTest>
#include <csignal>

#include "app/cli/command.h"
#include "app/cli/options.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

Command parse(std::vector<const char*> words) {
    words.insert(words.begin(), "fluxscope");
    return parseCommand(words.size(), words.data());
}

struct Outcome {
    int status;
    std::string out;
    std::string errors;
};

Outcome execute(const QStringList& arguments, const QString& program = FLUXSCOPE_PROGRAM) {
    QProcess process;
    process.setProcessEnvironment(QProcessEnvironment());
    process.start(program, arguments);
    process.waitForFinished();
    return {process.exitCode(), process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

QString writeFlux(const std::string& name) {
    NetcdfBuilder builder(scratchPath(name));
    builder.lat({-45, 45}).lon({90, 270}).variable("f", {"lat", "lon"}, [](At) { return 2.5; });
    return QString::fromStdString(builder.write());
}

}  // namespace

class CliTest : public QObject {
    Q_OBJECT
private slots:
    void optionsComeFromTheDeclarations() {
        const Command command =
            parse({"budget", "a.nc", "--region", "-180,14,180,50", "--set", "f.units=g C m-2 d-1", "b.nc",
                   "--set=f.positive=up", "--depth", "-5", "mean", "-o", "b.csv"});
        QCOMPARE(command.message, "");
        const Invocation expected{
            "budget",
            {{"a.nc", "b.nc", "mean"}, {{"f.units", "g C m-2 d-1"}, {"f.positive", "up"}}},
            {{"region", "-180,14,180,50"}, {"depth", "-5"}}};
        QVERIFY(command.invocation == expected);
        QCOMPARE(command.output, "b.csv");
        QVERIFY(!command.draws());
        QCOMPARE(parse({"info", "--json", "a.nc"}).invocation.arguments.at("json"), "true");
    }

    void theWindowAndRenderDraw() {
        QVERIFY(parse({}).draws() && !parse({}).exitStatus);
        const Command window = parse({"a.nc", "b.nc", "--var", "sst", "--memory", "500"});
        QVERIFY(window.invocation == (Invocation{"", {{"a.nc", "b.nc"}}, {{"var", "sst"}}}));
        QCOMPARE(window.memoryBytes, 500'000'000U);
        const Command render = parse({"render", "w.fluxscope", "-o", "a.png"});
        QVERIFY(render.draws() && render.output.empty());
        QCOMPARE(render.invocation.arguments.at("output"), "a.png");
    }

    void wrongCommandLinesAreUsageErrors() {
        const std::vector<std::pair<std::vector<const char*>, const char*>> cases{
            {{"budgte", "a.nc"}, "no command budgte"},
            {{"mean"}, "SOURCE"},
            {{"probe", "a.nc"}, "--at is required"},
            {{"probe", "a.nc", "--at", "10,95"}, "LON,LAT"},
            {{"mean", "a.nc", "--region", "0,50,10,40"}, "south below north"},
            {{"mean", "a.nc", "--region", ""}, "--region"},
            {{"mean", "a.nc", "--depth", "nan"}, "give a number"},
            {{"mean", "a.nc", "--var", "a", "--var", "b"}, "--var"},
            {{"mean", "a.nc", "--set", "units=K"}, "VARIABLE.ATTRIBUTE=VALUE"},
            {{"mean", "a.nc", "--memory", "100"}, "--memory"},
            {{"--var", "sst", "mean", "a.nc"}, "must come first"},
            {{"budget", "a.nc", "--by", "week"}, "season, year, all"},
            {{"render", "a.nc", "-o", "a.png", "--size", "0x10"}, "WIDTHxHEIGHT"},
            {{"a.nc", "--memory", "0"}, "at least"}};
        for (const auto& [words, hint] : cases) {
            const Command command = parse(words);
            CHECK_CONTAINS(command.message, hint);
            QCOMPARE(command.exitStatus.value_or(-1), exitUsage);
        }
    }

    void helpAndVersion() {
        QCOMPARE(parse({"probe", "--help"}).exitStatus.value_or(-1), 0);
        CHECK_CONTAINS(parse({"probe", "--help"}).message, "--at LON,LAT[,DEPTH]");
        CHECK_CONTAINS(parse({"--version"}).message, programVersion());
    }

    void theReferencePageIsCurrent() {
        QFile page(FLUXSCOPE_REFERENCE);
        QVERIFY(page.open(QFile::ReadOnly));
        QVERIFY2(page.readAll().toStdString() == referencePage(),
                 "run: fluxscope --reference > docs/commands.md");
    }

    void tablesGoToStandardOutputAndFaultsToStandardError() {
        const QString path = writeFlux("it's $(odd); name.nc");
        const Outcome probe = execute({"probe", path, "--at", "-100,-3", "--set", "f.units=K"});
        QCOMPARE(probe.errors, "");
        QCOMPARE(probe.out, "time,value,units\n,2.5,K\n");
        QCOMPARE(probe.status, 0);

        const Outcome budget = execute({"budget", path, "--set", "f.units=mol m-2 yr-1"});
        QCOMPARE(budget.status, exitFailure);
        QCOMPARE(budget.out, "");
        CHECK_CONTAINS(budget.errors, "--set f.positive=up");
        QCOMPARE(std::ranges::count(budget.errors, '\n'), 1);
        QCOMPARE(execute({"budget"}).status, exitUsage);
    }

    void theRecordedCommandRunsInAShell() {
        const Invocation invocation{"probe",
                                    {{writeFlux("it's $HOME *.nc").toStdString()}, {{"f.units", "a; b"}}},
                                    {{"at", "-100,-3"}}};
        const std::string script = "fluxscope() { \"$0\" \"$@\"; }; " + commandLine(invocation);
        QCOMPARE(execute({"-c", script.c_str(), FLUXSCOPE_PROGRAM}, "/bin/sh").out,
                 "time,value,units\n,2.5,a; b\n");
    }

    void whatDrawsIsHandedToTheViewerBesideIt() {
        const QString program = scratchPath("fluxscope").c_str();
        QVERIFY(QFile::copy(FLUXSCOPE_PROGRAM, program));
        CHECK_CONTAINS(execute({}, program).errors, "fluxscope-view cannot be started");
        QFile viewer(program + "-view");
        QVERIFY(viewer.open(QFile::WriteOnly, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner));
        viewer.write("#!/bin/sh\nprintf '<%s>' \"$@\"\n");
        viewer.close();
        QCOMPARE(execute({"render", "a b.nc", "-o", "a.png"}, program).out, "<render><a b.nc><-o><a.png>");
    }

    void anInterruptStopsTheWorkAndLeavesNoFile() {
        // Never written, and so tiny on disk, but minutes of summing.
        NetcdfBuilder builder(scratchPath());
        builder.axis("t", evenly(0, 1, 100000), {{"units", "days since 2000-01-01"}});
        builder.lat(evenly(-50, 0.1, 1000)).lon(evenly(0, 0.1, 1000));
        const std::string path =
            builder.variable("v", {"t", "lat", "lon"}, nullptr, {}, {.chunks = {1, 1000, 1000}}).write();
        const std::string folder = scratchPath("");
        QProcess process;
        process.start(FLUXSCOPE_PROGRAM, {"mean", path.c_str(), "-o", (folder + "mean.csv").c_str()});
        // Its second thread is the one that waits for the signal.
        const QString threads = "/proc/" + QString::number(process.processId()) + "/task";
        QTRY_VERIFY_WITH_TIMEOUT(QDir(threads).entryList(QDir::Dirs | QDir::NoDotAndDotDot).size() > 1,
                                 30000);
        kill(process.processId(), SIGINT);
        QVERIFY(process.waitForFinished());
        QCOMPARE(process.readAllStandardError(), "fluxscope: cancelled\n");
        QVERIFY(QDir(folder.c_str()).isEmpty(QDir::Files | QDir::Hidden));
    }
};

QTEST_GUILESS_MAIN(CliTest)
#include "cli_test.moc"
