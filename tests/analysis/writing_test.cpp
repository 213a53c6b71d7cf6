// pack and extract: what they write is read back, and compared with the formulas that made the source.
#include <gdal.h>
#include <ogr_srs_api.h>

#include <QTest>
#include <bit>
#include <fstream>
#include <nlohmann/json.hpp>

#include "data/gdal/gdal_setup.h"
#include "data/zarr/zarr_dataset.h"
#include "tests/analysis/running.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;
using nlohmann::json;

namespace {

double formula(double day, double depth, double lat, double lon) {
    return lon > 100 && lon < 104 ? NAN : 1000 * day + depth + lat / 8 + lon / 1024;
}

// Daily, stamped at midnight with no bounds, on 180 x 45 cells from longitude 0.
SourceSpec ocean(int firstDay, int days, const std::string& units = "mol m-2 yr-1", double south = -88) {
    const auto value = [](At at) { return formula(at["time"], at["depth"], at["lat"], at["lon"]); };
    NetcdfBuilder builder(scratchPath());
    builder.time(evenly(firstDay, 1, days), "days since 2000-01-01", "noleap").depth({5, 15, 45});
    builder.lat(evenly(south, 4, 45)).lon(evenly(1, 2, 180));
    builder.variable("v", {"time", "depth", "lat", "lon"}, value, {{"units", units}, {"positive", "down"}});
    return {{builder.variable("floor", {"lat", "lon"}, [](At at) { return at["lat"]; }).write()}};
}

SourceSpec curvilinear() {
    NetcdfBuilder builder(scratchPath());
    builder.dimension("y", 6).dimension("x", 8).time({10, 50}).bounds("time", {0, 20, 20, 80});
    builder.variable("lon", {"y", "x"}, [](At at) { return 170 + 3 * at["x"] + at["y"]; },
                     {{"units", "degrees_east"}});
    builder.variable("lat", {"y", "x"}, [](At at) { return 2 * at["y"] - at["x"] / 2; },
                     {{"units", "degrees_north"}});
    builder.variable("a", {"y", "x"}, [](At at) { return 1e9 * (1 + at["x"]); }, {{"units", "m2"}});
    builder.variable("v", {"time", "y", "x"}, [](At at) { return at["time"] + at["x"] / 3 + at["y"]; },
                     {{"coordinates", "lon lat"}, {"cell_measures", "area: a"}});
    return {{builder.write()}};
}

// Cells of 2 km in UTM zone 32, with the axes in km.
SourceSpec projected() {
    NetcdfBuilder builder(scratchPath());
    builder.axis("x", evenly(501, 2, 5), {{"standard_name", "projection_x_coordinate"}, {"units", "km"}});
    builder.axis("y", evenly(5001, 2, 4), {{"standard_name", "projection_y_coordinate"}, {"units", "km"}});
    builder.variable("crs", {}, nullptr, {{"proj4_string", "+proj=utm +zone=32 +datum=WGS84"}});
    return {{builder
                 .variable("v", {"y", "x"}, [](At at) { return at["x"] + 1000 * at["y"]; },
                           {{"grid_mapping", "crs"}})
                 .write()}};
}

// A strip of four triangles.
SourceSpec mesh(const std::string& location) {
    NetcdfBuilder builder(scratchPath());
    builder.dimension("node", 6).dimension("face", 4).dimension("three", 3);
    builder.variable("x", {"node"}, [](At at) { return at["node"]; }, {{"units", "degrees_east"}});
    builder.variable("y", {"node"}, [](At at) { return at.index("node") % 2; }, {{"units", "degrees_north"}});
    builder.variable("corners", {"face", "three"}, [](At at) { return at["face"] + at["three"]; },
                     {{"start_index", 0.0}}, {SampleType::Int32});
    builder.variable("mesh", {}, nullptr,
                     {{"cf_role", "mesh_topology"},
                      {"topology_dimension", 2.0},
                      {"node_coordinates", "x y"},
                      {"face_node_connectivity", "corners"}});
    return {{builder
                 .variable("v", {location}, [location](At at) { return at[location]; },
                           {{"mesh", "mesh"}, {"location", location}})
                 .write()}};
}

// Each value is its own depth.
SourceSpec sigma() {
    const auto floor = [](At at) { return 100 + 10 * at["lon"]; };
    NetcdfBuilder builder(scratchPath());
    builder.time({0, 1}).lat({0, 1}).lon({0, 1, 2});
    builder.axis(
        "s", {-0.875, -0.5, -0.125},
        {{"standard_name", "ocean_sigma_coordinate"}, {"formula_terms", "sigma: s eta: eta depth: h"}});
    builder.variable("h", {"lat", "lon"}, floor, {{"units", "m"}});
    builder.variable("eta", {"time", "lat", "lon"}, [](At) { return 0; }, {{"units", "m"}});
    return {{builder.variable("v", {"time", "s", "lat", "lon"}, [=](At at) { return -at["s"] * floor(at); })
                 .write()}};
}

std::string written(const std::string& command, const SourceSpec& source, const std::string& name,
                    Options options = {}) {
    options["output"] = scratchPath(name);
    run(command, source, options);
    return options["output"];
}

FieldPtr fieldOf(const std::string& path, const std::string& name = "v") {
    return openSource({{path}})->field(name);
}

std::string refusal(const std::string& command, const SourceSpec& source, const Options& options) {
    return errorOf([&] { run(command, source, options); }).what();
}

// Empty if there is none.
std::string difference(const Field& first, const Field& second) {
    const FieldInfo& a = first.info();
    const FieldInfo& b = second.info();
    if (a.units != b.units || a.positive != b.positive) return "meaning";
    if (a.time != b.time) return "time";
    if (a.depth != b.depth) return "levels";
    if (a.grid->kind() != b.grid->kind() || a.grid->wraps() != b.grid->wraps()) return "grid";
    const auto near = [](double x, double y) { return std::abs(x - y) <= 1e-9 * x; };
    if (!std::ranges::equal(a.grid->cellAreasM2(), b.grid->cellAreasM2(), near)) return "areas";
    const auto identical = [](float x, float y) {
        return std::bit_cast<uint32_t>(x) == std::bit_cast<uint32_t>(y) || (std::isnan(x) && std::isnan(y));
    };
    return std::ranges::equal(readAll(first), readAll(second), identical) ? "" : "values";
}

std::string difference(const std::string& path, const SourceSpec& source) {
    return difference(*fieldOf(path), *openSource(source)->field("v"));
}

// Runs every other part and never merges, as a kill would leave it.
void runHalf(const SourceSpec& source, const Options& options) {
    const Plan plan = operation("pack").plan(openSource(source), Arguments::of({"pack", source, options}));
    for (int part = 0; part < plan.partCount; part += 2) plan.runPart(part, {});
}

std::map<fs::path, fs::file_time_type> chunksOf(const fs::path& array) {
    std::map<fs::path, fs::file_time_type> chunks;
    for (const auto& entry : fs::recursive_directory_iterator(array)) {
        if (entry.is_regular_file()) chunks[entry] = entry.last_write_time();
    }
    return chunks;
}

// As GDAL itself sees the file.
struct Tiff {
    explicit Tiff(const std::string& path) : dataset(GDALOpen(path.c_str(), GA_ReadOnly), GDALClose) {
        GDALGetGeoTransform(dataset.get(), transform.data());
    }
    float at(int band, double x, double y) const {
        float value = 0;
        const CPLErr status =
            GDALRasterIO(GDALGetRasterBand(dataset.get(), band), GF_Read, (x - transform[0]) / transform[1],
                         (y - transform[3]) / transform[5], 1, 1, &value, 1, 1, GDT_Float32, 0, 0);
        return status == CE_None ? value : -1;
    }

