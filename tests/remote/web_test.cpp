// Sources at https, s3, gs, WebHDFS and OPeNDAP addresses give what the same files give locally.
#include <QTest>

#include "data/core/text.h"
#include "tests/remote/fixtures.h"
#include "tests/remote/rig/stand_ins.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

class WebTest : public QObject {
    Q_OBJECT

    std::string root_ = fs::path(scratchPath()).parent_path();
    std::optional<Nginx> nginx_;
    std::optional<Minio> minio_;
    std::optional<Proxy> proxy_;
    Listener hdfs_ = webHdfsServer(root_);

    std::string local(const std::string& name) const { return root_ + "/" + name; }

    // With no consolidated metadata, so that its folders must be listed.
    void copyAsPlainZarr(const std::string& from, const std::string& to) const {
        fs::copy(local(from), local(to), fs::copy_options::recursive);
        fs::remove(local(to) + "/.zmetadata");
        fs::remove_all(local(to) + "/fluxscope");
    }

private slots:
    void initTestCase() {
        isolate(0.1);
        Sea().write(local("tiles.nc"));
        Sea().write(local("a b & 'c' $(d) é#.nc"));
        Sea{.storage = {.chunks = {4, 30, 150}, .filter = Storage::Zstd}}.write(local("deep chunks.nc"));
        Sea{.storage = {.chunks = {1, 45, 50}, .filter = Storage::Bzip2, .checksum = true}}.write(
            local("library.nc"));
        Sea{.storage = {.bigEndian = true}}.write(local("big-endian.nc"));
        Sea{.format = NetcdfBuilder::Offset64, .storage = {}}.write(local("classic.nc"));
        fs::create_directory(local("days"));
        for (int day = 0; const char* name : {"day0.nc", "day2_00:00 R&D.nc", "day4.nc.0002", "day6[1].nc"})
            Sea{.steps = 2, .firstDay = std::exchange(day, day + 2)}.write(local("days/") + name);
        writeFile(local("days/README.txt"), "Not data.");
        run("pack", {{local("tiles.nc")}}, {{"output", local("packed.zarr")}});
        run("extract", {{local("tiles.nc")}}, {{"output", local("map.tif")}, {"time", "0"}});
        writeFile(
            local("map.tif.aux.xml"),
            R"(<PAMDataset><PAMRasterBand band="1"><Offset>5</Offset><Scale>2</Scale></PAMRasterBand></PAMDataset>)");
        copyAsPlainZarr("packed.zarr", "plain");
        Sea{.nx = 30, .ny = 200, .steps = 3000, .storage = {.chunks = {1, 4, 30}, .filter = Storage::Deflate}}
            .write(local("long.nc"));
        age(root_);
        nginx_.emplace(root_);
        proxy_.emplace(nginx_->port());
        minio_.emplace().upload(root_, "runs");
        // MinIO takes Google's requests, but not their signatures.
        minio_->upload(root_, "open", true);
        qputenv("GS_NO_SIGN_REQUEST", "YES");
        pointBucketsAt(minio_->port());
        qputenv("CURL_CA_BUNDLE", nginx_->certificate().c_str());
        qputenv("WEBHDFS_USERNAME", "ada");
    }

    void everyResultEqualsTheLocalOne_data() {
        QTest::addColumn<std::string>("base");
        QTest::newRow("http") << proxy_->url("");
        QTest::newRow("https") << nginx_->secureUrl("");
        QTest::newRow("s3") << std::string("s3://runs/");
        QTest::newRow("gs") << std::string("gs://open/");
        QTest::newRow("webhdfs") << "webhdfs://127.0.0.1:" + std::to_string(hdfs_.port()) + "/";
    }
    void everyResultEqualsTheLocalOne() {
        QFETCH(std::string, base);
        for (const std::string name :
             {"tiles.nc", "deep chunks.nc", "library.nc", "big-endian.nc", "classic.nc", "packed.zarr",
              "plain", "days", "days/", "days/day[02]*", "d*s/day{0,2}*", "days/day6[1].nc", "map.tif"}) {
            const SourcePtr remote = openSource({{base + name}});
            QCOMPARE(name + differenceBetween(*openSource({{local(name)}}), *remote), name);
            QCOMPARE(budgetOf(base + name), budgetOf(local(name)));
            QCOMPARE(csvOf(run("probe", {{base + name}}, {{"at", "140,30"}})),
                     csvOf(run("probe", {{local(name)}}, {{"at", "140,30"}})));
        }
        QCOMPARE(budgetOf(base + "a*"), budgetOf(local("tiles.nc")));
        CHECK_CONTAINS(errorOf([&] { openSource({{base + "absent.nc"}}); }).what(),
                       "there is no file " + base + "absent.nc");
        CHECK_CONTAINS(errorOf([&] { openSource({{base + "absent.zarr"}}); }).what(), "is not a Zarr store");
        CHECK_CONTAINS(errorOf([&] { openSource({{base + "days/*.tif"}}); }).what(),
                       "there are no data files");
    }

