// GeoTIFF and GRIB, and how a reader is picked.
#include "data/source/formats.h"

#include <arpa/inet.h>
#include <gdal_priv.h>
#include <ogr_spatialref.h>
#include <sys/resource.h>
#include <unistd.h>

#include <QScopeGuard>
#include <QTest>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "data/device/parallel.h"
#include "data/gdal/gdal_setup.h"
#include "data/source/paths.h"
#include "tests/data/probing.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

// In band b from 0, the cell numbered k holds first + 100 b + k.
struct Raster {
    std::array<double, 6> transform{10, 1, 0, 50, 0, -1};
    int epsg = 4326;  // 0 for none
    GDALDataType type = GDT_Int16;
    int nx = 4;
    int ny = 3;
    int bands = 1;
    double first = 0;
    std::function<void(GDALDataset&)> edit;

    std::string write(const std::string& path, const char* driver = "GTiff",
                      std::vector<const char*> options = {}) const {
        const GdalScope gdal;
        loadGdalDriver(driver);
        const GDALDatasetUniquePtr memory(
            GetGDALDriverManager()->GetDriverByName("MEM")->Create("", nx, ny, bands, type, nullptr));
        if (transform[1] != 0) GDALSetGeoTransform(memory.get(), std::array(transform).data());
        OGRSpatialReference system;
        system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
        if (epsg != 0 && system.importFromEPSG(epsg) == OGRERR_NONE) memory->SetSpatialRef(&system);
        for (int band = 0; band < bands; ++band) {
            std::vector<double> values(nx * ny);
            std::iota(values.begin(), values.end(), first + 100 * band);
            std::ignore = memory->GetRasterBand(band + 1)->RasterIO(GF_Write, 0, 0, nx, ny, values.data(), nx,
                                                                    ny, GDT_Float64, 0, 0);
        }
        if (edit) edit(*memory);
        options.push_back(nullptr);
        const GDALDatasetUniquePtr copy(GetGDALDriverManager()->GetDriverByName(driver)->CreateCopy(
            path.c_str(), memory.get(), false, options.data(), nullptr, nullptr));
        gdal.check(copy != nullptr, "a sample cannot be written");
        return path;
    }
};

// Appends a message whose forecast starts at 2020-01-01 00:00.
void appendGrib(const std::string& path, int product, const std::string& values, Raster raster,
                const std::string& packing = "IEEE_FLOATING_POINT") {
    raster.type = GDT_Float32;
    const std::vector<std::string> texts{"PDS_PDTN=" + std::to_string(product),
                                         "PDS_TEMPLATE_ASSEMBLED_VALUES=" + values,
                                         "DATA_ENCODING=" + packing};
    const std::string message = raster.write(
        scratchPath("message"), "GRIB",
        {"DISCIPLINE=0", "IDS=CENTER=7 MASTER_TABLE=2 SIGNF_REF_TIME=1 REF_TIME=2020-01-01T00:00:00Z",
         "INPUT_UNIT=K", texts[0].c_str(), texts[1].c_str(), texts[2].c_str()});
    std::ofstream(path, std::ios::app | std::ios::binary) << std::ifstream(message, std::ios::binary).rdbuf();
}

std::string temperatureAt(int hour, int levelType, int level) {
    return "0 0 2 0 96 0 0 1 " + std::to_string(hour) + " " + std::to_string(levelType) + " 0 " +
           std::to_string(level) + " 255 0 0";
}

std::shared_ptr<const Dataset> open(const std::string& path) { return openDataset(path, formatOf(path)); }

std::string faultOf(const std::string& path) {
    return errorOf([&] { readAll(*fieldOf(path)); }).what();
}

constexpr double newYear2020 = 1577836800;

}  // namespace

