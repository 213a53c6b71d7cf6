// Scenes into archives, here and in a bucket, and what is read back from them.
#include <QTest>
#include <set>

#include "data/field/sampler.h"
#include "data/grid/shape.h"
#include "tests/archive/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

std::string textsOf(const Result& result, const std::string& name) {
    std::vector<std::string> cells(result.table.rows.size());
    for (size_t row = 0; row < cells.size(); ++row) cells[row] = cell<std::string>(result, name, row);
    return join(cells, " ");
}

// The query of the manual, up to its end.
std::string ndviQuery() {
    const std::string manual = readFile(QFINDTESTDATA("../../docs/archive.md").toStdString());
    const size_t first = manual.find("SELECT date, lon, lat, (nir");
    return manual.substr(first, manual.find('"', first) - first);
}

// Red is 0.05 and near infrared 0.45, under a cloud in the west.
std::string writeSafe() {
    const std::string safe =
        scratchPath("scenes") + "/S2B_MSIL2A_20230823T095559_N0509_R122_T32TNR_20230823T124759.SAFE";
    std::string files;
    const auto add = [&](const std::string& band, int metres,
                         const std::function<double(int, int)>& valueAt) {
        const std::string name =
            std::format("GRANULE/L2A_T32TNR/IMG_DATA/R{0}m/T32TNR_20230823T095559_{1}_{0}m", metres, band);
        Tile{.pixel = 1.0 * metres, .side = 1200 / metres, .type = band == "SCL" ? GDT_Byte : GDT_UInt16}
            .write(safe + "/" + name + ".jp2", valueAt);
        files += "<IMAGE_FILE>" + name + "</IMAGE_FILE>";
    };
    add("B04", 20, everywhereThe(9));
    add("B04", 10, [](int i, int j) { return j < 10 ? 0 : i + j == 99 ? 65535 : 1500; });
    add("B08", 10, everywhereThe(5600));
    add("SCL", 20, [](int i, int) { return i < 30 ? 9 : 4; });
    writeFile(safe + "/MTD_MSIL2A.xml",
              R"(<n1:Level-2A_User_Product xmlns:n1="urn:x"><n1:General_Info><Product_Info>
        <PRODUCT_START_TIME>2023-08-23T09:55:59.024Z</PRODUCT_START_TIME><Granule>)" +
                  files + R"(</Granule></Product_Info><Product_Image_Characteristics>
        <BOA_QUANTIFICATION_VALUE unit="none">10000</BOA_QUANTIFICATION_VALUE>
        <BOA_ADD_OFFSET band_id="3">-1000</BOA_ADD_OFFSET><BOA_ADD_OFFSET band_id="7">-1100</BOA_ADD_OFFSET>
        </Product_Image_Characteristics></n1:General_Info></n1:Level-2A_User_Product>)");
    return safe;
}

}  // namespace

class ArchiveTest : public QObject {
    Q_OBJECT

    std::string folder_;
    std::string archive_;

private slots:
    void initTestCase() { isolate(0.1); }
    void init() { folder_ = scratchPath("scenes") + "/", archive_ = scratchPath("my [archive]"); }

