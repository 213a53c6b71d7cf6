// Whatever the network does, a budget is either right or refused; and what is cached is never stale.
#include <sys/resource.h>

#include <QElapsedTimer>
#include <QTest>
#include <csignal>
#include <future>

#include "data/core/text.h"
#include "data/core/user_folders.h"
#include "data/remote/link.h"
#include "tests/remote/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

// All that the user has been told.
struct Told {
    std::string text;
    LinkListener listener{[this](const LinkListener::Notices& notices) {
        for (const auto& [host, sentence] : notices) text += sentence;
    }};
};

}  // namespace

class FaultsTest : public QObject {
    Q_OBJECT

    std::string root_ = fs::path(scratchPath()).parent_path();
    std::string expected_;
    std::optional<Nginx> nginx_;
    std::optional<Minio> minio_;
    std::optional<Proxy> web_;
    std::optional<Proxy> bucket_;

    // A source, the link to it, and which of its requests are for values.
    struct Way {
        std::string address;
        Proxy& link;
        std::string values;
    };
    std::vector<Way> ways() {
        const std::string pastTheHeader = "bytes=[1-9]\\d{5}";
        return {{web_->url("sea.nc"), *web_, pastTheHeader},
                {web_->url("plain.zarr"), *web_, "flux/\\d"},
                {"s3://runs/sea.nc", *bucket_, pastTheHeader},
                {"s3://runs/plain.zarr", *bucket_, "flux/\\d"}};
    }

private slots:
    void initTestCase() {
        isolate(0.01);
        qputenv("FLUXSCOPE_PATIENCE", "0.03");
        expected_ = budgetOf(
            Sea{.nx = 300, .ny = 180, .storage = {.chunks = {1, 180, 300}, .filter = Storage::Deflate}}.write(
                root_ + "/sea.nc"));
        // Unlike in a packed store, an absent chunk here would mean fill.
        run("pack", {{root_ + "/sea.nc"}}, {{"output", root_ + "/plain.zarr"}});
        std::string metadata = readFile(root_ + "/plain.zarr/.zmetadata");
        writeFile(root_ + "/plain.zarr/.zmetadata",
                  metadata.replace(metadata.find("format_version"), 6, "other_"));
        age(root_);
        web_.emplace(nginx_.emplace(root_).port());
        minio_.emplace().upload(root_, "runs");
        pointBucketsAt(bucket_.emplace(minio_->port()).port());
    }

    void init() {
        forgetDownloads();
        for (Proxy* link : {&*web_, &*bucket_}) link->inject({.times = 0});
    }

    void aFaultPassesOrTheBudgetIsRefused_data() {
        QTest::addColumn<Fault>("fault");
        QTest::addColumn<std::string>("words");
        QTest::newRow("503") << Fault{.status = 503} << std::string("answered 503");
        QTest::newRow("500") << Fault{.status = 500} << std::string("answered 500");
        QTest::newRow("429") << Fault{.status = 429} << std::string("too many requests");
        QTest::newRow("dropped") << Fault{Fault::Drop} << std::string("broke off");
        QTest::newRow("short") << Fault{Fault::Short} << std::string("broke off");
        QTest::newRow("stalled") << Fault{Fault::Stall} << std::string("stalled");
        QTest::newRow("corrupt") << Fault{Fault::Corrupt} << std::string("is damaged");
    }
    void aFaultPassesOrTheBudgetIsRefused() {
        QFETCH(Fault, fault);
        QFETCH(std::string, words);
        for (const auto& [address, link, values] : ways()) {
            fault.matching = values;
            fault.times = 2;
            forgetDownloads();
            link.inject(fault);
            QCOMPARE(budgetOf(address), budgetOf(root_ + address.substr(address.rfind('/'))));
            QCOMPARE(link.faultsLeft(), 0);

            const Told told;
            fault.times = 1'000'000;
            forgetDownloads();
            link.inject(fault);
            CHECK_CONTAINS(errorOf([&] { budgetOf(address); }).what(), words);
            if (fault.kind != Fault::Corrupt) CHECK_CONTAINS(told.text, "trying again");

            // Nothing of it stays in the cache.
            link.inject({.times = 0});
            QCOMPARE(budgetOf(address), budgetOf(root_ + address.substr(address.rfind('/'))));
        }
    }

