// The cached index of many files: it is used, and it never changes a result.
#include <QTest>
#include <filesystem>
#include <fstream>
#include <thread>

#include "data/source/index_cache.h"
#include "data/source/open_datasets.h"
#include "tests/data/probing.h"
#include "tests/support/netcdf_builder.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

constexpr int days = 10;

std::string writeDay(const fs::path& folder, int number, double day) {
    return NetcdfBuilder(folder / ("day" + std::to_string(number) + ".nc"),
                         number % 2 == 0 ? NetcdfBuilder::Netcdf4 : NetcdfBuilder::Classic)
        .time({day})
        .lat({0, 1})
        .lon({0, 1})
        .variable("v", {"time", "lat", "lon"}, [](At at) { return at["time"]; }, {{"units", "m"}})
        .write();
}

}  // namespace

class ManyFilesTest : public QObject {
    Q_OBJECT

    fs::path folder_;
    fs::path cache_;
    std::vector<std::string> files_;

    // Each value is its own day.
    bool readsRight(double lastDay = days - 1) const {
        const FieldPtr field = fieldOf(folder_);
        const std::vector<TimeStep>& steps = field->info().time->steps;
        return steps.size() == days && steps.back().instant - steps[0].instant == lastDay * secondsPerDay &&
               readAll(*field).back() == lastDay && field->info().units == "m";
    }

    fs::path cacheFile() const { return *fs::directory_iterator(cache_ / "fluxscope/index"); }

private slots:
    void init() {
        folder_ = fs::path(scratchPath()).parent_path();
        cache_ = scratchPath("cache");
        qputenv("XDG_CACHE_HOME", cache_.c_str());
        files_.clear();
        for (int day = 0; day < days; ++day) files_.push_back(writeDay(folder_, day, day));
    }

    void theSecondOpeningAnswersFromTheCache() {
        QVERIFY(readsRight());
        QVERIFY(readsRight());
        FolderIndex index = loadFolderIndex(folder_);
        QCOMPARE(index.size(), days);
        FileIndex marked = *index["day0.nc"];
        marked.header.attributes["mark"].text = "only in the cache";
        index["day0.nc"] = std::make_shared<FileIndex>(marked);
        saveFolderIndex(folder_, index);
        const auto datasets = openDatasets(files_, {});
        QVERIFY(datasets[0]->header().attributes.contains("mark"));
        fs::remove(files_[3]);
        QCOMPARE(samplesOf<double>(*datasets[3], "time")[0], 3);
        CHECK_CONTAINS(errorOf([&] { samplesOf<float>(*datasets[3], "v"); }).cause, "day3.nc");
    }

    void aChangedFileIsReadAgainEvenWithItsOldSizeAndTime() {
        const auto before = openDatasets(files_, {});
        const auto time = fs::last_write_time(files_[9]);
        QTest::qSleep(20);  // a tick of the file system's clock
        writeDay(folder_, 9, 30);
        fs::last_write_time(files_[9], time);
        QVERIFY(readsRight(30));
        CHECK_CONTAINS(errorOf([&] { samplesOf<float>(*before[9], "v"); }).cause, "day9.nc has changed");
    }

    void aDamagedCacheIsIgnoredAndReplaced() {
        QVERIFY(readsRight());
        const size_t size = fs::file_size(cacheFile());
        for (size_t at = 0; at < size; at += size / 7) {
            std::fstream(cacheFile(), std::ios::in | std::ios::out).seekp(at) << "damage";
            QVERIFY(loadFolderIndex(folder_).empty());
            QVERIFY(readsRight());
            fs::resize_file(cacheFile(), at);
            QVERIFY(readsRight());
        }
        QCOMPARE(loadFolderIndex(folder_).size(), days);
    }

    void aCacheThatCannotBeWrittenIsDoneWithout() {
        std::ofstream(cache_) << "a file, where the folder should be";
        QVERIFY(readsRight());
    }

    void aReaderNeverSeesHalfOfAnIndex() {
        QVERIFY(readsRight());
        const FolderIndex index = loadFolderIndex(folder_);
        const auto keepSaving = [&](const std::stop_token& stop) {
            while (!stop.stop_requested()) saveFolderIndex(folder_, index);
        };
        const std::jthread first(keepSaving);
        const std::jthread second(keepSaving);
        for (int k = 0; k < 200; ++k) {
            const size_t count = loadFolderIndex(folder_).size();
            QVERIFY(count == days || count == 0);
        }
    }

    void theLeastLatelyUsedIndexGoesFirst() {
        QVERIFY(readsRight());
        const fs::path old = cacheFile();
        const FolderIndex index = loadFolderIndex(folder_);
        fs::last_write_time(old, fs::last_write_time(old) - std::chrono::hours(1));
        saveFolderIndex("/other", index);
        trimIndexCache(fs::file_size(old) + 100);
        QVERIFY(!fs::exists(old));
        QCOMPARE(loadFolderIndex("/other").size(), days);
    }

    void aBadFileAmongManyIsNamed() {
        fs::resize_file(files_[4], 1000);
        CHECK_CONTAINS(errorOf([&] { readsRight(); }).cause, "day4.nc is truncated");
    }
};

QTEST_APPLESS_MAIN(ManyFilesTest)
#include "many_files_test.moc"