    void scenesOfADayAreMosaickedAcrossTheDateline() {
        degreesFrom(178.5, 12).write(folder_ + "a/sst_20200101.tif",
                                     [](int i, int j) { return 100 * j + i + 1; });
        degreesFrom(-180, 11, 0.2, 10).write(folder_ + "b/sst_20200101.tif", [](int i, int) {
            return i == 0 ? 0 : -5;
        });
        degreesFrom(178.5, 12).write(folder_ + "a/sst_2020-01-03.tif", everywhereThe(3));
        const Result result = ingested({folder_ + "a", folder_ + "b"}, archive_);
        QCOMPARE(textsOf(result, "date"), "20200103 20200101 20200101");
        QVERIFY(cell<std::string>(result, "file").starts_with("layer=sst/date=20200103/sst_2020-01-03-"));
        const SourceSpec layer = {{archive_ + "/layer=sst"}};
        const FieldPtr field = openSource(layer)->field("");
        QCOMPARE(std::pair(field->info().grid->nx(), field->info().grid->ny()), std::pair(35, 30));
        QCOMPARE(valueOf(*field, {178.75, 11.85}), 103);
        QCOMPARE(valueOf(*field, {-179.95, 10.95}), 1016);
        QCOMPARE(valueOf(*field, {-178.5, 9.5}), -5);
        QVERIFY(std::isnan(valueOf(*field, {178.75, 9.5})));
        const Result mean = run("mean", {{archive_}}, {{"region", "179,10,-179,12"}, {"time", "2020-01-03"}});
        QCOMPARE(cell(mean, "mean"), 3);
        CHECK_NEAR(cell(mean, "area_km2"), areaM2({179, 10, -179.5, 12}) / 1e6, 1e-3);
        QCOMPARE(valuesIn(*field, {{1, 1}, {}, {4, 1}, {1, 1}, 4})[0], 3);
    }

    void aSecondRunSkipsWhatIsDoneAndABadSceneStopsNoOther() {
        const std::string first = degreesFrom(0, 2).write(folder_ + "x_20200101.tif", everywhereThe(1));
        writeFile(folder_ + "x_20200102.tif", readFile(first).substr(0, 600));
        degreesFrom(0, 2).write(folder_ + "x_20200103.tif", everywhereThe(3));
        degreesFrom(0, 2).write(folder_ + "x_undated.tif", everywhereThe(4));
        const std::string fault = errorOf([&] { ingested({folder_}, archive_); }).what();
        CHECK_CONTAINS(fault, "2 of 4 scenes could not be ingested");
        CHECK_CONTAINS(fault, "x_20200102.tif is truncated");
        CHECK_CONTAINS(fault, "x_undated.tif: neither it nor its name has a date");
        QCOMPARE(openSource({{archive_}})->field("x")->info().stepCount(), 2);

        fs::remove(folder_ + "x_undated.tif");
        degreesFrom(0, 2).write(folder_ + "x_20200102.tif", everywhereThe(2));
        degreesFrom(0, 2).write(folder_ + "x_20200103.tif", everywhereThe(30));
        const Result again = ingested({folder_}, archive_);
        QCOMPARE(textsOf(again, "outcome"), "skipped written replaced");
        QCOMPARE(
            csvOf(run("probe", {{archive_}}, {{"at", "1,1"}})),
            "time,value,units\n2020-01-01T12:00:00,1,\n2020-01-02T12:00:00,2,\n2020-01-03T12:00:00,30,\n");
        fs::resize_file(archive_ + "/" + cell<std::string>(again, "file", 1), 100);
        QCOMPARE(textsOf(ingested({folder_}, archive_), "outcome"), "skipped replaced skipped");
        CHECK_CONTAINS(errorOf([&] { answerTo("FROM pixels", archive_); }).what(), "--pixels");
        QCOMPARE(textsOf(ingested({folder_}, archive_, {{"pixels", "true"}}), "outcome"),
                 "replaced replaced replaced");
        QCOMPARE(csvOf(answerTo("SELECT count(*) AS n, sum(value) AS total FROM pixels", archive_)),
                 "n,total\n1200,13200\n");
        CHECK_CONTAINS(errorOf([&] { ingested({first}, folder_); }).what(), "holds other files");
        CHECK_CONTAINS(errorOf([&] { answerTo("FROM read_blob('" + first + "')", archive_); }).what(),
                       "disabled");
    }

    void scenesFarApartAreOneLayer() {
        Tile().write(folder_ + "a/red_20200101.tif", everywhereThe(1));
        Tile{.epsg = 32755}.write(folder_ + "b/red_20200101.tif", everywhereThe(2));
        ingested({folder_ + "a", folder_ + "b"}, archive_);
        QCOMPARE(cell(run("mean", {{archive_}}, {{"region", "8.99,46,9.02,46.1"}}), "mean"), 1);
        QCOMPARE(cell(run("probe", {{archive_}}, {{"at", "147.003,-44.256"}}), "value"), 2);
        CHECK_CONTAINS(faultOf("mean", {{archive_}}), "give a smaller --region");
        // The northern scene's cells have numbers that 32 bits do not hold.
        const Sampler sampler(openSource({{archive_}})->field("red"), std::array{LonLat{9.003, 46.05}});
        QCOMPARE(sampler.read(0, 0)[0], 1);
    }

