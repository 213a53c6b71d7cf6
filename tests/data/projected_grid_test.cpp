// Grids in map projections. Places are pyproj's; areas are from theory.
#include "data/grid/projected_grid.h"

#include <QTest>
#include <numeric>

#include "data/dataset/attributes.h"
#include "data/device/parallel.h"
#include "data/grid/shape.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

constexpr double radius = earthRadiusM;
constexpr double pi = std::numbers::pi;

Attributes mapping(const std::map<std::string, std::string>& texts) {
    Attributes attributes;
    for (const auto& [key, text] : texts) attributes[key] = textAttribute(text);
    return attributes;
}

std::shared_ptr<const Grid> gridIn(const std::string& system, std::vector<double> x, std::vector<double> y) {
    return makeProjectedGrid({std::move(x), std::move(y), "m", mapping({{"crs_wkt", system}})}).grid;
}

double areaIn(const Grid& grid, const GeoBox& box = {}) {
    const std::vector<double> covered = grid.coveredFractions(box);
    return std::inner_product(covered.begin(), covered.end(), grid.cellAreasM2().begin(), 0.0);
}

void checkPlace(const Grid& grid, GridPoint point, LonLat place) {
    CHECK_NEAR(grid.position(point).lon, place.lon, 1e-7);
    CHECK_NEAR(grid.position(point).lat, place.lat, 1e-7);
    QVERIFY(grid.locate(place));
    CHECK_NEAR(grid.locate(place)->i, point.i, 1e-3);
    CHECK_NEAR(grid.locate(place)->j, point.j, 1e-3);
}

}  // namespace

class ProjectedGridTest : public QObject {
    Q_OBJECT
private slots:
    void aWholeUtmTileIsProbedFromManyThreads() {
        const auto grid = gridIn("EPSG:32632", evenly(600005, 10, 10980), evenly(5100015, -10, 10980));
        QCOMPARE(grid->kind(), Grid::Kind::Projected);
        checkPlace(*grid, {5000, 7000}, {10.916890389468524, 45.4075688545795});
        QVERIFY(!grid->cellAt({-169.08, -45.4}));
        QVERIFY(grid->extent().contains({10.9, 45.4}) && grid->extent().widthDegrees() < 1.5);
        std::atomic<int> wrong = 0;
        parallelEach(10980,
                     [&](int k) { wrong += grid->cellAt(grid->position({1.0 * k, 1.0 * k})) != k * 10981; });
        QCOMPARE(wrong, 0);
    }

    void areasUndoTheScaleOfTheMap() {
        const auto grid = gridIn("EPSG:32632", evenly(600005, 10, 500), evenly(5100015, -10, 500));
        CHECK_NEAR(grid->cellAreasM2()[250 * 500 + 150], 100 / 0.999453395, 1e-3);
        const GeoBox box{10.30, 46.01, 10.34, 46.04};
        const auto sphere = gridIn("+proj=laea +lat_0=46 +lon_0=10.3 +R=6371007.181", evenly(-500, 20, 400),
                                   evenly(0, 20, 400));
        const double band = std::sin(box.north * radiansPerDegree) - std::sin(box.south * radiansPerDegree);
        CHECK_NEAR(areaIn(*sphere, box) / (radius * radius * 0.04 * radiansPerDegree * band), 1, 1e-5);
    }

    void aPolarGridInKilometres() {
        const auto grid =
            makeProjectedGrid(
                {evenly(-1000, 100, 21), evenly(-500, 100, 11), "km",
                 mapping({{"proj4_string", "+proj=stere +R=6371000 +lat_0=90 +lat_ts=60 +lon_0=58"}})})
                .grid;
        checkPlace(*grid, {0, 0}, {-5.434948822922002, 79.25498501234296});
        QCOMPARE(grid->extent().widthDegrees(), 360);
        QCOMPARE(grid->extent().north, 90);
        const double cap = 2 * pi * radius * radius * (1 - std::sin(87 * radiansPerDegree));
        CHECK_NEAR(areaIn(*grid, {-180, 87, 180, 90}) / cap, 1, 1e-3);
    }

