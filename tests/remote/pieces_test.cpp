// What remote sources are made of, with no server: addresses, frames, profiles, strides and the disk cache.
#include <sys/wait.h>
#include <unistd.h>

#include <QTest>
#include <csignal>

#include "data/core/text.h"
#include "data/core/user_folders.h"
#include "data/remote/address.h"
#include "data/remote/disk_cache.h"
#include "data/ssh/profile.h"
#include "data/ssh/wire.h"
#include "tests/remote/fixtures.h"
#include "tests/support/property.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

Bytes contentOf(int number) { return Bytes(20'000 + number % 7 * 9000, std::byte(number)); }

uint64_t bytesInCache() {
    uint64_t bytes = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(userCacheFolder() / "data"))
        bytes += entry.is_regular_file() ? entry.file_size() : 0;
    return bytes;
}

std::optional<Message> readFrom(std::string_view frame) {
    return readFrame([&](std::span<std::byte> bytes) {
        if (bytes.size() > frame.size()) return false;
        frame.remove_prefix(frame.copy(reinterpret_cast<char*>(bytes.data()), bytes.size()));
        return true;
    });
}

}  // namespace

class PiecesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { isolate(1); }

    // First, while this process has one thread to fork.
    void theDiskCacheSurvivesRivalsAndKills() {
        qputenv("FLUXSCOPE_DISK_CACHE_MB", "2");
        const auto isRight = [](int number) {
            const auto found = findOnDisk(std::to_string(number));
            return !found || (found->label == "label" && found->bytes == contentOf(number));
        };
        for (int round = 0; round < 10; ++round) {
            std::array<pid_t, 2> rivals{};
            for (pid_t& rival : rivals) {
                rival = fork();
                if (rival != 0) continue;
                for (int number = getpid() % 200; isRight(number); number = (number + 7) % 200)
                    keepOnDisk(std::to_string(number), "label", contentOf(number));
                _exit(1);
            }
            QTest::qSleep(20 + round);
            for (const pid_t rival : rivals) {
                int status = 0;
                kill(rival, SIGKILL);
                QVERIFY(waitpid(rival, &status, 0) == rival && WIFSIGNALED(status));
            }
            QCOMPARE_LE(bytesInCache(), 2'000'000U);
        }
        QCOMPARE_GT(bytesInCache(), 1'000'000U);
        for (int number = 0; number < 200; ++number) QVERIFY(isRight(number));
    }

    void theDiskCacheKeepsWhatIsUsedAndDropsWhatIsDamaged() {
        forgetDownloads();
        for (int number = 0; number < 100; ++number) {
            keepOnDisk(std::to_string(number), "", contentOf(number));
            QTest::qSleep(1);
            QVERIFY(findOnDisk("0"));
        }
        QVERIFY(!findOnDisk("1") && findOnDisk("99"));
        QCOMPARE(fs::status(userCacheFolder() / "data").permissions(), fs::perms::owner_all);
        for (const fs::directory_entry& entry :
             fs::recursive_directory_iterator(userCacheFolder() / "data")) {
            if (entry.is_regular_file())
                writeFile(entry.path(), readFile(entry.path()).replace(entry.file_size() - 1, 1, "!"));
        }
        QVERIFY(!findOnDisk("0") && !findOnDisk("99"));
    }

    void anAddressLosesItsSecretsOnly() {
        QCOMPARE(withoutSecrets("https://ada:p@ss@host:8443/a b.nc?sig=1&versionId=7&key#x"),
                 "https://host:8443/a b.nc?sig=REDACTED&versionId=7&REDACTED");
        for (const char* mistake :
             {"s3://id:hun/ter2@bucket/a.nc", "s3://bucket/a.nc?X-Amz-Signature=hunter2",
              " https://ada:hunter2@host/a.nc", "https:/ada:hunter2@host/a.nc"})
            QVERIFY2(!contains(errorOf([&] { openSource({{mistake}}); }).what(), "ter2"), mistake);
        QCOMPARE(withoutSecrets("https://ada:hun/t?e#r2@host/a@2x.nc"), "https://host/a@2x.nc");
        CHECK_CONTAINS(errorOf([] { openSource({{"ada@cluster:/run/a.nc"}}); }).remedy,
                       "ssh://ada@cluster/PATH");
        QCOMPARE(withoutSecrets("https://token@host/a.nc"), "https://host/a.nc");
        for (const char* plain : {"ssh://ada@host:22/run/day?=#.nc", "s3://bucket/year=2000/a?.nc",
                                  "/data/https://x?a=b", "a@b:c"})
            QCOMPARE(withoutSecrets(plain), plain);
        QVERIFY(holds([] {
            const auto name = *rc::gen::nonEmpty(
                rc::gen::container<std::string>(rc::gen::distinctFrom(rc::gen::arbitrary<char>(), '/')));
            const Address child((Address("https://ada:secret@host/folder?key=secret") / name).text());
            RC_ASSERT(child.name() == name && child.query == "key=secret" &&
                      child.parent().shown() == "https://host/folder/?key=REDACTED");
        }));
    }

    void aFrameArrivesWholeOrNotAtAll() {
        QVERIFY(holds([] {
            const Message message = {{"text", *rc::gen::arbitrary<std::string>()},
                                     {"numbers", *rc::gen::arbitrary<std::vector<int64_t>>()}};
            std::string frame = frameOf(message);
            RC_ASSERT(readFrom(frame) == message);
            const int at = any(0, frame.size() - 1);
            RC_ASSERT(!readFrom(frame.substr(0, at)));
            frame[at] ^= any(1, 255);
            RC_ASSERT(contains(errorOf([&] { readFrom(frame); }).cause, "garbled"));
        }));
    }

    void profilesAreKeptAndChecked() {
        const Profile profile = {"levante", "~/bin/fluxscope", "module load a\nmodule load b", 2, 500, 7.5};
        saveProfile(profile);
        saveProfile({.host = "other"});
        QVERIFY(profileOf("levante") == profile && profileOf("new") == Profile{"new"});
        for (const char* text :
             {"{", R"({"profiles": [{"host": "a", "thread": 2}]})", R"({"profiles": [{"threads": 0}]})",
              R"({"fluxscopeProfiles": 2, "profiles": []})"}) {
            writeFile(profilesFile(), text);
            CHECK_CONTAINS(errorOf([&] { saveProfile(profile); }).what(), "profiles.json is not valid");
            QCOMPARE(readFile(profilesFile()), text);
        }
    }

    void aStrideGivesTheMiddleCellsOfAnyChunking() {
        QVERIFY(holds([] {
            const int nx = any(2, 70);
            const int ny = any(2, 50);
            const Storage storage = {
                .chunks = {1, static_cast<size_t>(any(1, ny)), static_cast<size_t>(any(1, nx))}};
            const auto place = [](At at) {
                return 1e4 * at.index("time") + 100 * at.index("lat") + at.index("lon");
            };
            const FieldPtr field = openSource({{NetcdfBuilder(scratchPath())
                                                    .time({0, 1})
                                                    .lat(evenly(0, 1, ny))
                                                    .lon(evenly(0, 1, nx))
                                                    .variable("v", {"time", "lat", "lon"}, place, {}, storage)
                                                    .write()}})
                                       ->fields[0];
            const int stride = 1 << any(1, 6);
            const auto within = [](int count) {
                const int first = any(0, count - 1);
                return IndexRange{first, any(1, count - first)};
            };
            const Box box = {
                {0, 2}, {}, within((ny + stride - 1) / stride), within((nx + stride - 1) / stride), stride};
            std::vector<float> values(box.size());
            field->read(box, values);
            for (size_t n = 0; n < values.size(); ++n) {
                const int step = n / box.i.count / box.j.count;
                const int j =
                    std::min<int>((box.j.first + n / box.i.count % box.j.count + 0.5) * stride, ny - 1);
                const int i = std::min<int>((box.i.first + n % box.i.count + 0.5) * stride, nx - 1);
                RC_ASSERT(values[n] == 10'000 * step + 100 * j + i);
            }
        }));
    }

    // Near the equator, the mean of a plane over a block is its value at the block's centre.
    void aStrideOfAPackedStoreGivesItsMeans() {
        const std::string store = scratchPath("plane.zarr");
        const auto plane = [](At at) { return at.index("lon") + 1000.0 * at.index("lat"); };
        run("pack",
            {{NetcdfBuilder(scratchPath())
                  .lat(evenly(0, 1e-3, 64))
                  .lon(evenly(0, 1e-3, 256))
                  .variable("v", {"lat", "lon"}, plane)
                  .write()}},
            {{"output", store}});
        const FieldPtr field = openSource({{store}})->fields[0];
        // It keeps strides of 2 and 4; one of 8 takes the middle one of those of 4.
        for (const auto& [stride, centre] : {std::pair(2, 2.5), std::pair(4, 5.5), std::pair(8, 13.5)}) {
            float value = 0;
            field->read({{}, {}, {1, 1}, {1, 1}, stride}, {&value, 1});
            CHECK_NEAR(value, 1001 * centre, 0.01);
        }
    }
};

QTEST_GUILESS_MAIN(PiecesTest)
#include "pieces_test.moc"