    void publicFilesOpenAsTheyDoLocally() {
        if (realData("").empty()) QSKIP("there is no real data");
        const Nginx server(realData(""));
        for (const std::string& name : realFiles()) {
            std::string difference;
            const Error error = errorOf([&] {
                difference = differenceBetween(
                    *openSource({{realData(name)}}),
                    *openSource({{"http://127.0.0.1:" + std::to_string(server.port()) + "/" + name}}));
            });
            if (contains(error.cause, "is HDF4") || contains(error.cause, "is a zip archive")) continue;
            QCOMPARE(name + difference + ": " + error.what(), name + ": nothing was thrown");
        }
    }

    void opendapEqualsTheLocalFile() {
        const Listener server = opendapServer(root_);
        Proxy link(server.port());
        for (const std::string folder : {"thredds/dodsC/", "elsewhere/"}) {
            const std::string url = link.url(folder + "tiles.nc");
            QCOMPARE(differenceBetween(*openSource({{local("tiles.nc")}}), *openSource({{url}})), "");
            for (const Fault::Kind kind : {Fault::Status, Fault::Drop, Fault::Short}) {
                link.inject({.kind = kind, .times = 2, .matching = "dods\\?flux"});
                QCOMPARE(budgetOf(url), budgetOf(local("tiles.nc")));
                QCOMPARE(link.faultsLeft(), 0);
            }
        }
        for (const auto& [fault, words] :
             {std::pair(Fault{.matching = "dods\\?flux"}, "answered 503"),
              std::pair(Fault{.matching = "dods\\?flux", .status = 200, .body = "Error {};"},
                        "failed to serve"),
              std::pair(Fault{.matching = "dods\\?flux", .status = 404}, "failed to serve"),
              std::pair(Fault{.matching = "\\.das", .status = 404}, "without attributes")}) {
            Fault lasting = fault;
            lasting.times = 1000;
            link.inject(lasting);
            CHECK_CONTAINS(errorOf([&] { budgetOf(link.url("dodsC/tiles.nc")); }).what(), words);
        }
        link.inject({.times = 0});
        CHECK_CONTAINS(errorOf([&] { budgetOf(link.url("dodsC/tiles.nc?flux[0:1][0:5][0:5]")); }).what(),
                       "has a constraint");
        const std::string trap = scratchPath("made");
        openSource({{link.url("dodsC/$(touch " + trap + ");`touch " + trap + "`/tiles.nc")}});
        QVERIFY(!fs::exists(trap));
    }

    void googleLoginsAreUsed() {
        const Listener tokens([](int client) {
            receiveSome(client);
            sendAll(client, "HTTP/1.0 200 OK\r\n\r\n{\"access_token\": \"hunter2\", \"expires_in\": 3600}");
        });
        const auto restore = qScopeGuard([this] {
            qputenv("GS_NO_SIGN_REQUEST", "YES");
            pointBucketsAt(minio_->port());
        });
        qunsetenv("GS_NO_SIGN_REQUEST");
        pointBucketsAt(proxy_->port());
        QCOMPARE(budgetOf("gs://days/day0.nc"), budgetOf(local("days/day0.nc")));
        CHECK_CONTAINS(proxy_->takeRequests().back(), "GoogleAccessId=tester&Signature=");

        // This kind cannot sign an address.
        qunsetenv("GS_SECRET_ACCESS_KEY");
        qputenv("GS_OAUTH2_REFRESH_TOKEN", "refresh");
        qputenv("GOA2_AUTH_URL_TOKEN", "http://127.0.0.1:" + QByteArray::number(tokens.port()));

        proxy_->inject({.times = 2, .matching = "flux/3/"});
        QCOMPARE(budgetOf("gs://days/../packed.zarr"), budgetOf(local("packed.zarr")));
        QCOMPARE(proxy_->faultsLeft(), 0);
        CHECK_CONTAINS(proxy_->takeRequests().back(), "Authorization: Bearer hunter2");
    }

