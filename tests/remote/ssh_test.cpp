// ssh:// sources, through the real ssh and sshd.
#include <QTest>
#include <format>
#include <future>

#include "data/core/text.h"
#include "data/ssh/far_source.h"
#include "tests/remote/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

class SshTest : public QObject {
    Q_OBJECT

    std::optional<Sshd> sshd_;
    std::optional<Proxy> link_;
    std::string sea_;
    std::string expected_;

    // Each test has a host of its own, and so a connection and a profile.
    std::string host(const std::string& settings = {}) const {
        static int count = 0;
        const std::string name = "login" + std::to_string(++count);
        sshd_->addHost(name, link_->port(), settings);
        return name;
    }

    static std::string script(const std::string& text) {
        const std::string path = scratchPath("script");
        writeFile(path, "#!/bin/sh\n" + text + "\n");
        fs::permissions(path, fs::perms::owner_all);
        return path;
    }

private slots:
    void initTestCase() {
        isolate(0.1);
        link_.emplace(sshd_.emplace().port());
        expected_ = budgetOf(sea_ = Sea{.nx = 600, .ny = 360}.write(sshd_->home() + "/sea.nc"));
    }

    void cleanup() {
        hangUpAll();
        link_->isDown = link_->isStalled = false;
        QTRY_VERIFY(sshd_->farSides().empty());  // the far side ends with the connection
    }

    void everyResultEqualsTheLocalOne() {
        const std::string base = "ssh://" + host();
        fs::create_directory(sshd_->home() + "/days");
        for (const int day : {0, 2})
            Sea{.steps = 2, .firstDay = day}.write(std::format("{}/days/{}.nc", sshd_->home(), day));
        run("pack", {{sea_}}, {{"output", sshd_->home() + "/sea.zarr"}});
        const int connections = link_->connections;
        for (const std::string name : {"/sea.nc", "/sea.zarr", "/days", "/days/*.nc"}) {
            const SourceSpec local = {{sshd_->home() + name}, {{"flux.units", "mmol m-2 d-1"}}};
            const SourceSpec remote = {{base + "/~" += name}, local.overrides};
            QCOMPARE(differenceBetween(*openSource(local), *openSource(remote)), "");
            for (const auto& [operation, options] :
                 std::map<std::string, Options>{{"budget", {{"by", "step"}}},
                                                {"mean", {{"region", "125,22,135,30"}}},
                                                {"probe", {{"at", "130,25"}}},
                                                {"info", {}}}) {
                const Result ours = run(operation, local, options);
                const Result theirs = run(operation, remote, options);
                QCOMPARE(csvOf(theirs) + theirs.text + join(theirs.notes),
                         csvOf(ours) + ours.text + join(ours.notes));
            }
        }
        QCOMPARE(link_->connections - connections, 1);
    }

