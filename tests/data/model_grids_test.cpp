// The grids of models and instruments: staggered, triangular, with holes, rotated, bare or in another file.
#include <QTest>
#include <complex>
#include <numeric>

#include "data/core/text.h"
#include "data/source/source.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

const AttributeValues east = {{"units", "degrees_east"}};
const AttributeValues north = {{"units", "degrees_north"}};

double one(At /*unused*/) { return 1; }

AttributeValues speed(const std::string& name) { return {{"units", "m s-1"}, {"standard_name", name}}; }

float valueAt(const Field& field, LonLat place) {
    const GridPoint point = field.info().grid->locate(place).value();
    return readAll(field).at(std::lround(point.j) * field.info().grid->nx() + std::lround(point.i));
}

// At the equator, turned by half a radian. The faces of cell (2, 2) hold 0.2 and 0.4, and -0.1 and -0.3.
std::string romsFile(const AttributeValues& uAttributes, const AttributeValues& vAttributes) {
    const std::vector<std::string> rho = {"eta_rho", "xi_rho"};
    const auto place = [](At at) {
        return std::complex(at["xi_rho"] - 2, at["eta_rho"] - 2) * std::polar(0.01, 0.5);
    };
    NetcdfBuilder builder(scratchPath());
    builder.time({0})
        .dimension("xi_rho", 5)
        .dimension("eta_rho", 5)
        .dimension("xi_u", 4)
        .dimension("eta_v", 4);
    return builder
        .variable("lon_rho", rho, [&](At at) { return place(at).real(); }, east, {SampleType::Float64})
        .variable("lat_rho", rho, [&](At at) { return place(at).imag(); }, north, {SampleType::Float64})
        .variable("mask_rho", rho, [](At at) { return at["xi_rho"] > 0 || at["eta_rho"] > 0; })
        .variable("pm", rho, [](At) { return 1e-3; }, {{"units", "meter-1"}})
        .variable("pn", rho, [](At) { return 2e-3; }, {{"units", "meter-1"}})
        .variable("temp", {"time", "eta_rho", "xi_rho"}, one)
        .variable(
            "u", {"time", "eta_rho", "xi_u"}, [](At at) { return 0.2 * at["xi_u"]; }, uAttributes)
        .variable(
            "v", {"time", "eta_v", "xi_rho"}, [](At at) { return 0.1 - 0.2 * at["eta_v"]; }, vAttributes)
        .write();
}

// Two triangles on the unit square.
NetcdfBuilder mesh(const std::string& corners, const std::vector<std::string>& dimensions, int firstNode) {
    NetcdfBuilder builder(scratchPath());
    const auto corner = [firstNode](At at) { return firstNode + at["face"] + at["three"]; };
    builder.dimension("node", 4)
        .dimension("face", 2)
        .dimension("three", 3)
        .variable(
            "lon", {"node"}, [](At at) { return at.index("node") % 2; }, east)
        .variable(
            "lat", {"node"}, [](At at) { return at.index("node") / 2; }, north)
        .variable(corners, dimensions, corner, {}, {SampleType::Int32})
        .variable("inside", {"face"}, [](At at) { return 10 + at["face"]; })
        .variable("atNodes", {"node"}, one);
    return builder;
}

}  // namespace

class ModelGridsTest : public QObject {
    Q_OBJECT

private slots:
    void romsCurrentsAreCentredAndTurnedOnce() {
        const AttributeValues unnamed = {{"units", "meter second-1"}};
        for (const std::string& path :
             {romsFile(speed("sea_water_x_velocity"), speed("sea_water_y_velocity")),
              romsFile(unnamed, unnamed),
              romsFile(speed("eastward_sea_water_velocity"), speed("northward_sea_water_velocity"))}) {
            const SourcePtr source = openSource({{path}});
            CHECK_NEAR(valueAt(*source->field("current_east"), {0, 0}), 0.359159876288, 1e-6);
            CHECK_NEAR(valueAt(*source->field("current_north"), {0, 0}), -0.0316888507968, 1e-6);
        }
    }

    void romsGivesItsLandAndItsAreas() {
        const FieldPtr temp = openSource({{romsFile({}, {})}})->field("temp");
        QVERIFY(std::isnan(readAll(*temp)[0]));
        QCOMPARE(readAll(*temp)[1], 1.F);
        CHECK_NEAR(temp->info().grid->cellAreasM2()[1], 5e5, 0.1);
    }