    // Each request of the opening fails in turn, for good: none may end in a variable or an axis being passed
    // over.
    void aFaultWhileOpeningSkipsNothing() {
        for (const char* request : {"\\.zmetadata", "/time/", "/time_b", "/lat/", "/lon_b"}) {
            forgetDownloads();
            web_->inject({.times = 1000, .matching = request, .status = 403});
            CHECK_CONTAINS(errorOf([&] { openSource({{web_->url("plain.zarr")}}); }).what(),
                           "refuses access");
        }
        for (const auto& [name, request] :
             {std::pair("sea.nc", "bytes=0-"), std::pair("plain.zarr", "\\.zmetadata")}) {
            forgetDownloads();
            web_->inject({.kind = Fault::Short, .matching = request});
            QCOMPARE(budgetOf(web_->url(name)), budgetOf(root_ + "/" + name));
        }
    }

    void aServerIsGivenThePauseItAsksFor() {
        QElapsedTimer timer;
        timer.start();
        web_->inject({.status = 429, .headers = "Retry-After: 1\r\n"});
        QCOMPARE(budgetOf(web_->url("sea.nc")), expected_);
        QCOMPARE_GE(timer.elapsed(), 1000);
    }

    void aServerMayIgnoreRangesOfASmallFileOnly() {
        for (const char* which : {"", "bytes=[1-9]"}) {
            forgetDownloads();
            web_->inject({.kind = Fault::IgnoreRange, .times = 1000, .matching = which});
            QCOMPARE(budgetOf(web_->url("sea.nc")), expected_);
        }
        fs::copy(root_ + "/sea.nc", root_ + "/large.nc");
        fs::resize_file(root_ + "/large.nc", uint64_t{5} << 30);
        web_->inject({.kind = Fault::IgnoreRange, .times = 1000});
        const int64_t before = web_->bytesReceived;
        CHECK_CONTAINS(errorOf([&] { budgetOf(web_->url("large.nc")); }).what(), "ignores byte ranges");
        QCOMPARE_LT(web_->bytesReceived - before, 100'000'000);
    }

    void expiredCredentialsAreNotMissingData() {
        const SourcePtr source = openSource({{"s3://runs/plain.zarr"}});
        const auto budget = [&] { return csvOf(runOperation({"budget", source->spec}, source)); };
        bucket_->inject({.times = 1000,
                         .matching = "flux/3/",
                         .status = 400,
                         .body = "<Error><Code>ExpiredToken</Code><Token-0>hunter2</Token-0></Error>"});
        CHECK_CONTAINS(errorOf(budget).what(), "(ExpiredToken); check your credentials, or renew them");
        bucket_->inject({.times = 0});
        qputenv("AWS_SECRET_ACCESS_KEY", "outdated");
        const Error refusal = errorOf(budget);
        qputenv("AWS_SECRET_ACCESS_KEY", "hunter2hunter2");
        CHECK_CONTAINS(refusal.what(), "SignatureDoesNotMatch");
        QVERIFY(!contains(refusal.what(), "X-Amz") && refusal.recovery == Recovery::Retry);
        QCOMPARE(budget(), csvOf(run("budget", {{root_ + "/plain.zarr"}})));
    }

    void credentialsInAnAddressGoNowhereElse() {
        const std::string host = "127.0.0.1:" + std::to_string(web_->port());
        for (const std::string& address : {"http://ada:hunter2@" + host + "/private/plain.zarr",
                                           "http://" + host + "/signed/plain.zarr?token=hunter2",
                                           "http://" + host + "/signed/sea.nc?x=1&token=hunter2"}) {
            const fs::path outputs = fs::path(scratchPath()).parent_path();
            const Told told;
            web_->inject({.times = 1});
            const Invocation info = {"info", {{address}}, {{"json", "true"}}};
            saveResult(runOperation(info, openSource(info.source)), info, outputs / "info.json");
            run("extract", {{address}}, {{"output", outputs / "copy.nc"}});
            run("pack", {{address}}, {{"output", outputs / "copy.zarr"}});
            web_->inject({.times = 1000, .matching = "flux/|bytes=", .status = 403});
            const std::string said = told.text + errorOf([&] { budgetOf(address); }).what();
            CHECK_CONTAINS(said, "refuses access to http://" + host);
            QVERIFY(!contains(said, "hunter2"));
            for (const fs::path& folder : {outputs, userCacheFolder()}) {
                for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
                    QVERIFY2(!entry.is_regular_file() || !contains(readFile(entry.path()), "hunter2"),
                             entry.path().c_str());
            }
        }
        web_->inject({.times = 0});
        QCOMPARE(errorOf([&] { budgetOf(web_->url("private/sea.nc")); }).recovery, Recovery::Reconnect);
        CHECK_CONTAINS(errorOf([&] { budgetOf(web_->url("signed/sea.nc?token=REDACTED")); }).what(),
                       "without its credentials");
    }