    void regionsAndInputsMayLieOnEitherSide() {
        const std::string address = "ssh://" + host() + sea_;
        const std::string triangle = scratchPath("triangle.geojson");
        writeFile(triangle,
                  R"({"type": "Polygon", "coordinates": [[[122,21], [140,22], [131,35], [122,21]]]})");
        const auto bytesForTheSame = [&](const std::string& operation, const Options& ours,
                                         const Options& theirs) {
            const int64_t before = link_->bytesReceived;
            const Result far = run(operation, {{address}}, theirs);
            const Result near = run(operation, {{sea_}}, ours);
            const bool isSame = csvOf(far) == csvOf(near) && far.plot.y == near.plot.y &&
                                far.plot.table.rows.size() == near.plot.table.rows.size() &&
                                far.outlines.size() == near.outlines.size();
            return isSame ? link_->bytesReceived - before : INT64_MAX;
        };
        const Options regional = {{"region", triangle + "\nYellow Sea"}};
        QCOMPARE_LT(bytesForTheSame("budget", regional, regional), 100'000);
        QCOMPARE_LT(bytesForTheSame("trend", regional, regional), 100'000);
        const Options here = {{"with", sea_ + ":flux"}};
        QCOMPARE_LT(bytesForTheSame("correlate", here, {{"with", address + ":flux"}}), 100'000);
        QCOMPARE_LT(bytesForTheSame("correlate", here, here), 10'000'000);  // the maps come here
    }

    void publicFilesOpenAsTheyDoLocally() {
        if (realData("").empty()) QSKIP("there is no real data");
        const std::string base = "ssh://" + host();
        for (const std::string& name : realFiles()) {
            const SourcePtr remote = openSource({{base + realData(name)}});
            QCOMPARE(name + differenceBetween(*openSource({{realData(name)}}), *remote), name);
        }
    }

    void onlyWhatIsAskedForCrossesTheLink() {
        const std::string address = "ssh://" + host() + sea_;
        const SourcePtr source = openSource({{address}});
        const auto bytesFor = [&](const std::function<void()>& work) {
            const int64_t before = link_->bytesReceived;
            work();
            return link_->bytesReceived - before;
        };
        const auto read = [&](const Box& box) {
            std::vector<float> values(box.size());
            source->fields[0]->read(box, values);
        };
        QCOMPARE_LT(bytesFor([&] { QCOMPARE(budgetOf(address), expected_); }), 30'000);
        QCOMPARE_LT(bytesFor([&] { read(mapBox(source->fields[0]->info(), 0, 0, 8)); }), 4 * 75 * 45);
        QCOMPARE_LT(bytesFor([&] { read({{}, {}, {100, 50}, {200, 60}}); }), 4 * 50 * 60);
        QCOMPARE_GT(bytesFor([&] { readAll(*source->fields[0]); }), 1'000'000);
        QCOMPARE(bytesFor([&] { readAll(*source->fields[0]); }), 0);
    }

    void aChangedFileIsNotServedFromTheCache() {
        const std::string path = sshd_->home() + "/changing.nc";
        const std::string address = "ssh://" + host() + path;
        Sea{.storage = {}}.write(path);
        const SourcePtr before = openSource({{address}});
        QCOMPARE(differenceBetween(*openSource({{path}}), *before), "");
        fs::remove(path);
        Sea{.offset = 1, .storage = {}}.write(path);
        QCOMPARE(differenceBetween(*openSource({{path}}), *openSource({{address}})), "");
        for (int connection = 0; connection < 2; ++connection, link_->dropAll())
            QCOMPARE(errorOf([&] { runOperation({"mean", before->spec}, before); }).recovery,
                     Recovery::Reopen);
    }

    void filesAreWrittenHereOrThere() {
        const std::string base = "ssh://" + host();
        for (const auto& [operation, name] :
             {std::pair("extract", "/out.nc"), std::pair("pack", "/out.zarr")}) {
            const std::string here = scratchPath(name);
            run(operation, {{base + sea_}}, {{"output", here}});
            run(operation, {{base + sea_}}, {{"output", base + "/~" + name}});
            const std::string copy = scratchPath(name);
            run(operation, {{sea_}}, {{"output", copy}});
            QCOMPARE(budgetOf(here), budgetOf(copy));
            QCOMPARE(budgetOf(sshd_->home() + name), budgetOf(copy));
        }
        CHECK_CONTAINS(
            errorOf([&] { run("extract", {{base + sea_}}, {{"output", "ssh://other/a.nc"}}); }).what(),
            "not on the source's host");
    }

    void longWorkIsOfferedAsAJob() {
        const std::string name = host();
        const std::string setup = "PATH=" + QCoreApplication::applicationDirPath().toStdString() + "/../bin";
        saveProfile({.host = name, .setup = setup, .readLimitGb = 0.002});
        const SourceSpec source = {{"ssh://" + name + sea_}};
        // Six maps of 600 x 360 floats.
        const Error error = errorOf([&] { run("mean", source); });
        CHECK_CONTAINS(error.cause, "about 0.00518 GB on " + name);
        CHECK_CONTAINS(error.remedy, "--on PROFILE");
        CHECK_CONTAINS(errorOf([&] { run("extract", source, {{"output", scratchPath()}}); }).remedy,
                       "cluster job");
        QCOMPARE(run("mean", source, {{"time", "0/1"}}).table.rows.size(), 2U);
    }

    void namesStayText() {
        const std::string base = "ssh://" + host();
        const std::string name = "-o 'a' \"b\" $(touch made) `touch made`; %41\n.nc";
        fs::copy(sea_, sshd_->home() + "/" + name);
        QCOMPARE(budgetOf(base + "/~/" + name), expected_);
        QVERIFY(!fs::exists(sshd_->home() + "/made"));
        const FarFolder folder = listFarFolder(Address(base));
        QCOMPARE(folder.address, base + sshd_->home() + "/");
        QCOMPARE(std::ranges::find(folder.entries, name, &FolderEntry::name)->bytes, fs::file_size(sea_));
        for (const char* address :
             {"ssh://-oProxyCommand=touch/a.nc", "ssh://-l@login1/a.nc", "ssh://a;b/a.nc",
              "ssh://$(id)@login1/a.nc", "ssh://login1:-1/a.nc", "ssh:///a.nc"})
            CHECK_CONTAINS(errorOf([&] { openSource({{address}}); }).what(), "names no host");
        QVERIFY(
            !contains(errorOf([&] { openSource({{"ssh://ada:hunter2@login1/a.nc"}}); }).what(), "hunter2"));
        CHECK_CONTAINS(errorOf([&] { openSource({{base + "/absent.nc"}}); }).what(),
                       ", there is no file /absent.nc");
        CHECK_CONTAINS(errorOf([&] { openSource({{base + sea_, sea_}}); }).what(), "on the same SSH host");
    }

    void theFarSideIsModestAndOpensNoPort() {
        const std::string name = host();
        saveProfile({.host = name, .threads = 1});
        QCOMPARE(budgetOf("ssh://" + name + sea_), expected_);
        const fs::path process = "/proc/" + std::to_string(sshd_->farSides().at(0));
        CHECK_CONTAINS(readFile(process / "cmdline"), std::string("--threads\0001\0--memory\0001000", 25));
        for (const fs::directory_entry& file : fs::directory_iterator(process / "fd"))
            QVERIFY(std::stoi(file.path().filename()) <= 3 ||
                    !contains(fs::read_symlink(file).string(), "socket"));
    }

    void anAbsentOrOtherProgramSaysHowToInstall() {
        const std::string name = host();
        const auto fault = [&](const Profile& profile) {
            saveProfile(profile);
            allowLogins();
            return errorOf([&] { budgetOf("ssh://" + name + sea_); });
        };
        const Error absent = fault({.host = name, .program = "~/no such/fluxscope"});
        CHECK_CONTAINS(absent.cause, "serve does not start on " + name);
        CHECK_CONTAINS(absent.remedy, "./run build");
        CHECK_CONTAINS(
            fault({.host = name,
                   .program = script("echo; echo 'fluxscope-serve 0.0.1 (protocol 0)'; cat >/dev/null")})
                .what(),
            "has Fluxscope 0.0.1");
        const std::string folder = fs::path(script("exit 1")).parent_path();
        fs::create_symlink(
            fs::path(QCoreApplication::applicationDirPath().toStdString()) / "../bin/fluxscope",
            folder + "/from-module");
        fs::create_directory(sshd_->home() + "/.local");
        fs::create_directory_symlink(folder, sshd_->home() + "/.local/bin");
        QCOMPARE(fault({.host = name, .program = "from-module"}).cause, "nothing was thrown");
        fs::remove(sshd_->home() + "/.local/bin");
        hangUpAll();
        QCOMPARE(fault({.host = name,
                        .program = "from-module",
                        .setup = "echo 'Loading' # it's chatty\ncat\nPATH=" + folder + ":$PATH"})
                     .cause,
                 "nothing was thrown");
    }

    void hostKeysAreChecked() {
        const std::string unknown = host("UserKnownHostsFile /dev/null\nStrictHostKeyChecking yes\n");
        CHECK_CONTAINS(errorOf([&] { budgetOf("ssh://" + unknown + sea_); }).what(),
                       "host key of " + unknown + " is not known");
    }

    void aLoginThatNeverEndsIsGivenUp() {
        qputenv("FLUXSCOPE_PATIENCE", "0.01");
        link_->isStalled = true;
        const Error error = errorOf([&] { budgetOf("ssh://" + host() + sea_); });
        qputenv("FLUXSCOPE_PATIENCE", "0.1");
        CHECK_CONTAINS(error.what(), "has stalled");
    }

    void aJumpHostIsUsed() {
        const std::string gate = host();
        QCOMPARE(budgetOf("ssh://" + host("ProxyJump " + gate + "\n") + sea_), expected_);
    }

    void aLostOrStalledConnectionIsMadeAgain() {
        const SourcePtr source = openSource({{"ssh://" + host() + sea_}});
        const std::vector<float> expected = readAll(*openSource({{sea_}})->fields[0]);
        const auto readsRight = [&] {
            forgetDownloads();
            const std::vector<float> values = readAll(*source->fields[0]);
            return std::ranges::equal(std::as_bytes(std::span(values)), std::as_bytes(std::span(expected)));
        };
        const int connections = link_->connections;
        link_->dropsAfterBytes = 500'000;
        QVERIFY(readsRight());
        link_->isStalled = true;
        auto stalled = std::async(std::launch::async, readsRight);
        QTRY_VERIFY_WITH_TIMEOUT(link_->connections == connections + 2, 20'000);
        link_->isStalled = false;
        QVERIFY(stalled.get());

        link_->isDown = true;
        link_->dropAll();
        QCOMPARE(errorOf(readsRight).recovery, Recovery::Retry);
        link_->isDown = false;
        QVERIFY(readsRight());
    }

    void aRetryNeverPrompts_data() {
        QTest::addColumn<bool>("atJumpHost");
        QTest::newRow("host") << false;
        QTest::newRow("jump host") << true;
    }
    void aRetryNeverPrompts() {
        QFETCH(bool, atJumpHost);
        const std::string prompts = scratchPath("prompts");
        setAskpass(script("echo asked >>" + prompts + "; echo hunter2"));
        const std::string locked = host(sshd_->lockedKey());
        const SourcePtr source =
            openSource({{"ssh://" + (atJumpHost ? host("ProxyJump " + locked + "\n") : locked) + sea_}});
        const auto budget = [&] {
            return csvOf(runOperation({"budget", source->spec, {{"by", "step"}}}, source));
        };
        QCOMPARE(budget(), expected_);
        link_->dropAll();
        const Error paused = errorOf(budget);
        CHECK_CONTAINS(paused.what(), "needs you to log in");
        QCOMPARE(paused.recovery, Recovery::Reconnect);
        const int connections = link_->connections;
        allowLoginsFor(std::array<std::string, 2>{sea_, "ssh://elsewhere/a.nc"});
        QCOMPARE(errorOf(budget).recovery, Recovery::Reconnect);
        QCOMPARE(link_->connections, connections);
        QCOMPARE(readFile(prompts), "asked\n");
        allowLogins();
        QCOMPARE(budget(), expected_);
        QCOMPARE(readFile(prompts), "asked\nasked\n");
    }
};

QTEST_GUILESS_MAIN(SshTest)
#include "ssh_test.moc"
