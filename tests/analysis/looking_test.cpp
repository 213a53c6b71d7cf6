// Profiles, sections, diagrams, formulas and sampled paths, of a field that is linear in every direction.
#include <netcdf.h>

#include <QTest>

#include "data/core/text.h"
#include "tests/analysis/made_fields.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

constexpr double metresPerDegree = earthRadiusM * radiansPerDegree;

double linear(double day, double depth, double lat, double lon) {
    return day - depth / 10 + 2 * lat + lon - 170;
}

// Over the dateline. The sea moves east by a degree a day.
const SourceSpec& sea() {
    const auto speed = [](const char* way) {
        return AttributeValues{{"units", "m/s"},
                               {"standard_name", std::string(way) + "ward_sea_water_velocity"}};
    };
    static const SourceSpec source = {
        {cellsOver({170, -10, -170, 10}, 1)
             .time({0, 2, 4})
             .depth({0, 50, 200})
             .variable("t", volumeAxes,
                       [](At at) { return linear(at["time"], at["depth"], at["lat"], at["lon"]); },
                       {{"units", "degC"}})
             .variable(
                 "u", volumeAxes,
                 [](At at) {
                     return metresPerDegree / secondsPerDay * std::cos(at["lat"] * radiansPerDegree);
                 },
                 speed("east"))
             .variable("v", volumeAxes, all(0), speed("north"))
             .variable("top", mapAxes, [](At at) { return at["lon"] > 185 ? NAN : at["lat"]; })
             .write()}};
    return source;
}

const Options t = {{"var", "t"}};

double computed(const std::string& formula, LonLat place = {172.5, 3.5}, int step = 1, int level = 0) {
    return valueOf(*run("calc", sea(), {{"expr", formula}}).maps[0], place, step, level);
}

}  // namespace

class LookingTest : public QObject {
    Q_OBJECT

private slots:
    void aProfileIsTheMeanOfItsSteps() {
        const Result result = run("profile", sea(), plus(t, {{"at", "-175.4,2.3"}}));
        QCOMPARE(cell(result, "depth", 2), 200.0);
        CHECK_NEAR(cell(result, "value", 2), linear(2, 200, 2.5, 184.5), 1e-5);
    }

    void aSectionCrossesTheDateline() {
        const Result result = run("section", sea(), plus(t, {{"line", "175,-3,-176,4"}, {"time", "2"}}));
        QCOMPARE_GT(result.table.rows.size(), 60U);
        for (size_t row = 0; row < result.table.rows.size(); ++row)
            CHECK_NEAR(cell(result, "value", row),
                       linear(4, cell(result, "depth", row), cell(result, "lat", row),
                              wrapLongitude(cell(result, "lon", row), 0)),
                       0.03);
        CHECK_NEAR(cell(result, "distance_km", result.table.rows.size() - 1), std::hypot(9, 7) * 111.2, 40);
    }

    void zonalMeansAndDiagrams() {
        const Result zonal = run("zonal", sea(), plus(t, {{"region", "178,0,-176,2"}}));
        QCOMPARE(zonal.table.rows.size(), 6U);
        CHECK_NEAR(cell(zonal, "mean", 3), linear(2, 50, 1.5, 181), 1e-5);
        const Result byLon = run("hovmoller", sea(), plus(t, {{"along", "lon"}, {"depth", "25"}}));
        QCOMPARE(cell(byLon, "lon", 0), 170.5);
        QCOMPARE(cell(byLon, "lon", 39), -170.5);
        CHECK_NEAR(cell(byLon, "value", 39), linear(2, 25, 0, 189.5), 1e-5);
        CHECK_NEAR(cell(run("hovmoller", sea(), plus(t, {{"along", "depth"}})), "value", 8),
                   linear(4, 200, 0, 180), 1e-5);
        const Result along = run("hovmoller", sea(), plus(t, {{"line", "172,0,172,4"}, {"time", "1"}}));
        CHECK_NEAR(cell(along, "value", 3),
                   linear(2, 0, 1000 * cell(along, "distance_km", 3) / metresPerDegree, 172), 1e-5);
    }

    void aHistogramWeighsByAreaOrVolume() {
        const Result map = run("histogram", sea(), {{"var", "top"}, {"range", "0,8"}, {"bins", "2"}});
        QCOMPARE(map.table.rows.size(), 4U);
        CHECK_NEAR(cell(map, "share", 0), 0.5, 1e-9);
        CHECK_NEAR(cell(map, "area_km2", 2) * 1e6 / areaM2({170, 4, 185, 8}), 1, 1e-9);
        // The layers end at 25, 125 and 275 m.
        const Result volume =
            run("histogram", sea(),
                plus(t, {{"region", "170,0,171,1"}, {"time", "0"}, {"range", "-20,0"}, {"bins", "2"}}));
        CHECK_NEAR(cell(volume, "share", 0), 150 / 275.0, 1e-9);
    }

    void anIsosurfaceIsLinearBetweenLevels() {
        const Result result = run("isosurface", sea(), plus(t, {{"value", "0"}}));
        CHECK_NEAR(valueOf(*result.maps[0], {172.5, 3.5}, 1), 115, 1e-4);
        QVERIFY(std::isnan(valueOf(*result.maps[0], {172.5, -8.5})));
    }