    void currentsInSeparateFilesMeetAtTheCentres() {
        const auto file = [](const std::string& name, double di, double dj, const std::string& standardName) {
            return NetcdfBuilder(scratchPath())
                .time({0})
                .lat(evenly(dj, 1, 6))
                .lon(evenly(di, 1, 6))
                .variable(
                    name, {"time", "lat", "lon"}, [](At at) { return at["lon"] + 10 * at["lat"]; },
                    speed(standardName))
                .write();
        };
        // NEMO's faces follow their centres, and those of MOM's symmetric grids begin before them.
        for (const double shift : {0.5, -0.5}) {
            const SourcePtr source = openSource({{file("uo", shift, 0, "sea_water_x_velocity"),
                                                  file("vo", 0, shift, "sea_water_y_velocity")}});
            for (const char* name : {"current_east", "current_north"})
                CHECK_NEAR(valueAt(*source->field(name), {2, 3}), 32, 1e-5);
        }
    }

    void areasComeFromASecondFile() {
        const auto file = [](const std::string& name, const NetcdfBuilder::Values& values,
                             const AttributeValues& attributes) {
            return NetcdfBuilder(scratchPath())
                .lat({0, 1})
                .lon({0, 1})
                .variable(name, {"lat", "lon"}, values, attributes)
                .write();
        };
        const std::string data = file("v", one, {{"cell_measures", "area: areacello"}});
        const std::string areas = file("areacello", [](At at) { return 7 + at["lon"]; }, {{"units", "m2"}});
        QCOMPARE(openSource({{data, areas}})->field("v")->info().grid->cellAreasM2()[1], 8.0);
        CHECK_CONTAINS(join(openSource({{data}})->field("v")->info().assumptions), "lacks its areacello");
    }

    void areasFollowDataThatWasCutAndTurnedRound() {
        const std::string areas =
            NetcdfBuilder(scratchPath())
                .lat({30, 10, -10})
                .lon({45, 135, 225, 315})
                .variable("areacello", {"lat", "lon"}, [](At at) { return 1000 * at["lon"] + at["lat"]; },
                          {{"units", "m2"}})
                .write();
        const auto areaOfFirstCell = [&](const std::vector<double>& lon) {
            const std::string data =
                NetcdfBuilder(scratchPath())
                    .lat({10, 30})
                    .lon(lon)
                    .variable("v", {"lat", "lon"}, one, {{"cell_measures", "area: areacello"}})
                    .write();
            return openSource({{data, areas}})->field("v")->info().grid->cellAreasM2()[0];
        };
        QCOMPARE(areaOfFirstCell({-45, 45}), 315010.0);
        QCOMPARE_GT(areaOfFirstCell({-40, 50}), 1e12);  // another grid, so its own
    }

    void nemosMaskAndMomsPositionsComeFromTheirGridFiles() {
        const auto grid = [] {
            NetcdfBuilder builder(scratchPath());
            builder.axis("x", {0, 1, 2}, east).axis("y", {0, 1, 2}, north);
            return builder;
        };
        const std::string data = grid()
                                     .time({0})
                                     .depth({1, 10})
                                     .variable("v", {"time", "depth", "y", "x"}, one)
                                     .variable("top", {"time", "y", "x"}, one)
                                     .write();
        const std::string mask =
            grid()
                .dimension("z", 2)
                .variable("tmask", {"z", "y", "x"}, [](At at) { return at["x"] > at["z"]; })
                .write();
        QCOMPARE(std::ranges::count(readAll(*openSource({{data, mask}})->field("v")), 1.F), 9);
        QCOMPARE(std::ranges::count(readAll(*openSource({{data, mask}})->field("top")), 1.F), 6);
        const std::string positions =
            grid()
                .variable(
                    "geolon", {"y", "x"}, [](At at) { return at["x"] + at["y"] / 4; }, east)
                .variable(
                    "geolat", {"y", "x"}, [](At at) { return at["y"]; }, north)
                .write();
        CHECK_NEAR(openSource({{data, positions}})->field("top")->info().grid->position({1, 2}).lon, 1.5,
                   1e-6);
    }

