// The operation `advect`: its starts, its table and what it refuses. tests/kernels has the accuracy of the
// paths.
#include <QTest>

#include "data/core/text.h"
#include "tests/analysis/running.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

// From 0 to 20°E and 10°S to 70°N, with land east of 18°E in the north. The sea turns a degree a day, in
// cm/s.
SourceSpec sea(const std::vector<double>& days = {0, 2, 4, 6}) {
    const std::vector<std::string> axes = {"time", "depth", "lat", "lon"};
    const auto east = [](At at) {
        return at["lon"] > 18 && at["lat"] > 30 ? NAN
                                                : 100 * earthRadiusM * radiansPerDegree / secondsPerDay *
                                                      std::cos(at["lat"] * radiansPerDegree);
    };
    return {
        {NetcdfBuilder(scratchPath())
             .time(days)
             .depth({0, 100})
             .lat(evenly(-9, 2, 40))
             .lon(evenly(0.5, 1, 20))
             .variable("u", axes, east, {{"units", "cm/s"}, {"standard_name", "eastward_sea_water_velocity"}})
             .variable("v", axes, [](At) { return 0; },
                       {{"units", "cm/s"}, {"standard_name", "northward_sea_water_velocity"}})
             .write()}};
}

SourceSpec steady(const std::vector<double>& lon, const std::vector<double>& lat,
                  const NetcdfBuilder::Values& east, const NetcdfBuilder::Values& north) {
    return {{NetcdfBuilder(scratchPath())
                 .lat(lat)
                 .lon(lon)
                 .variable("u", {"lat", "lon"}, east,
                           {{"units", "m/s"}, {"standard_name", "eastward_sea_water_velocity"}})
                 .variable("v", {"lat", "lon"}, north,
                           {{"units", "m/s"}, {"standard_name", "northward_sea_water_velocity"}})
                 .write()}};
}

std::string faultOf(const Options& options, const SourceSpec& source = sea()) {
    return errorOf([&] { run("advect", source, options); }).what();
}

}  // namespace

class AdvectTest : public QObject {
    Q_OBJECT

private slots:
    void aPathHasARowForEachReportAndForItsEnd() {
        const Result path = run("advect", sea(), {{"from", "3,40,25"}, {"days", "2.5"}, {"time", "1"}});
        QCOMPARE(path.table.rows.size(), 4U);
        QCOMPARE(cell<std::string>(path, "time", 0), "2000-01-03T00:00:00");
        QCOMPARE(cell<std::string>(path, "time", 3), "2000-01-05T12:00:00");
        CHECK_NEAR(cell(path, "lon", 3), 5.5, 1e-5);
        QCOMPARE(cell(path, "depth", 3), 25.0);
        CHECK_CONTAINS(join(path.notes), "keep their depth");
    }

    void goingBackStartsAtTheLastStep() {
        const Result path = run("advect", sea(), {{"from", "10,0"}, {"days", "-6"}, {"every", "1000"}});
        QCOMPARE(cell<std::string>(path, "time", 1), "2000-01-01T00:00:00");
        CHECK_NEAR(cell(path, "lon", 1), 4, 1e-5);
    }

    void aPathThatLeavesTheGridEndsThere() {
        const Result path = run("advect", sea(), {{"from", "17.5,0"}, {"days", "5"}});
        QCOMPARE(path.table.rows.size(), 3U);
        CHECK_CONTAINS(join(path.notes), "1 particle left the grid");
    }

    void aPathCrossesThePole() {
        // A turn about the axis through 90°E, at a degree a day, which runs north along the prime meridian.
        const double speed = earthRadiusM * radiansPerDegree / secondsPerDay;
        const auto east = [=](At at) {
            return speed * std::sin(at["lon"] * radiansPerDegree) * std::sin(at["lat"] * radiansPerDegree);
        };
        const auto north = [=](At at) { return speed * std::cos(at["lon"] * radiansPerDegree); };
        const Result path = run("advect", steady(evenly(0, 2, 180), evenly(-89, 2, 90), east, north),
                                {{"from", "0,85"}, {"days", "10"}});
        CHECK_NEAR(std::abs(cell(path, "lon", 10)), 180, 0.5);
        CHECK_NEAR(cell(path, "lat", 10), 85, 0.05);
    }

    void aFastPathDoesNotJumpAThinWall() {
        const auto east = [](At at) { return at.index("lon") == 50 ? NAN : 2.0; };
        const Result path =
            run("advect", steady(evenly(0, 0.01, 100), evenly(0, 0.01, 10), east, [](At) { return 0; }),
                {{"from", "0.1,0.05"}, {"days", "2"}});
        CHECK_NEAR(cell(path, "lon", path.table.rows.size() - 1), 0.45, 0.05);
    }

    void startsAreEvenByAreaAndInTheWater() {
        const Options options = {{"count", "6000"}, {"region", "16.5,0,30,60"}, {"days", "0"}};
        const SourceSpec source = sea();
        const Result starts = run("advect", source, options);
        double north = 0;
        for (size_t row = 0; row < 6000; ++row) {
            const bool isNorth = cell(starts, "lat", row) > 30;
            north += isNorth ? 1 : 0;
            CHECK_NEAR(cell(starts, "lon", row), isNorth ? 17.25 : 18.25, isNorth ? 0.75 : 1.75);
        }
        const double northArea = 1.5 * (std::sqrt(0.75) - 0.5);
        CHECK_NEAR(north / 6000, northArea / (northArea + 3.5 * 0.5), 0.02);
        QVERIFY(run("advect", source, options).table.rows == starts.table.rows);
    }

    void whatCannotBeAnsweredIsRefused() {
        CHECK_CONTAINS(faultOf({{"from", "19,50"}, {"days", "1"}}), "on land");
        CHECK_CONTAINS(faultOf({{"from", "50,19"}, {"days", "1"}}), "outside the grid");
        CHECK_CONTAINS(faultOf({{"from", "5,5,900"}, {"days", "1"}}), "900");
        CHECK_CONTAINS(faultOf({{"from", "5,5"}, {"days", "9"}}), "the currents cover");
        CHECK_CONTAINS(faultOf({{"from", "5,5"}, {"days", "9"}}, sea({0, 1, 2, 3, 20, 21, 22})),
                       "no steps from");
        CHECK_CONTAINS(faultOf({{"days", "1"}}), "--from");
        CHECK_CONTAINS(faultOf({{"count", "5"}, {"region", "18,40,20,50"}, {"days", "1"}}), "no water");
        CHECK_CONTAINS(faultOf({{"count", "5000000"}, {"days", "5"}}), "ten million rows");
        SourceSpec unnamed = sea();
        unnamed.overrides = {{"u.standard_name", "wind_speed"}};
        CHECK_CONTAINS(faultOf({{"from", "5,5"}, {"days", "1"}}, unnamed), "no currents");
    }
};

QTEST_GUILESS_MAIN(AdvectTest)
#include "advect_test.moc"