    // It has 150,000 chunks, whose index alone is 7 MB.
    void aFirstLookAtALongRunTakesFewRequests() {
        forgetDownloads();
        proxy_->takeRequests();
        const int64_t before = proxy_->bytesReceived;
        const SourcePtr glimpse = openSource({{proxy_->url("long.nc")}}, {}, Purpose::FirstLook);
        const Box box = mapBox(glimpse->fields[0]->info(), 1234);
        std::vector<float> values(box.size());
        glimpse->fields[0]->read(box, values);
        QVERIFY(glimpse->isProvisional);
        QCOMPARE_LT(proxy_->takeRequests().size(), 25U);  // of which the 50 chunks of the map take one or two
        QCOMPARE_LT(proxy_->bytesReceived - before, 1'500'000);

        // Its stamps are the ends of their days, so only the bounds give these dates.
        const Invocation probe = {"probe", glimpse->spec, {{"at", "140,30"}, {"time", "0"}}};
        QCOMPARE(cell<std::string>(runOperation(probe, glimpse), "time"), "2000-01-01T12:00:00");
    }

    void chunksThatWereNeverWrittenAreMissing() {
        NetcdfBuilder(local("empty.nc"))
            .time({0, 1})
            .lat({0, 1})
            .lon({0, 1})
            .variable("v", {"time", "lat", "lon"}, nullptr)
            .write();
        fs::copy(local("plain"), local("sparse"), fs::copy_options::recursive);
        fs::remove_all(local("sparse/flux/5"));
        for (const std::string name : {"empty.nc", "sparse"}) {
            const SourcePtr remote = openSource({{proxy_->url(name)}});
            QVERIFY(std::isnan(readAll(*remote->fields[0]).back()));
            QCOMPARE(differenceBetween(*openSource({{local(name)}}), *remote), "");
        }
    }

    void aServerMayDenyWhatIsOnlyProbedFor() {
        proxy_->inject({.times = 1000, .matching = "/\\.z|\\.(msk|tfw)", .status = 403});
        for (const std::string name : {"days", "days/", "map.tif"})
            QCOMPARE(budgetOf(proxy_->url(name)), budgetOf(local(name)));
        CHECK_CONTAINS(errorOf([&] { budgetOf(proxy_->url("packed.zarr")); }).what(), "refuses access");
        proxy_->inject({.times = 1000, .matching = "aux.xml"});
        CHECK_CONTAINS(errorOf([&] { budgetOf(proxy_->url("map.tif")); }).what(), "answered 503");
        proxy_->inject({.times = 0});
    }

    void spoiltMetadataAreFetchedAgainOrRefused() {
        const Fault nonsense = {
            .matching = "lat_b.*zarray", .status = 200, .headers = "ETag: \"1\"\r\n", .body = "{nonsense"};
        proxy_->inject(nonsense);
        QCOMPARE(differenceBetween(*openSource({{local("plain")}}), *openSource({{proxy_->url("plain")}})),
                 "");
        QCOMPARE(proxy_->faultsLeft(), 0);
        writeFile(local("login.html"), "<html>Please log in.</html>");
        proxy_->inject({.times = 1000,
                        .matching = "lat_b.*zarray",
                        .status = 302,
                        .headers = "Location: /login.html\r\n"});
        QCOMPARE(errorOf([&] { openSource({{proxy_->url("plain")}}); }).recovery, Recovery::Reconnect);
        proxy_->inject({.times = 0});
    }

    void anUntrustedCertificateIsRefused() {
        const Nginx stranger(root_);
        CHECK_CONTAINS(errorOf([&] { openSource({{stranger.secureUrl("tiles.nc")}}); }).what(),
                       "not trusted");
    }

    void otherAddressesAreRefused() {
        for (const char* address : {"ftp://127.0.0.1/a.nc", "file:///etc/passwd", "https:///a.nc"})
            CHECK_CONTAINS(errorOf([&] { openSource({{address}}); }).what(),
                           "is not an address that can be opened");
        CHECK_CONTAINS(errorOf([&] { openSource({{"s3://nowhere/a.nc"}}); }).what(),
                       "there is no bucket nowhere");
        CHECK_CONTAINS(
            errorOf([&] { run("pack", {{local("tiles.nc")}}, {{"output", "s3://runs/a.zarr"}}); }).what(),
            "name a local file");
    }
};

QTEST_GUILESS_MAIN(WebTest)
#include "web_test.moc"
