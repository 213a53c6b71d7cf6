// Arrival times against the analytic cases, and nested grids against their rule.
#include <QTest>
#include <format>

#include "data/grid/sphere.h"
#include "data/write/places.h"
#include "tests/analysis/made_fields.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

const std::string arrival = "tsunami arrival";
constexpr double metresPerDegree = earthRadiusM * radiansPerDegree;

double speedIn(double depthM) { return std::sqrt(9.81 * depthM); }

SourceSpec reliefOver(const GeoBox& box, double step, const std::function<double(LonLat)>& heightAt,
                      const AttributeValues& attributes = {{"units", "m"}, {"positive", "up"}}) {
    return {{cellsOver(box, step)
                 .variable(
                     "z", {"lat", "lon"}, [=](At at) { return heightAt({at["lon"], at["lat"]}); }, attributes)
                 .write()}};
}

double flat(LonLat /*at*/) { return -4000; }

}  // namespace

class TsunamiTest : public QObject {
    Q_OBJECT

private slots:
    void overAFlatFloorItFollowsGreatCircles() {
        const SourceSpec world = reliefOver({}, 0.5, flat);
        for (const LonLat source : {LonLat{170, 10}, {-20.3, 71.2}}) {
            const FieldPtr map =
                run(arrival, world, {{"from", std::format("{},{}", source.lon, source.lat)}}).maps[0];
            double worst = 0;
            for (size_t cell = 0; const float seconds : readAll(*map)) {
                const double exact =
                    sphere::distanceM(source, centreOf(*map->info().grid, cell++)) / speedIn(4000);
                worst = std::max(worst, std::isnan(seconds)
                                            ? INFINITY
                                            : std::abs(seconds - exact) / std::max(exact, 3600.0));
            }
            CHECK_NEAR(worst, 0, source.lat > 60 ? 0.008 : 0.005);
        }
    }

    void upAUniformSlope() {
        const auto depthAt = [](double lat) { return 4000 - 990 * lat; };
        const SourceSpec slope =
            reliefOver({0, -0.5, 4, 4.5}, 0.05, [&](LonLat at) { return depthAt(at.lat); },
                       {{"units", "m"}, {"standard_name", "sea_floor_depth_below_geoid"}});
        const Result result = run(arrival, slope, {{"from", "2,0"}, {"to", "Shelf=2,4\n2,2"}});
        QCOMPARE(cell<std::string>(result, "name"), "Shelf");
        for (const size_t row : {0, 1}) {
            const double lat = cell(result, "lat", row),
                         exact = 2 * lat * metresPerDegree / (speedIn(4000) + speedIn(depthAt(lat)));
            CHECK_NEAR(cell(result, "arrival_s", row), exact, 0.003 * exact);
        }
        CHECK_NEAR(cell(result, "depth_m"), 40, 3);
    }

    void itGoesRoundLandAndNotIntoALake() {
        const auto relief = [](LonLat at) {
            return std::hypot(at.lon - 8, at.lat + 3) < 0.3                                    ? -50
                   : (std::abs(at.lon - 5) < 0.1 && at.lat < 2) || (at.lon > 7 && at.lat < -2) ? 100
                                                                                               : -4000;
        };
        const std::string points =
            textFile("Station;Lat;Lon\nBehind;0;7\nLake;-3;8\nShore;-2,04;9\nFar;50;50\n");
        const Result result =
            run(arrival, reliefOver({0, -5, 10, 5}, 0.04, relief), {{"from", "3,0"}, {"points", points}});
        const double aroundM = sphere::distanceM({3, 0}, {4.92, 2}) + 0.16 * metresPerDegree +
                               sphere::distanceM({5.08, 2}, {7, 0});
        CHECK_NEAR(cell(result, "arrival_s") * speedIn(4000) / aroundM, 1, 0.015);
        QVERIFY(std::isnan(cell(result, "arrival_s", 1)) && std::isnan(cell(result, "arrival_s", 3)));
        CHECK_NEAR(cell(result, "moved_km", 2), 5, 4);
        CHECK_CONTAINS(notesOf(result), "does not reach 2 points");
        CHECK_CONTAINS(notesOf(result), "not a warning system");
    }