    GdalScope gdal;
    std::unique_ptr<void, decltype(&GDALClose)> dataset;
    std::array<double, 6> transform{};
};

}  // namespace

class WritingTest : public QObject {
    Q_OBJECT

private slots:
    void onlyTheSameRunIsAppended() {
        const auto faultOf = [](const std::string& key, const std::string& first, const std::string& second) {
            const auto day = [&](double time, const std::string& label) {
                return SourceSpec{{NetcdfBuilder(scratchPath())
                                       .global(key, label)
                                       .time({time})
                                       .bounds("time", {time - 0.5, time + 0.5})
                                       .lat({0, 1})
                                       .lon({0, 1})
                                       .variable("v", {"time", "lat", "lon"}, [](At) { return 1; })
                                       .write()}};
            };
            const std::string store = scratchPath("run.zarr");
            run("pack", day(0.5, first), {{"output", store}});
            return errorOf([&] { run("pack", day(1.5, second), {{"output", store}, {"append", "true"}}); })
                .cause;
        };
        CHECK_CONTAINS(faultOf("experiment_id", "ssp126", "ssp585"), "their experiment_id");
        CHECK_CONTAINS(faultOf("case", "b.e21.BHIST.001", "b.e21.BHIST.002"), "their case");
        QCOMPARE(faultOf("experiment_id", "historical", "ssp585"), "nothing was thrown");
    }