    void cfParametersWithAFalseOriginInKilometres() {
        const Attributes lambert = mapping({{"grid_mapping_name", "lambert_conformal_conic"},
                                            {"standard_parallel", "30, 60"},
                                            {"latitude_of_projection_origin", "40"},
                                            {"longitude_of_central_meridian", "-97"},
                                            {"false_easting", "100"},
                                            {"earth_radius", "6370000"}});
        checkPlace(*makeProjectedGrid({{300, 400}, {200, 300}, "km", lambert}).grid, {0, 0},
                   {-94.50510292146889, 41.8276260665042});
    }

    void aRotatedPole() {
        const Attributes cf = mapping({{"grid_mapping_name", "rotated_latitude_longitude"},
                                       {"grid_north_pole_latitude", "39.25"},
                                       {"grid_north_pole_longitude", "-162"}});
        const std::string text = "+proj=ob_tran +o_proj=longlat +lon_0=18 +o_lat_p=39.25 +R=6371000";
        for (const Attributes& pole :
             {cf, mapping({{"proj4", text}}), mapping({{"proj4", text + " +to_meter=0.0174532925199433"}})}) {
            const auto grid =
                makeProjectedGrid({evenly(355, 0.5, 20), evenly(3, 0.5, 4), "degrees", pole}).grid;
            checkPlace(*grid, {0, 0}, {9.59292292343558, 53.46581720709658});
            const double band = std::sin(4.75 * radiansPerDegree) - std::sin(2.75 * radiansPerDegree);
            CHECK_NEAR(areaIn(*grid) / (radius * radius * 10 * radiansPerDegree * band), 1, 1e-4);
        }
    }

    void aGeostationaryDiscHasNothingInItsCorners() {
        const Attributes view = mapping({{"grid_mapping_name", "geostationary"},
                                         {"perspective_point_height", "35786023"},
                                         {"longitude_of_projection_origin", "-75"},
                                         {"sweep_angle_axis", "x"},
                                         {"semi_major_axis", "6378137"},
                                         {"inverse_flattening", "298.257222101"}});
        const auto grid =
            makeProjectedGrid({evenly(-0.15, 0.01, 31), evenly(0.15, -0.01, 31), "rad", view}).grid;
        checkPlace(*grid, {20, 7}, {-55.89442706946407, 27.754421528052518});
        QVERIFY(std::isnan(grid->position({0, 0}).lat));
        QCOMPARE(grid->cellAreasM2()[0], 0);
        QVERIFY(!grid->cellAt({105, 0}));
        CHECK_NEAR(grid->extent().widthDegrees(), 2 * std::acos(6378137.0 / 42164160) / radiansPerDegree, 1);
    }

    void aSinusoidalMapEndsAtTheDateline() {
        const double step = pi * radius / 180;
        const auto grid = gridIn("+proj=sinu +R=6371007.181", evenly(-179.5 * step, step, 360),
                                 evenly(89.5 * step, -step, 180));
        QVERIFY(std::isnan(grid->position({10, 30}).lon));
        QCOMPARE(grid->cellAreasM2()[30 * 360 + 10], 0);
        CHECK_NEAR(grid->cellAreasM2()[30 * 360 + 200] / (step * step), 1, 1e-3);
        QCOMPARE(grid->extent().widthDegrees(), 360);
        QVERIFY(!grid->wraps());
    }

    void aCylinderGoesOnPastTheDateline() {
        const double step = pi * radius / 18;
        const auto grid =
            gridIn("+proj=eqc +R=6371007.181", evenly(step / 2, step, 37), evenly(-8.5 * step, step, 18));
        QVERIFY(grid->wraps() && grid->nx() == 36);
        checkPlace(*grid, {30, 9}, {-55, 5});
        CHECK_NEAR(areaIn(*grid) / (4 * pi * radius * radius), 1, 1e-9);
    }

    void whatIsNotUnderstoodIsRefused() {
        const auto faultOf = [](const std::string& units, const Attributes& attributes) {
            return errorOf([&] { makeProjectedGrid({{0, 1}, {0, 1}, units, attributes}); }).cause;
        };
        CHECK_CONTAINS(faultOf("m", {}), "not understood");
        CHECK_CONTAINS(faultOf("m", mapping({{"grid_mapping_name", "flat"}})), "flat");
        CHECK_CONTAINS(faultOf("degrees", mapping({{"epsg", "32632"}})), "does not fit");
    }
};

QTEST_APPLESS_MAIN(ProjectedGridTest)
#include "projected_grid_test.moc"