    void aFluxKeepsItsTimesAndItsTotalAmongOtherScenes() {
        const auto scene = [&](double step, double west, const std::vector<double>& hours,
                               const std::string& units = "mol m-2 yr-1") {
            return cellsOver({west, 0, west + 2, 2}, step, std::format("f{}.nc", hours[1] + west))
                .time({hours[0]}, "hours since 2001-01-01")
                .bounds("time", hours)
                .variable("flux", mapAxes, [](At at) { return std::exp(3 * at["lat"]); },
                          {{"units", units}, {"positive", "up"}})
                .write();
        };
        // Half a day, a day on other pixels, a month, and two passes over nearly one place.
        const std::vector scenes = {scene(0.1, 0, {0, 12}), scene(0.25, 0.03, {360, 384}),
                                    scene(0.1, 0, {1416, 2160}), scene(0.1, 0, {800, 800.5}),
                                    scene(0.1, 0.1, {810, 810.5})};
        ingested(scenes, archive_);
        const Result steps = run("budget", {{archive_}}, {{"by", "step"}, {"gaps", "observed"}});
        QCOMPARE(steps.table.rows.size(), scenes.size());
        std::multiset<double> expected, found;
        for (size_t n = 0; n < scenes.size(); ++n)
            expected.insert(cell(run("budget", {{scenes[n]}}), "net_TgC")),
                found.insert(cell(steps, "net_TgC", n));
        for (auto each = found.begin(); const double total : expected) CHECK_NEAR(*each++ / total, 1, 1e-6);
        CHECK_CONTAINS(errorOf([&] { ingested({scene(0.1, 0, {900, 901}, "K")}, archive_); }).what(),
                       "in 'mol m-2 yr-1' and in 'K'");
        // That day's month has the same middle. It is a step of its own, which no total may count as well.
        ingested({scene(0.1, 0, {0, 744})}, archive_);
        QCOMPARE(openSource({{archive_}})->field("flux")->info().stepCount(), 6);
        CHECK_CONTAINS(errorOf([&] { run("budget", {{archive_}}); }).what(), "overlap");
    }

    void noSceneSilentlyTakesThePlaceOfAnother() {
        const std::string one = Tile().write(folder_ + "a/x_20200101.tif", everywhereThe(1)),
                          other = Tile().write(folder_ + "b/x_20200101.tif", everywhereThe(2));
        CHECK_CONTAINS(errorOf([&] { ingested({one, other}, folder_ + "both"); }).what(),
                       "of the same name, place and time");
        CHECK_CONTAINS(errorOf([&] { ingested({folder_ + "absent.tif", one}, archive_); }).what(),
                       "1 of 2 scenes");
        CHECK_CONTAINS(errorOf([&] { ingested({other}, archive_); }).what(), "has " + one);
        QCOMPARE(cell(run("mean", {{archive_}}), "mean"), 1);
    }

    void aSceneThatFailsHalfwayLeavesItsLayersWhole() {
        const std::string file = monthly(cellsOver({0, 0, 4, 4}, 1), 1)
                                     .variable("a", mapAxes, all(1))
                                     .variable("floor", {"lat", "lon"}, all(2))
                                     .variable("quality", mapAxes, all(0.5))
                                     .write();
        ingested({file}, archive_, {{"var", "a"}});
        CHECK_CONTAINS(errorOf([&] { ingested({file}, archive_, {{"step", "0.5"}}); }).what(),
                       "quality is taken for classes");
        QCOMPARE(readAll(*openSource({{archive_}})->field("a")), std::vector<float>(64, 1));
    }