    void everyKindOfFieldComesBackTheSame() {
        for (const SourceSpec& source :
             {ocean(0, 3), curvilinear(), projected(), mesh("node"), mesh("face"), sigma()}) {
            QCOMPARE(difference(written("pack", source, "maps.zarr"), source), "");
            QCOMPARE(difference(written("pack", source, "series.zarr", {{"chunks", "series"}}), source), "");
            QCOMPARE(difference(written("extract", source, "copy.nc", {{"var", "v"}}), source), "");
        }
    }

    void levelsThatFollowTheTerrainStayNative() {
        const FieldPtr field = fieldOf(written("pack", sigma(), "s.zarr", {{"var", "v"}, {"time", "1"}}));
        QVERIFY(field->nativeLevels());
        QCOMPARE(readAll(*field->nativeLevels()->depthsM).at(2), 15);
        QCOMPARE(readAll(*field->nativeLevels()->values).at(2), 15);
        for (const float value :
             readAll(*fieldOf(written("extract", sigma(), "s.nc", {{"var", "v"}, {"depth", "33"}})))) {
            CHECK_NEAR(value, 33, 1e-4);
        }
    }

    void aStoreHoldsItsVariablesItsCommandAndNoMore() {
        const SourcePtr store = openSource({{written("pack", ocean(0, 2), "all.zarr")}});
        QCOMPARE(store->fields.size(), 2);
        QVERIFY(store->skipped.empty());
        CHECK_CONTAINS(store->attributes.at("history"), "fluxscope pack ");
    }

    void aSignThatWasSetOutlivesTheStandardName() {
        SourceSpec source = ocean(0, 2);
        source.overrides = {{"v.standard_name", "surface_downward_mole_flux_of_carbon_dioxide"},
                            {"v.positive", "up"}};
        QCOMPARE(fieldOf(written("pack", source, "up.zarr"))->info().positive, Positive::Up);
    }

    void coarseLevelsAreMeansByAreaOfWhatIsThere() {
        const auto levels = openZarr(written("pack", ocean(0, 2), "c.zarr") + "/fluxscope");
        const Variable& coarse = *levels->header().variable("by4/v");
        QCOMPARE(coarse.dimensions[2].length, 12);
        float mean = 0;
        levels->read(coarse, {{1, 2, 0, 12}, {1, 1, 1, 1}}, std::as_writable_bytes(std::span(&mean, 1)));
        // Of the longitudes 97 to 103, the last two are land. Equal bands weigh as the cosine of their
        // middle.
        double sum = 0;
        double weight = 0;
        for (const double lat : {-88, -84, -80, -76}) {
            sum += std::cos(lat * radiansPerDegree) * formula(1, 45, lat, 98);
            weight += std::cos(lat * radiansPerDegree);
        }
        CHECK_NEAR(mean, sum / weight, 2e-4);
    }

    void anUnfinishedStoreIsRefusedAndThenResumed() {
        const SourceSpec source = ocean(0, 12);
        const Options options{{"output", scratchPath("r.zarr")}};
        const std::string& store = options.at("output");
        runHalf(source, options);
        CHECK_CONTAINS(errorOf([&] { fieldOf(store); }).what(), "unfinished");
        const auto before = chunksOf(store + "/v");
        run("pack", source, options);
        QCOMPARE(difference(store, source), "");
        QVERIFY(!before.empty() && std::ranges::includes(chunksOf(store + "/v"), before));
    }

    void workOnAnotherSourceIsNotResumed() {
        const Options options{{"output", scratchPath("r.zarr")}};
        runHalf(ocean(50, 12), options);
        run("pack", ocean(0, 12), options);
        QCOMPARE(difference(options.at("output"), ocean(0, 12)), "");
    }