    void aDiagonalRidgeOfSingleCellsIsTight() {
        const SourceSpec sea = reliefOver(
            {0, 0, 4, 4}, 0.1, [](LonLat at) { return std::abs(at.lon - at.lat) < 0.01 ? 500 : -4000; });
        for (const char* source : {"3,1", "2.14,2.04"}) {
            const Result result = run(arrival, sea, {{"from", source}, {"to", "1.95,2.05\n1,3\n3,2.5"}});
            QVERIFY(std::isnan(cell(result, "arrival_s", 0)) && std::isnan(cell(result, "arrival_s", 1)) &&
                    cell(result, "arrival_s", 2) > 0);
        }
    }

    void nestsFindAFjordThatTheOuterGridMisses() {
        // It is 3 km wide and 40 m deep, and runs 0.8 degrees inland.
        const auto relief = [](LonLat at) {
            return at.lon < 3 ? -4000 : at.lon < 3.8 && std::abs(at.lat - 0.045) < 0.015 ? -40 : 200;
        };
        const SourceSpec coast = reliefOver({0, -1.5, 4.5, 1.5}, 0.01, relief);
        const Options options = {
            {"from", "1,0.045"}, {"to", "3.7,0.045"}, {"step", "0.09"}, {"region", "0,-1.44,4.5,1.44"}};
        QVERIFY(std::isnan(cell(run(arrival, coast, plus(options, {{"levels", "0"}})), "arrival_s")));
        const std::string path = scratchPath();
        const Result nested = run(arrival, coast, plus(options, {{"output", path}}));
        const double exact = metresPerDegree * (2 / speedIn(4000) + 0.7 / speedIn(40));
        CHECK_NEAR(cell(nested, "arrival_s"), exact, 0.02 * exact);
        CHECK_NEAR(cell(nested, "step_km"), 1.112, 1e-3);
        CHECK_NEAR(valueOf({{path}}, "arrival_1", {3.7, 0.045}), exact, 0.02 * exact);
        CHECK_NEAR(valueOf({{path}}, "arrival", {2.07, 0}),
                   sphere::distanceM({1, 0.045}, {2.07, 0}) / speedIn(4000), 3);
    }

    void contoursAreCirclesAtRoundTimes() {
        const Result result =
            run(arrival, reliefOver({160, -20, -160, 20}, 0.25, flat), {{"from", "180,0"}, {"every", "60"}});
        for (const size_t hour : {1, 2}) {
            QVERIFY(result.outlines[hour - 1].front() == result.outlines[hour - 1].back());
            for (const LonLat place : result.outlines[hour - 1])
                CHECK_NEAR(sphere::distanceM({180, 0}, place) / speedIn(4000), 3600.0 * hour, 20);
        }
        CHECK_NEAR(cell(result, "area_km2") / (std::numbers::pi * std::pow(3.6 * speedIn(4000), 2)), 1, 0.01);
    }

    void whatIsNotKnownIsAskedFor() {
        const auto island = [](LonLat at) { return std::hypot(at.lon - 5, at.lat - 5) < 1 ? 300 : -4000; };
        const GeoBox box = {0, 0, 10, 10};
        CHECK_CONTAINS(faultOf(arrival, reliefOver(box, 0.5, island), {{"from", "5,5"}}),
                       "is on land, 300 m above");
        CHECK_CONTAINS(faultOf(arrival, reliefOver(box, 0.5, island), {{"from", "50,5"}}),
                       "outside the grid");
        CHECK_CONTAINS(faultOf(arrival, reliefOver(box, 0.5, island), {{"from", "1,1"}, {"to", "Hilo"}}),
                       "--to cannot be 'Hilo'");
        CHECK_CONTAINS(faultOf(arrival, reliefOver(box, 0.5, island), {{"from", "1,1"}, {"step", "0.0002"}}),
                       "does not fit in memory");
        CHECK_CONTAINS(faultOf(arrival, reliefOver(box, 0.5, island, {{"units", "m"}}), {{"from", "1,1"}}),
                       "--set z.positive=up");
        CHECK_CONTAINS(faultOf("nest", reliefOver(box, 0.5, island, {{"positive", "up"}})),
                       "--set z.units=m");
    }