    void trianglesOfFvcomAndUgrid() {
        NetcdfBuilder ugrid = mesh("faces", {"face", "three"}, 0);
        ugrid.variable("mesh", {}, nullptr,
                       {{"face_node_connectivity", "faces"}, {"node_coordinates", "lon lat"}});
        for (const std::string& path : {mesh("nv", {"three", "face"}, 1).write(), ugrid.write()}) {
            const SourcePtr source = openSource({{path}});
            QCOMPARE(valueAt(*source->field("inside"), {0.2, 0.2}), 10.F);
            QCOMPARE(valueAt(*source->field("inside"), {0.8, 0.8}), 11.F);
            QVERIFY(!source->field("inside")->info().grid->locate({1.2, 0.5}));
            for (const char* name : {"inside", "atNodes"}) {
                const auto areas = source->field(name)->info().grid->cellAreasM2();
                const double square =
                    earthRadiusM * earthRadiusM * radiansPerDegree * std::sin(radiansPerDegree);
                CHECK_NEAR(std::reduce(areas.begin(), areas.end()) / square, 1, 1e-4);
            }
        }
    }

    void layersAtNodesServeTheTrianglesToo() {
        NetcdfBuilder builder = mesh("nv", {"three", "face"}, 1);
        builder.dimension("siglay", 2)
            .variable("siglay", {"siglay", "node"}, [](At at) { return -0.25 - at["siglay"] / 2; },
                      {{"positive", "up"}, {"formula_terms", "sigma: siglay eta: zeta depth: h"}})
            .variable("h", {"node"}, [](At at) { return 10 + 6 * at["node"]; })
            .variable("u", {"siglay", "face"}, one);
        const FieldPtr u = openSource({{builder.write()}})->field("u");
        const std::vector<float> depths = readAll(*u->nativeLevels()->depthsM);
        CHECK_NEAR(depths[0], 16 * 0.25, 1e-3);
        CHECK_NEAR(depths[3], 22 * 0.75, 1e-3);
    }

    void cellsWithNoPositionAreLeftOut() {
        const auto position = [](const char* along) {
            return [along](At at) { return at["x"] < 2 && at["y"] < 2 ? -999 : 10 + at[along]; };
        };
        NetcdfBuilder builder(scratchPath());
        builder.dimension("x", 6)
            .dimension("y", 6)
            .variable("lon", {"y", "x"}, position("x"), {{"units", "degrees_east"}, {"_FillValue", -999.0}})
            .variable("lat", {"y", "x"}, position("y"), {{"units", "degrees_north"}, {"_FillValue", -999.0}})
            .variable("v", {"y", "x"}, [](At at) { return at["x"] + 10 * at["y"]; });
        const FieldPtr field = openSource({{builder.write()}})->field("v");
        QCOMPARE(valueAt(*field, {12, 11}), 12.F);
        QVERIFY(std::isnan(readAll(*field)[7]));
        QVERIFY(!field->info().grid->locate({10, 10}));
    }

    void aRotatedPoleIsNotTakenForTheTrueOne() {
        NetcdfBuilder builder(scratchPath());
        builder.axis("rlon", {-1, 0, 1}, {{"standard_name", "grid_longitude"}, {"units", "degrees"}})
            .axis("rlat", {-1, 0, 1}, {{"standard_name", "grid_latitude"}, {"units", "degrees"}})
            .variable("pole", {}, nullptr,
                      {{"grid_mapping_name", "rotated_latitude_longitude"},
                       {"grid_north_pole_longitude", -162.0},
                       {"grid_north_pole_latitude", 39.25}})
            .variable("v", {"rlat", "rlon"}, one, {{"grid_mapping", "pole"}});
        const LonLat origin = openSource({{builder.write()}})->field("v")->info().grid->position({1, 1});
        CHECK_NEAR(origin.lon, 18, 1e-6);
        CHECK_NEAR(origin.lat, 50.75, 1e-6);
    }

    void aBareArrayTakesTheExtentGiven() {
        NetcdfBuilder builder(scratchPath());
        builder.dimension("y", 2).dimension("x", 4).variable("v", {"y", "x"},
                                                             [](At at) { return at["x"] + 10 * at["y"]; });
        const std::string path = builder.write();
        QCOMPARE(errorOf([&] { openSource({{path}})->field("v"); }).questions.at(0).attribute, "extent");
        for (const auto& [row, value] : {std::pair("north", 2.F), {"south", 12.F}})
            QCOMPARE(
                valueAt(
                    *openSource({{path}, {{"*.extent", "170,0,-170,10"}, {"*.first_row", row}}})->field("v"),
                    {-178, 8}),
                value);
    }
};

QTEST_APPLESS_MAIN(ModelGridsTest)
#include "model_grids_test.moc"