    void aSecondJobWaitsForTheFirst() {
        const SourceSpec source = ocean(0, 2);
        const Options options{{"output", scratchPath("busy.zarr")}};
        const Plan running =
            operation("pack").plan(openSource(source), Arguments::of({"pack", source, options}));
        CHECK_CONTAINS(refusal("pack", ocean(5, 2), options), "another");
    }

    void appendingEqualsPackingAllAndAKillLosesNothing() {
        for (const char* chunks : {"maps", "series"}) {
            const std::string store = written("pack", ocean(0, 3), "a.zarr", {{"chunks", chunks}});
            const Options append{{"output", store}, {"append", "true"}};
            runHalf(ocean(20, 9), append);
            QCOMPARE(difference(store, ocean(0, 3)), "");
            const SourceSpec more = ocean(3, 6);
            runHalf(more, append);
            QCOMPARE(difference(store, ocean(0, 3)), "");
            run("pack", more, append);
            run("pack", ocean(9, 1), append);
            QCOMPARE(difference(store, ocean(0, 10)), "");
        }
    }

    void appendingCrossesChunksOfTime() {
        NetcdfBuilder builder(scratchPath());
        builder.time(evenly(0.5, 1, 600)).lat({0, 1}).lon(evenly(0, 1, 40));
        const SourceSpec source{
            {builder.variable("v", {"time", "lat", "lon"}, [](At at) { return at["time"] + at["lon"] / 64; })
                 .write()}};
        const std::string store =
            written("pack", source, "t.zarr", {{"chunks", "series"}, {"time", "0/299"}});
        run("pack", source, {{"output", store}, {"append", "true"}, {"time", "300/599"}});
        QCOMPARE(difference(store, source), "");
    }

    void whatDoesNotFitIsNotAppended() {
        const SourceSpec first = ocean(0, 3);
        const std::string store = written("pack", first, "a.zarr");
        const Options append{{"output", store}, {"append", "true"}};
        CHECK_CONTAINS(refusal("pack", first, append), "overlap");
        CHECK_CONTAINS(refusal("pack", ocean(2, 3), append), "overlap");
        CHECK_CONTAINS(refusal("pack", ocean(3, 3, "mol m-2 yr-1", -87), append), "grid");
        CHECK_CONTAINS(refusal("pack", ocean(3, 3, "g m-2 yr-1"), append), "units");
        CHECK_CONTAINS(refusal("pack", ocean(3, 3), {{"output", store}, {"append", "true"}, {"var", "v"}}),
                       "floor");
        CHECK_CONTAINS(refusal("pack", ocean(3, 3), {{"output", store}}), "--append");
        QCOMPARE(difference(store, first), "");

        const std::string foreign = scratchPath("thesis.zarr");
        fs::create_directories(foreign + "/chapter");
        CHECK_CONTAINS(refusal("pack", first, {{"output", foreign}, {"append", "true"}}), "not a store");
    }

    void aLostChunkAndANewerFormatAreRefused() {
        const std::string store = written("pack", ocean(0, 2), "d.zarr");
        fs::remove_all(store + "/v/1");
        CHECK_CONTAINS(errorOf([&] { readAll(*fieldOf(store)); }).what(), "lacks v/1");

        json metadata = json::parse(std::ifstream(store + "/.zmetadata"));
        json& version = metadata["metadata"]["fluxscope/.zattrs"]["format_version"];
        QVERIFY(version == 1);
        version = 2;
        std::ofstream(store + "/.zmetadata") << metadata;
        CHECK_CONTAINS(errorOf([&] { fieldOf(store); }).what(), "newer Fluxscope");
    }

    void extractsAStepADepthAndARegionAcrossTheSeam() {
        const Options options{{"var", "v"}, {"time", "1"}, {"depth", "30"}, {"region", "-4,-2,4,6"}};
        const FieldPtr field = fieldOf(written("extract", ocean(0, 3), "part.nc", options));
        std::vector<float> expected;
        for (const double lat : {0, 4}) {
            for (const double lon : {357, 359, 1, 3}) expected.push_back(formula(1, 30, lat, lon));
        }
        QCOMPARE(readAll(*field), expected);
        QCOMPARE(field->info().grid->extent(), (GeoBox{-4, -2, 4, 6}));
        QCOMPARE(field->info().time->steps.at(0).durationSeconds(), 86400);
    }