    void theHoursOfADayStaySteps() {
        const std::string file =
            cellsOver({0, -90, 360, 90}, 10)
                .time({0, 6, 12, 24}, "hours since 2001-05-01")
                .variable("wind speed", mapAxes, [](At at) { return at["time"] + at["lon"]; },
                          {{"units", "m s-1"}})
                .write();
        ingested({file}, archive_);
        QCOMPARE(csvOf(run("probe", {{archive_ + "/layer=wind_speed/"}}, {{"at", "-5,85"}})),
                 csvOf(run("probe", {{file}}, {{"at", "-5,85"}})));
    }

    void classesAreNotMixedAndTheFileIsCloudOptimised() {
        const std::string scene =
            Tile{.side = 700}.write(folder_ + "landcover_20190723.tif",
                                    [](int i, int j) { return (i / 3 + j / 2) % 2 == 0 ? 10 : 90; });
        const std::string file =
            archive_ + "/" + cell<std::string>(ingested({scene}, archive_, {{"method", "bilinear"}}), "file");
        const GdalScope gdal;
        const GDALDatasetUniquePtr cog(GDALDataset::Open(file.c_str()));
        QCOMPARE(cog->GetMetadataItem("LAYOUT", "IMAGE_STRUCTURE"), "COG");
        QCOMPARE(cog->GetSpatialRef()->GetAuthorityCode(nullptr), "4326");
        QCOMPARE(cog->GetRasterBand(1)->GetOverviewCount(), 1);
        const FieldPtr layer = openSource({{archive_}})->field("");
        for (const int stride : {1, 2}) {
            std::set<float> classes;
            for (const float value : valuesIn(*layer, mapBox(layer->info(), 0, 0, stride)))
                classes.insert(std::isnan(value) ? 0 : value);
            QVERIFY(classes == (std::set<float>{0, 10, 90}));
        }
    }

    void geohashesAreTheUsualOnes() {
        // The example of the geohash's encyclopedia entry.
        degreesFrom(10.40744 - 0.005, 57.64911 + 0.005, 0.01, 500)
            .write(folder_ + "x_20200101.tif", [](int i, int j) { return 1 + i + j; });
        ingested({folder_}, archive_, {{"pixels", "true"}});
        QCOMPARE(
            csvOf(answerTo("SELECT geohash_text(geohash, 11) AS hash FROM pixels WHERE value = 1", archive_)),
            "hash\nu4pruydqqvj\n");
        QCOMPARE(cell(answerTo("SELECT count_if(falls) AS n FROM (SELECT geohash <= lag(geohash) OVER () AS "
                               "falls FROM pixels)",
                               archive_),
                      "n"),
                 0);
    }