    void aSecondRunFetchesNothingUntilTheSourceChanges() {
        const std::string folder = root_ + "/changing";
        for (const double offset : {0, 1}) {
            fs::remove_all(folder);
            fs::create_directory(folder);
            Sea{.offset = offset, .storage = {}}.write(folder + "/sea.nc");  // of the same length
            run("pack", {{folder + "/sea.nc"}}, {{"output", folder + "/sea.zarr"}});
            age(folder, 5 + offset);  // as when a backup is restored
            for (const std::string name : {"/changing/sea.nc", "/changing/sea.zarr"}) {
                QCOMPARE(budgetOf(web_->url("untagged" + name)), budgetOf(root_ + name));
                QCOMPARE(budgetOf(web_->url(name)), budgetOf(root_ + name));
                const int64_t before = web_->bytesReceived;
                QCOMPARE(budgetOf(web_->url(name)), budgetOf(root_ + name));
                QCOMPARE_LT(web_->bytesReceived - before, 5000);
            }
        }
    }

    // Within one second, nginx gives both the same ETag.
    void aFileThatIsStillBeingWrittenIsNotCached() {
        for (const double offset : {0, 1, 2}) {
            const std::string expected =
                budgetOf(Sea{.offset = offset, .storage = {}}.write(root_ + "/live.nc"));
            QCOMPARE(budgetOf(web_->url("live.nc")), expected);
        }
    }

    void aFileThatChangesWhileOpenIsRefused() {
        fs::copy(root_ + "/sea.nc", root_ + "/replaced.nc");
        const SourcePtr source = openSource({{web_->url("replaced.nc")}});
        last_write_time(fs::path(root_ + "/replaced.nc"),
                        fs::file_time_type::clock::now() + std::chrono::hours(1));
        const Error error = errorOf([&] { readAll(*source->fields[0]); });
        CHECK_CONTAINS(error.what(), "has changed since it was opened");
        QCOMPARE(error.recovery, Recovery::Reopen);
    }

    void aFullDiskOnlyLosesTheCache() {
        const Told told;
        rlimit usual{};
        getrlimit(RLIMIT_FSIZE, &usual);
        const rlimit full = {1000, usual.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &full);
        const std::string budget = budgetOf(web_->url("sea.nc"));
        setrlimit(RLIMIT_FSIZE, &usual);
        QCOMPARE(budget, expected_);
        CHECK_CONTAINS(told.text, "is full");
        QCOMPARE(budgetOf(web_->url("sea.nc")), expected_);
    }

    void aStalledHostHoldsUpNothingElseAndCanBeCancelled() {
        qputenv("FLUXSCOPE_PATIENCE", "100");
        const auto restore = qScopeGuard([] { qputenv("FLUXSCOPE_PATIENCE", "0.03"); });
        web_->inject({.kind = Fault::Stall, .matching = "bytes=[1-9]"});
        std::stop_source stop;
        auto stalled = std::async(std::launch::async, [&] {
            const Invocation budget = {"budget", {{web_->url("sea.nc")}}};
            runOperation(budget, openSource(budget.source, {stop.get_token()}), {stop.get_token()});
        });
        QTRY_COMPARE(web_->faultsLeft(), 0);
        const std::string local = budgetOf(root_ + "/sea.nc");
        stop.request_stop();
        QCOMPARE(local, expected_);
        QVERIFY_THROWS_EXCEPTION(Cancelled, stalled.get());
    }
};

QTEST_GUILESS_MAIN(FaultsTest)
#include "faults_test.moc"