    void formulas() {
        CHECK_NEAR(computed("x = -2^2 + sqrt(abs(t * 2)) * (top > 3 ? 1 : 0) + log(exp(2)) + 1e-1"),
                   std::sqrt(23.0) - 1.9, 1e-5);
        CHECK_NEAR(computed("x = top + t + depth / 10 - 2 * lat - lon + month + year", {172.5, 3.5}, 1, 2),
                   3.5 + 2 - 170 + 2001, 1e-3);
        QCOMPARE(computed("a = top * 2\nb = a ** 2"), 49.0);
        QVERIFY(std::isnan(computed("x = top > 100 ? 1 : 0", {-171, 0})));
        QCOMPARE(computed("x = missing(top) ? 7 : top", {-171, 0}), 7.0);
        QVERIFY(std::isnan(computed("x = 1 / (top - 3.5)")));
        const std::string other = cellsOver({160, -20, -160, 20}, 4)
                                      .variable("odd name", {"lat", "lon"}, [](At at) { return at["lat"]; })
                                      .write();
        CHECK_NEAR(computed("x = top - \"" + other + ":odd name\""), 0, 1e-5);
        const auto fault = [](const char* formula) { return faultOf("calc", sea(), {{"expr", formula}}); };
        CHECK_CONTAINS(fault("x = top +"), "cannot be read");
        CHECK_CONTAINS(fault("x = tpo"), "no variable tpo");
        CHECK_CONTAINS(fault("x = (top = 3)"), "compare with ==");
        CHECK_CONTAINS(fault("top * 2"), "NAME = FORMULA");
    }

    void aFormulaIsAVariableOfItsSource() {
        SourceSpec source = sea();
        source.overrides = {
            {"a.formula", "b + 1"}, {"a.units", "K"}, {"b.formula", "top * 2"}, {"c.formula", "c + 1"}};
        const Result result = run("probe", source, {{"var", "a"}, {"at", "172.5,3.5"}});
        QCOMPARE(cell(result, "value"), 8.0);
        QCOMPARE(cell<std::string>(result, "units"), "K");
        CHECK_CONTAINS(faultOf("mean", source, {{"var", "c"}}), "c cannot be read");
    }

    void seedsFromATableCarrySamples() {
        const Options options = {
            {"seeds", textFile("Station;Longitude;Latitude;Depth (m)\nA;179,5;1,25;75\nlost;20;0;0\n")},
            {"days", "3"},
            {"sample", "t\ntop"}};
        const Result result = run("advect", sea(), options);
        QCOMPARE(result.table.rows.size(), 4U);
        QCOMPARE(cell<std::string>(result, "id", 3), "A");
        CHECK_NEAR(cell(result, "t", 3), linear(3, 75, 1.25, 182.5), 1e-3);
        CHECK_CONTAINS(notesOf(result), "line 3");

        int file = 0, variable = 0;
        std::array<char, 11> kind{};
        std::array<double, 4> lon{};
        QCOMPARE(nc_open(writtenBy("advect", sea(), options).paths[0].c_str(), NC_NOWRITE, &file), NC_NOERR);
        nc_get_att_text(file, NC_GLOBAL, "featureType", kind.data());
        nc_inq_varid(file, "lon", &variable);
        nc_get_var_double(file, variable, lon.data());
        nc_close(file);
        QCOMPARE(kind.data(), "trajectory");
        CHECK_NEAR(lon[3], -177.5, 1e-3);
    }

    void seedsFromShapes() {
        const Result line = run("advect", sea(), {{"line", "172,-4,172,4"}, {"count", "4"}, {"days", "1"}});
        CHECK_NEAR(cell(line, "lat", 6), 3, 1e-3);
        const Result triangle =
            run("advect", sea(), {{"region", "172,0,176,0,172,4"}, {"count", "200"}, {"days", "-1"}});
        for (size_t row = 0; row < 400; row += 2)
            QCOMPARE_LE(cell(triangle, "lon", row) - 172 + cell(triangle, "lat", row), 4.001);
    }

    void diffusionSpreadsAsTheoryHasItAndIsSeeded() {
        const Options options = {{"line", "174,0,174.001,0"},
                                 {"count", "4000"},
                                 {"depth", "100"},
                                 {"days", "2"},
                                 {"every", "48"},
                                 {"diffusivity", "1000"},
                                 {"vertical-diffusivity", "1e-3"}};
        const Result result = run("advect", sea(), options);
        std::array<double, 3> squares{};
        for (size_t row = 1; row < 8000; row += 2) {
            const std::array away = {(cell(result, "lon", row) - 176) * metresPerDegree,
                                     cell(result, "lat", row) * metresPerDegree,
                                     1000 * (cell(result, "depth", row) - 100)};
            for (size_t k = 0; k < 3; ++k) squares[k] += away[k] * away[k] / 4000;
        }
        for (const double variance : squares) CHECK_NEAR(variance / (2 * 1000 * 2 * secondsPerDay), 1, 0.07);
        QVERIFY(run("advect", sea(), options).table.rows == result.table.rows);
        QVERIFY(run("advect", sea(), plus(options, {{"seed", "2"}})).table.rows != result.table.rows);
    }
};

QTEST_GUILESS_MAIN(LookingTest)
#include "looking_test.moc"