class FormatsTest : public QObject {
    Q_OBJECT
private slots:
    void bandsCarryTheirNamesPackingAndUnits() {
        const auto edit = [](GDALDataset& raster) {
            GDALRasterBand& band = *raster.GetRasterBand(2);
            band.SetDescription("sst");
            band.SetScale(0.5);
            band.SetOffset(-3);
            band.SetUnitType("degC");
            for (GDALRasterBand* each : raster.GetBands()) each->SetNoDataValue(100);
            raster.SetMetadataItem("TIFFTAG_DATETIME", "2020:01:01 00:00:00");
        };
        const std::string path = Raster{.bands = 2, .edit = edit}.write(scratchPath("named.nc"), "COG");
        QCOMPARE(valueAt(*fieldOf(path, "band1"), {12.5, 48.5}), 6);
        const FieldPtr sst = fieldOf(path, "sst");
        QCOMPARE(valueAt(*sst, {12.5, 48.5}), 50);
        QVERIFY(std::isnan(valueAt(*sst, {10.5, 49.5})));
        QCOMPARE(sst->info().units, "degC");
        QVERIFY(!sst->info().time);
        QCOMPARE(std::distance(fs::directory_iterator(fs::path(path).parent_path()), {}), 1);
    }

    void withoutNodataEveryValueCounts() {
        QCOMPARE(readAll(*fieldOf(Raster{.type = GDT_UInt16, .first = 65524}.write(scratchPath()))).back(),
                 65535);
    }

    void masksAndAlphaHideCells() {
        const auto hideFirst = [](GDALRasterBand& band) {
            uint8_t zero = 0;
            band.Fill(255);
            std::ignore = band.RasterIO(GF_Write, 0, 0, 1, 1, &zero, 1, 1, GDT_Byte, 0, 0);
        };
        const auto mask = [&](GDALDataset& raster) {
            raster.CreateMaskBand(GMF_PER_DATASET);
            hideFirst(*raster.GetRasterBand(1)->GetMaskBand());
        };
        const auto alpha = [&](GDALDataset& raster) {
            raster.GetRasterBand(2)->SetColorInterpretation(GCI_AlphaBand);
            hideFirst(*raster.GetRasterBand(2));
        };
        for (const Raster& raster : {Raster{.edit = mask}, Raster{.bands = 2, .edit = alpha}}) {
            const std::vector<float> values = readAll(*fieldOf(raster.write(scratchPath())));
            QVERIFY(std::isnan(values[0]));
            QCOMPARE(values[11], 11);
        }
    }

    // The places are pyproj's.
    void rastersLieWhereTheirTransformsPutThem() {
        const auto check = [](const Raster& raster, LonLat place) {
            const FieldPtr field = fieldOf(raster.write(scratchPath()));
            CHECK_NEAR(field->info().grid->position({2, 1}).lon, place.lon, 1e-8);
            CHECK_NEAR(field->info().grid->position({2, 1}).lat, place.lat, 1e-8);
            QCOMPARE(valueAt(*field, place), 6);
        };
        check({{500000, 80, 60, 5000000, 60, -80}, 32632}, {9.003689368940561, 45.15374717428524});
        check({{1000000, 100, 0, 200000, 0, -100}, 2263},
              {-73.94228360072657, 40.71520431610286});  // in feet
        check({{10, 0.8, 0.6, 50, 0.6, -0.8}}, {12.9, 50.3});
        check({.edit = [](GDALDataset& raster) { raster.SetMetadataItem("AREA_OR_POINT", "Point"); }},
              {12.5, 48.5});
    }

    void aRasterIsNotPlacedByGuess() {
        QCOMPARE(open(Raster{{}, 0}.write(scratchPath()))->header().variables.size(), 1);
        const std::string path = Raster{{500000, 100, 0, 5000000, 0, -100}, 0}.write(scratchPath());
        QVERIFY(openSource({{path}})->fields.empty());
        const SourcePtr source = openSource({{path}, {{"crs.crs_wkt", "EPSG:32632"}}});
        CHECK_NEAR(source->field("")->info().grid->position({-0.5, 0}).lon, 9, 1e-9);
    }