    void aSentinelProductGivesReflectancesAndItsZipTheSame() {
        const std::string safe = writeSafe(), zip = folder_ + fs::path(safe).stem().string() + ".zip";
        fs::create_directory(folder_);
        const GdalScope gdal;
        for (const PlacedFile& file : filesAt(safe))
            QCOMPARE(VSICopyFile(
                         file.place.c_str(),
                         ("/vsizip/" + zip + file.place.substr(fs::path(safe).parent_path().native().size()))
                             .c_str(),
                         nullptr, -1, nullptr, nullptr, nullptr),
                     0);
        QCOMPARE(differenceOfFields(safe, zip), "");
        const Result result = ingested({fs::path(safe).parent_path()}, archive_,
                                       {{"layer", "red=B04\nnir=B08\nscl=SCL"}, {"pixels", "true"}});
        QCOMPARE(textsOf(result, "date"), "20230823 20230823 20230823");
        const Result ndvi = answerTo(
            "SELECT min(ndvi) AS least, max(ndvi) AS most, min(lon) AS west FROM (" + ndviQuery() + ")",
            archive_);
        CHECK_NEAR(cell(ndvi, "least"), 0.8, 1e-6);
        CHECK_NEAR(cell(ndvi, "most"), 0.8, 1e-6);
        // The cloud ends 600 m east of the zone's meridian.
        CHECK_NEAR(cell(ndvi, "west"), 9 + 600 / (111'320 * std::cos(46.05 * radiansPerDegree)), 4e-4);
        fs::remove(safe + "/MTD_MSIL2A.xml");
        CHECK_CONTAINS(errorOf([&] { ingested({safe}, archive_); }).what(), "has no MTD_MSIL2A.xml");
    }

    void theNdviOfARealChipAgreesWithItsReference() {
        const std::string chip = realData("satellite") + "/S2A2A_20190723_022_Barbellino_";
        if (realData("satellite").empty()) QSKIP("the public files are not here");
        ingested({chip + "BOA_10.tif"}, archive_, {{"layer", "red=band4\nnir=band8"}, {"pixels", "true"}});
        ingested({chip + "SCL_10.tif"}, archive_, {{"layer", "scl"}, {"pixels", "true"}});
        const Result ndvi = answerTo(ndviQuery(), archive_);
        QCOMPARE_GT(ndvi.table.rows.size(), 40U);
        // The NDVI of mean reflectances is the mean NDVI, weighted by their sum. That is taken on the
        // reference's own grid.
        const SourcePtr bands = openSource({{chip + "BOA_10.tif"}});
        const std::vector<float> red = readAll(*bands->field("band4")), nir = readAll(*bands->field("band8"));
        const FieldPtr reference = openSource({{chip + "NDVI_10.tif"}})->field("");
        const std::vector<float> values = readAll(*reference);
        std::vector<double> errors;
        for (size_t row = 0; row < ndvi.table.rows.size(); ++row) {
            const double width = 360 / 0x1p20, height = 180 / 0x1p19, own = cell(ndvi, "ndvi", row);
            const double west = std::floor(cell(ndvi, "lon", row) / width) * width,
                         south = std::floor(cell(ndvi, "lat", row) / height) * height;
            const Grid& grid = *reference->info().grid;
            const std::vector<double> shares = grid.coveredFractions(
                                          GeoBox{west, south, west + width, south + height}),
                                      // Interpolation reaches a pixel further.
                near = grid.coveredFractions(
                    GeoBox{west - 1e-4, south - 1e-4, west + width + 1e-4, south + height + 1e-4});
            double weighted = 0, total = 0, least = 1, most = -1;
            for (size_t n = 0; n < values.size(); ++n) {
                weighted += shares[n] * (red[n] + nir[n]) * values[n] / 1e4,
                    total += shares[n] * (red[n] + nir[n]);
                if (near[n] > 0)
                    least = std::min(least, values[n] / 1e4), most = std::max(most, values[n] / 1e4);
            }
            QVERIFY(own > least - 1e-4 && own < most + 1e-4);
            errors.push_back(std::abs(own - weighted / total));
        }
        std::ranges::sort(errors);
        qInfo() << errors.size() << "cells, with a median distance of" << errors[errors.size() / 2];
        QCOMPARE_LT(errors[errors.size() / 2], 0.015);
    }

    void realScenesKeepTheirMeans() {
        if (realData("satellite").empty()) QSKIP("the public files are not here");
        for (const auto& [name, variable] :
             {std::pair("MOD13A2.A2025001.h18v09.061.2025022080611.hdf", "1 km 16 days NDVI"),
              {"oisst-avhrr-v02r01.20220913-sst.tif", ""},
              {"SS_AMSR2-L2B_v08_r38622-v02.0-fv01.0.nc", "sea_surface_temperature"}}) {
            const std::string path = realData(std::string("satellite/") + name),
                              archive = scratchPath("archive");
            ingested({path}, archive, {{"layer", std::string("x=") + variable}});
            const Result before = run("mean", {{path}}, {{"var", variable}}),
                         after = run("mean", {{archive}});
            CHECK_NEAR(cell(after, "mean") / cell(before, "mean"), 1, 2e-3);
            CHECK_NEAR(cell(after, "area_km2") / cell(before, "area_km2"), 1, 0.02);
        }
    }

    void aSmallQueryReadsLittleOfABucket() {
        const Minio minio;
        Proxy proxy(minio.port());
        pointBucketsAt(proxy.port());
        fs::create_directory(folder_);
        minio.upload(folder_, "earth");
        const auto noise = [](int i, int j) { return 1 + (i * 7919U + j * 104729U) * 2654435761U % 65521; };
        for (const char* name : {"x_20200101.tif", "x_20200102.tif", "x_20200103.tif"})
            degreesFrom(10, 50, 0.001, 2048).write(folder_ + name, noise);
        const std::string bucket = "s3://earth/my scenes";
        ingested({folder_}, bucket, {{"pixels", "true"}});
        QCOMPARE(textsOf(ingested({folder_}, bucket, {{"pixels", "true"}}), "outcome"),
                 "skipped skipped skipped");
        const auto bytesIn = [](const std::string& place) {
            double bytes = 0;
            for (const PlacedFile& file : filesAt(place)) bytes += file.bytes;
            return bytes;
        };
        const double rasters = bytesIn(bucket + "/layer=x"), tables = bytesIn(bucket + "/pixels");
        const Options box = {{"region", "10.1,49.8,10.2,49.9"}};
        const Result local = run("mean", {{folder_ + "x_20200102.tif"}}, box);
        forgetDownloads();
        proxy.takeRequests(), proxy.bytesReceived = 0;
        CHECK_NEAR(cell(run("mean", {{bucket}}, plus(box, {{"time", "2020-01-02"}})), "mean"),
                   cell(local, "mean"), 1e-6);
        // One tile of the 48, and none of the overviews.
        qInfo() << proxy.bytesReceived << "of" << rasters << "bytes of rasters";
        QCOMPARE_LT(proxy.bytesReceived.load(), 1.5 * rasters / 48);
        proxy.bytesReceived = 0;
        const Result sum = answerTo(
            "SELECT count(*) AS n FROM pixels WHERE date = '2020-01-02' AND lon BETWEEN 10.1 AND 10.2 AND "
            "lat BETWEEN 49.8 AND 49.9 AND value > 0",
            bucket);
        QCOMPARE(cell(sum, "n"), 10'000);
        qInfo() << proxy.bytesReceived << "of" << tables << "bytes of tables";
        QCOMPARE_LT(proxy.bytesReceived.load(), 0.03 * tables);
        QVERIFY(std::ranges::none_of(proxy.takeRequests(), [](const std::string& request) {
            return contains(request, "x_20200103");
        }));
        for (const PlacedFile& file : filesAt(bucket + "/pixels")) removeAt(file.place);
        const std::string fault = errorOf([&] { answerTo("FROM pixels", bucket); }).what();
        QVERIFY2(contains(fault, ".parquet") && !contains(fault, "Signature"), fault.c_str());
    }

    void partsOfAJobShareAnArchive() {
        for (int day = 1; day <= 5; ++day)
            Tile().write(std::format("{}x_2020010{}.tif", folder_, day), everywhereThe(day));
        const Words words = {"ingest", folder_, "--into", archive_, "--parts-in", scratchPath("shelf")};
        for (const char* part : {"2/2", "1/2"}) outputOf(words + Words{"--part", part});
        CHECK_CONTAINS(outputOf(words + Words{"--merge", "2"}), ",x,20200105,written,");
        ingested({folder_}, folder_ + "../local");
        QCOMPARE(differenceOfFields(folder_ + "../local", archive_), "");
    }

    void anArchiveOfTheFirstFormatOpens() {
        const std::string sample = QFINDTESTDATA("samples/archive1").toStdString();
        QCOMPARE(csvOf(run("probe", {{sample}}, {{"at", "125,25"}})),
                 "time,value,units\n2000-01-16T00:00:00,1.5,degC\n");
        QCOMPARE(cell(answerTo("SELECT sum(value) AS total FROM pixels", sample), "total"), 6);
        putAt(archive_ + "/archive.json", "{\"fluxscopeArchive\": 2}");
        CHECK_CONTAINS(errorOf([&] { openSource({{archive_}}); }).what(), "a newer Fluxscope");
    }
};

QTEST_GUILESS_MAIN(ArchiveTest)
#include "archive_test.moc"