    void aRegionKeepsItsMeanOnAnyGrid() {
        for (const auto& [source, region] : {std::pair{curvilinear(), "178,1,-175,5"},
                                             {projected(), "9.03,45.17,9.08,45.2"},
                                             {mesh("face"), "0,0,1.5,1"},
                                             {mesh("node"), "0,0,1.2,1"}}) {
            const Options options{{"var", "v"}, {"region", region}};
            const std::string part = written("extract", source, "part.nc", options);
            QVERIFY(fieldOf(part)->info().grid->cellCount() <
                    openSource(source)->field("v")->info().grid->cellCount());
            const double mean = cell(run("mean", source, options), "mean");
            CHECK_NEAR(cell(run("mean", {{part}}, options), "mean"), mean, 1e-7 * mean);
        }
    }

    void geoTiffIsNorthUpFromTheDateline() {
        const Tiff tiff(written("extract", ocean(0, 2), "map.tif", {{"var", "v"}}));
        QCOMPARE(tiff.transform, (std::array<double, 6>{-180, 2, 0, 90, 0, -4}));
        QCOMPARE(GDALGetRasterCount(tiff.dataset.get()), 2);
        QCOMPARE(tiff.at(2, -21, 60), float(formula(1, 5, 60, 339)));
        QVERIFY(std::isnan(tiff.at(1, 101, 0)));
        CHECK_CONTAINS(GDALGetMetadataItem(tiff.dataset.get(), "history", nullptr), "fluxscope extract ");
    }

    void geoTiffKeepsAProjection() {
        const Tiff tiff(written("extract", projected(), "utm.tif"));
        QCOMPARE(tiff.transform, (std::array<double, 6>{500e3, 2e3, 0, 5008e3, 0, -2e3}));
        QCOMPARE(OSRGetUTMZone(GDALGetSpatialRef(tiff.dataset.get()), nullptr), 32);
        QCOMPARE(tiff.at(1, 503e3, 5001e3), 5001503);
    }

    void geoTiffRefusesWhatItCannotHold() {
        NetcdfBuilder uneven(scratchPath());
        uneven.lat({0, 1, 5}).lon({0, 1}).variable("v", {"lat", "lon"}, nullptr);
        for (const SourceSpec& source : {curvilinear(), mesh("node"), SourceSpec{{uneven.write()}}}) {
            CHECK_CONTAINS(refusal("extract", source, {{"var", "v"}, {"output", scratchPath("no.tif")}}),
                           ".nc");
        }
    }

    void namesStayText() {
        const std::string folder = scratchPath("a $(b) `c` \\d #mode=nczarr,file");
        fs::create_directories(folder);
        const SourceSpec source = ocean(0, 2);
        for (int run = 0; run < 2; ++run)
            test::run("extract", source, {{"var", "v"}, {"output", folder + "/it's; here.nc"}});
        QCOMPARE(difference(folder + "/it's; here.nc", source), "");
    }

    void cancellingLeavesNoFile() {
        const SourceSpec source = ocean(0, 20);
        for (const char* name : {"/x.nc", "/x.tif"}) {
            const std::string folder = scratchPath("cancelled");
            fs::create_directories(folder);
            std::stop_source stop;
            const Progress progress{stop.get_token(), [&](double done) {
                                        if (done > 0.2) stop.request_stop();
                                    }};
            QVERIFY_THROWS_EXCEPTION(
                Cancelled, runOperation({"extract", source, {{"var", "v"}, {"output", folder + name}}},
                                        openSource(source), progress));
            QVERIFY(fs::is_empty(folder));
        }
    }

    void realFilesComeBackTheSame() {
        for (const char* name :
             {"ocean4d/Nordic_subset.nc", "ocean4d/Arctic20_1to5Feb_2016.nc", "ocean4d/croco_his.nc",
              "ocean4d/pop.nc", "ocean4d/tri_grid_example-FVCOM.nc", "regions/etopo20.cdf"}) {
            const SourceSpec source{{realData(name)}};
            if (source.paths[0].empty()) QSKIP("the public files are not here");
            const SourcePtr original = openSource(source);
            const SourcePtr store = openSource({{written("pack", source, "real.zarr")}});
            for (const FieldPtr& field : original->fields) {
                const std::string found = difference(*store->field(field->info().name), *field);
                QVERIFY2(found.empty(), (name + (" " + field->info().name) + ": " + found).c_str());
            }
        }
    }
};

QTEST_GUILESS_MAIN(WritingTest)
#include "writing_test.moc"