    void aCutGeoTiffIsAnErrorAndNotMissingData() {
        const std::string path = Raster{{10, 0.01, 0, 50, 0, -0.01}, 4326, GDT_Float32, 600, 600}.write(
            scratchPath("cut.tif"), "COG", {"OVERVIEWS=NONE"});
        fs::resize_file(path, fs::file_size(path) / 2);
        CHECK_CONTAINS(faultOf(path), "cut.tif is truncated");
    }

    void aFileCannotMakeUsFetchAnAddress() {
        const int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
        const auto closer = qScopeGuard([&] { close(server); });
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* const any = reinterpret_cast<sockaddr*>(&address);
        QVERIFY(bind(server, any, size) == 0 && listen(server, 4) == 0 &&
                getsockname(server, any, &size) == 0);
        const std::string url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + "/a.tif";
        for (const char* prefix :
             {"", "/vsicurl/", "/vsicurl_streaming/", "/vsicurl?url=", "/vsigzip//vsicurl/"}) {
            const std::string path = Raster().write(scratchPath());
            std::ofstream(path + ".aux.xml")
                << R"(<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">)" << prefix << url
                << "</MDI></Metadata></PAMDataset>";
            faultOf(path);
            QCOMPARE(accept(server, nullptr, nullptr), -1);
        }
        QVERIFY(!GDALGetDriverByName("netCDF") && !GDALGetDriverByName("VRT"));
    }

    void moreRastersThanHandlesAreReadAtOnce() {
        std::vector<std::string> paths(100);
        for (int k = 0; k < paths.size(); ++k) paths[k] = Raster{.first = 1.0 * k}.write(scratchPath());
        rlimit limit{};
        getrlimit(RLIMIT_NOFILE, &limit);
        const auto restore = qScopeGuard([=] { setrlimit(RLIMIT_NOFILE, &limit); });
        limit.rlim_cur = 80;
        setrlimit(RLIMIT_NOFILE, &limit);
        std::vector<std::shared_ptr<const Dataset>> datasets(paths.size());
        std::ranges::transform(paths, datasets.begin(), [](const std::string& path) { return open(path); });
        std::atomic<int> wrong = 0;
        parallelEach(400, [&](int k) {
            wrong += samplesOf<float>(*datasets[k / 4], "band1")[0] != static_cast<float>(k >> 2);
        });
        QCOMPARE(wrong, 0);
    }

    void gribFieldsGatherByParameterAndLevelType() {
        const std::string path = scratchPath("forecast.f006");
        appendGrib(path, 0, temperatureAt(6, 100, 85000), {.first = 280});
        appendGrib(path, 0, temperatureAt(6, 103, 2), {.first = 290});
        appendGrib(path, 0, temperatureAt(6, 100, 50000), {.first = 250});
        appendGrib(path, 0, temperatureAt(0, 100, 85000), {.first = 270});
        std::ofstream(path + ".aux.xml")
            << R"(<PAMDataset><PAMRasterBand band="1"><Metadata>)"
            << R"(<MDI key="GRIB_UNIT">[C]</MDI></Metadata></PAMRasterBand></PAMDataset>)";
        const auto dataset = open(path);
        QCOMPARE(dataset->header().variable("TMP_isobaric")->text("units"), "K");
        CHECK_CONTAINS(dataset->header().variable("TMP_isobaric")->text("fluxscope_assumption"),
                       "lacks 1 map");
        QCOMPARE(samplesOf<double>(*dataset, "pressure"), (std::vector<double>{50000, 85000}));
        QCOMPARE(samplesOf<double>(*dataset, "time"), (std::vector{newYear2020, newYear2020 + 6 * 3600}));
        const std::vector<float> values = samplesOf<float>(*dataset, "TMP_isobaric");
        QVERIFY(std::isnan(values[0]));
        QCOMPARE((std::vector{values[12], values[24], values[47]}), (std::vector<float>{270, 250, 291}));
        QCOMPARE(valueAt(*fieldOf(path, "TMP_2m"), {12.5, 48.5}), 296);
    }

    void aGribMessageWithADamagedStartIsNotPassedOver() {
        const std::string path = scratchPath("run.grib2");
        for (const int hour : {0, 6}) appendGrib(path, 0, temperatureAt(hour, 103, 2), {});
        std::fstream(path).seekp(std::filesystem::file_size(path) / 2) << 'X';
        CHECK_CONTAINS(errorOf([&] { open(path); }).what(), "damaged");
    }

    void gribSumsHaveBoundsAndFieldsTheirOwnGridsAndGaps() {
        const std::string path = scratchPath();
        const auto gap = [](GDALDataset& raster) { raster.GetRasterBand(1)->SetNoDataValue(3); };
        appendGrib(path, 8, "1 8 2 0 96 0 0 1 6 1 0 0 255 0 0 2020 1 1 12 0 0 1 0 1 2 1 6 255 0",
                   {.nx = 8, .ny = 8, .edit = gap}, "COMPLEX_PACKING");
        appendGrib(path, 0, temperatureAt(6, 103, 2), {{-60, 1, 0, 10, 0, -1}}, "PNG");
        const FieldPtr rain = fieldOf(path, "APCP_surface_sum_6h");
        QCOMPARE(samplesOf<double>(*open(path), "time_bounds"),
                 (std::vector{newYear2020 + 6 * 3600, newYear2020 + 12 * 3600}));
        QCOMPARE(rain->info().units, "kg/m^2");
        QVERIFY(std::isnan(valueAt(*rain, {13.5, 49.5})));  // its marker lies among the values
        QCOMPARE(valueAt(*rain, {17.5, 42.5}), 63);
        QCOMPARE(valueAt(*fieldOf(path, "TMP_2m"), {-57.5, 8.5}), 6);
        fs::resize_file(path, fs::file_size(path) - 10);
        CHECK_CONTAINS(faultOf(path), path + " is truncated");
    }

    void foldersGiveTheirDataAndNotTheirSidecars() {
        const std::string folder = scratchPath("");
        for (const char* name : {"a.tif", "a.tif.ovr", "b"}) Raster().write(folder + name);
        appendGrib(folder + "c.f006", 0, temperatureAt(6, 103, 2), {});
        for (const char* name : {"a.tif.aux.xml", "c.f006.idx", "README", "empty.nc"})
            std::ofstream(folder + name) << "On GRIB files";
        fs::create_directories(folder + "d.zarr");
        fs::create_directories(folder + "plots");
        std::ofstream(folder + "d.zarr/.zgroup") << R"({"zarr_format": 2})";
        QCOMPARE(expandPaths(std::vector{folder}),
                 (std::vector{folder + "a.tif", folder + "b", folder + "c.f006", folder + "d.zarr",
                              folder + "empty.nc"}));
        QCOMPARE(expandPaths(std::vector{folder + "[ad]*"}),
                 (std::vector{folder + "a.tif", folder + "d.zarr"}));
    }

    // The values are those of ecCodes' grib_get.
    void aRealForecast() {
        const std::string path = realData("satellite/gfs.t12z.pgrbf120.2p5deg.grib2");
        if (path.empty()) QSKIP("the real files are not here");
        const FieldPtr wind = fieldOf(path, "VGRD_10m");
        QCOMPARE(isoTime(Calendar::Standard, wind->info().time->steps[0].instant), "2011-01-15T12:00:00");
        QCOMPARE(fieldOf(path, "TMP_2m")->info().units, "K");
        CHECK_NEAR(valueAt(*wind, {-40, 50}), -2.2300, 1e-3);
        CHECK_NEAR(valueAt(*fieldOf(path, "TMP_2m"), {-40, 50}), 279.5500, 1e-3);
    }
};

QTEST_APPLESS_MAIN(FormatsTest)
#include "formats_test.moc"