    void everyShallowPlaceLiesInAGridThatIsFineEnough() {
        // A cone, and an atoll that falls between the nodes of the outermost grid.
        const auto relief = [](LonLat at) {
            return std::hypot(at.lon - 184.03, at.lat - 1.03) < 0.012
                       ? -5
                       : std::max(-5000.0, 500 - 5000 * std::hypot(at.lon - 179.8, at.lat - 3));
        };
        const SourceSpec sea = reliefOver({177, 0, -174, 6}, 0.01, relief);
        const std::string folder = scratchPath("grids") + "/";
        const Result result = run("nest", sea, {{"output", folder}, {"format", "tif"}});
        const auto boxOf = [&](size_t row) {
            return GeoBox{cell(result, "west", row), cell(result, "south", row), cell(result, "east", row),
                          cell(result, "north", row)};
        };
        std::array<double, 3> areas{};
        for (size_t row = 0; row < result.table.rows.size(); ++row) {
            const double step = cell(result, "step_degrees", row);
            CHECK_NEAR(step, 0.09 / std::pow(3, cell(result, "level", row)), 1e-9);
            CHECK_NEAR(
                cell(result, "shallowest_m", row) / (std::pow(20 * step * metresPerDegree / 1200, 2) / 9.81),
                1, 1e-3);
            areas.at(static_cast<size_t>(cell(result, "level", row))) += areaM2(boxOf(row));
            if (row == 0) continue;
            for (const LonLat corner : boxOf(row).outline()) {
                GeoBox around = boxOf(static_cast<size_t>(cell(result, "parent", row)) - 1);
                around.west -= 1e-9, around.south -= 1e-9, around.east += 1e-9, around.north += 1e-9;
                QVERIFY(around.contains(corner));
            }
        }
        QVERIFY(areas[1] < areas[0] / 10 && areas[2] < areas[1] / 4);
        const FieldPtr field = openSource(sea)->field("");
        for (size_t n = 0; const float heightM : readAll(*field)) {
            double served = INFINITY;
            const LonLat place = centreOf(*field->info().grid, n++);
            for (size_t row = 0; row < result.table.rows.size() && heightM > -5000; ++row)
                served =
                    std::min(served, !boxOf(row).contains(place)       ? INFINITY
                                     : cell(result, "level", row) == 2 ? 0
                                                                       : cell(result, "shallowest_m", row));
            QVERIFY(heightM >= 0 || heightM == -5000 || served <= -heightM);
        }
        QCOMPARE(namesIn(folder).size(), result.table.rows.size() + 1);
        QCOMPARE(result.outlines.size(), result.table.rows.size());
        CHECK_NEAR(valueOf({{folder + "grid_1.tif"}}, "grid_1", {178, 5}), -5000, 0);
        CHECK_CONTAINS(faultOf("nest", sea, {{"output", folder}}), "exists");
    }

    void tohokuReachesHawaiiAndChileWhenItDid() {
        const std::string path = realData("regions/etopo20.cdf");
        if (path.empty()) QSKIP("the public files are not here");
        const Result result =
            run(arrival, {{path}, {{"ROSE.positive", "up"}}},
                {{"from", "143.5,38.1"}, {"to", "Hilo=-155.06,19.73\nValparaiso=-71.63,-33.03"}});
        // In 2011 the gauges there saw it after about 8 and 22 hours.
        CHECK_NEAR(cell(result, "arrival_s") / 3600, 7.9, 0.5);
        CHECK_NEAR(cell(result, "arrival_s", 1) / 3600, 22, 0.8);
    }
};

QTEST_GUILESS_MAIN(TsunamiTest)
#include "tsunami_test.moc"
