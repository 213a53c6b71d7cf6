// Regions of every kind, and budgets and comparisons over them. Expected areas are integrals on the sphere.
#include <QTest>

#include "data/core/text.h"
#include "data/grid/shape.h"
#include "tests/analysis/made_fields.h"
#include "tests/support/property.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

const AttributeValues intoTheAir = {{"units", "mol m-2 yr-1"}, {"positive", "up"}};

const SourceSpec& earth() {
    static const SourceSpec source = {
        {cellsOver({}, 5).variable("flux", {"lat", "lon"}, all(1), intoTheAir).write()}};
    return source;
}

// Turned by 30 degrees, around the dateline.
const SourceSpec& turned() {
    static const SourceSpec source = {
        {NetcdfBuilder(scratchPath())
             .dimension("y", 60)
             .dimension("x", 60)
             .variable(
                 "lon", {"y", "x"},
                 [](At at) { return wrapLongitude(180 + 0.866 * (at["x"] - 30) - 0.5 * (at["y"] - 30)); },
                 {{"units", "degrees_east"}})
             .variable("lat", {"y", "x"}, [](At at) { return 0.5 * (at["x"] - 30) + 0.866 * (at["y"] - 30); },
                       {{"units", "degrees_north"}})
             .variable("flux", {"y", "x"}, all(1), {{"coordinates", "lon lat"}})
             .write()}};
    return source;
}

double areaIn(const std::string& region, const SourceSpec& source = earth(), size_t row = 0) {
    return 1e6 * cell(run("mean", source, {{"region", region}}), "area_km2", row);
}

// Green's theorem, for edges that are straight in longitude and latitude.
double areaInside(const Path& ring) {
    double sum = 0;
    for (size_t k = 0; k < ring.size(); ++k) {
        const LonLat a = ring[k], b = ring[(k + 1) % ring.size()];
        const double from = a.lat * radiansPerDegree, to = b.lat * radiansPerDegree;
        sum += (b.lon - a.lon) * radiansPerDegree *
               (from == to ? std::sin(from) : (std::cos(from) - std::cos(to)) / (to - from));
    }
    return std::abs(sum) * earthRadiusM * earthRadiusM;
}

std::string textOf(const Path& ring) {
    std::vector<std::string> numbers;
    for (const LonLat place : ring)
        numbers.insert(numbers.end(), {numberText(wrapLongitude(place.lon)), numberText(place.lat)});
    return join(numbers, ",");
}

std::string geoJson(const std::string& geometry, const std::string& more = "") {
    return textFile(R"({"type":"FeatureCollection",)" + more +
                        R"("features":[{"type":"Feature","properties":{"name":"A"},"geometry":)" + geometry +
                        "}]}",
                    "region.geojson");
}

std::string polygon(const std::string& rings) {
    return geoJson(R"({"type":"Polygon","coordinates":)" + rings + "}");
}

}  // namespace

class RegionsTest : public QObject {
    Q_OBJECT

private slots:
    void anyTriangleHasItsArea() {
        QVERIFY(holds([] {
            const double lon = any(-1800, 1800) / 10.0;
            const auto corner = [&] { return LonLat{lon + any(-400, 400) / 10.0, any(-900, 900) / 10.0}; };
            const Path ring = {corner(), corner(), corner()};
            RC_PRE(areaInside(ring) > 1e10);
            RC_ASSERT(std::abs(areaIn(textOf(ring)) - areaInside(ring)) < 1e-5 * areaInside(ring) + 1e7);
        }));
    }

    void theHalvesOfABoxAddUpOnAnyGrid() {
        for (const SourceSpec* source : {&earth(), &turned()}) {
            const double whole = areaIn("171,-7,-168,9", *source);
            CHECK_NEAR(whole / areaM2({171, -7, -168, 9}), 1, 1e-5);
            CHECK_NEAR(
                (areaIn("171,-7,-168,-7,-168,9", *source) + areaIn("171,-7,-168,9,171,9", *source)) / whole,
                1, 1e-8);
        }
    }

    void polygonsMayCrossTheDatelineHoldAPoleOrHaveHoles() {
        const double box = areaM2({170, 0, -170, 10});
        for (const char* rings :
             {"[[[170,0],[-170,0],[-170,10],[170,10],[170,0]]]",
              "[[[170,0],[170,10],[190,10],[190,0],[170,0]]]",
              "[[[170,0],[180,0],[-180,0],[-170,0],[-170,10],[-180,10],[180,10],[170,10],[170,0]]]"})
            CHECK_NEAR(areaIn(polygon(rings)) / box, 1, 1e-9);
        CHECK_NEAR(areaIn(polygon("[[[170,0],[-170,0],[-170,10],[170,10],[170,0]],[[178,2],[-177,2],[-177,4],"
                                  "[178,4],[178,2]]]")) /
                       (box - areaM2({178, 2, -177, 4})),
                   1, 1e-9);
        const double cap = areaM2({-180, 66, 180, 90});
        CHECK_NEAR(areaIn("0,66,120,66,-120,66") / cap, 1, 1e-9);
        CHECK_NEAR(areaIn("10,-66,-110,-66,130,-66") / cap, 1, 1e-9);
        CHECK_NEAR(areaIn(polygon("[[[-180,66],[180,66],[180,90],[-180,90],[-180,66]]]")) / cap, 1, 1e-9);
        CHECK_NEAR(
            areaIn(polygon("[[[0,66],[120,66],[-120,66],[0,66]],[[0,80],[120,80],[-120,80],[0,80]]]")) /
                areaM2({-180, 66, 180, 80}),
            1, 1e-9);
        // A bow tie is its two triangles.
        CHECK_NEAR(areaIn("0,0,10,10,10,0,0,10") / (2 * areaInside({{0, 0}, {5, 5}, {0, 10}})), 1, 1e-5);
    }

    void aProjectedPolygonIsStraightInItsOwnMap() {
        // A square around the pole, in an equal-area projection.
        const std::string file = geoJson(
            R"({"type":"Polygon","coordinates":[[[-1e6,-1e6],[1e6,-1e6],[1e6,1e6],[-1e6,1e6],[-1e6,-1e6]]]})",
            R"("crs":{"type":"name","properties":{"name":"EPSG:6931"}},)");
        CHECK_NEAR(areaIn(file) / 4e12, 1 - 0.009, 0.001);  // the ellipsoid is flatter there
    }

    void aMaskMayLieOnAnotherGrid() {
        const std::string mask =
            cellsOver({0, 0, 12, 12}, 2)
                .variable(
                    "basin", {"lat", "lon"}, [](At at) { return at["lat"] > 8   ? 0
                                                                : at["lon"] < 4 ? 1
                                                                                : 7; },
                    {{"flag_values", Numbers{SampleType::Int16, {1, 7}}}, {"flag_meanings", "west east"}},
                    {SampleType::Int16})
                .write();
        const Result both = run("mean", earth(), {{"region", mask}});
        QCOMPARE(both.table.rows.size(), 2U);
        QCOMPARE(cell<std::string>(both, "region", 1), "east");
        CHECK_NEAR(1e6 * cell(both, "area_km2") / areaM2({0, 0, 4, 8}), 1, 1e-6);
        for (const char* name : {":7", ":east", ":basin:7"})
            CHECK_NEAR(areaIn(mask + name) / areaM2({4, 0, 12, 8}), 1, 1e-6);
        CHECK_CONTAINS(faultOf("mean", earth(), {{"region", mask + ":north"}}), "choose one of");
    }

    void seasAreKnownByName() {
        // The Black Sea has about 0.42 million km², and the ocean 361.9.
        CHECK_NEAR(areaIn("black sea") / 4.2e11, 1, 0.03);
        const Result seas = run("mean", earth(), {{"region", "seas"}});
        double total = 0;
        for (size_t row = 0; row < seas.table.rows.size(); ++row) total += cell(seas, "area_km2", row);
        CHECK_NEAR(total / 361.9e6, 1, 0.01);
        CHECK_CONTAINS(faultOf("mean", earth(), {{"region", "China"}}), "East China Sea");
    }

    void aCoastIsNotDiscountedTwice() {
        // The one cell holds all of the Black Sea and no other, so all of its sea is that.
        const SourceSpec source = {
            {NetcdfBuilder(scratchPath())
                 .lat({43, 53})
                 .bounds("lat", {41.5, 44.5, 44.5, 60})
                 .lon({35, 100})
                 .bounds("lon", {30, 43, 43, 150})
                 .variable(
                     "flux", {"lat", "lon"},
                     [](At at) { return at.index("lat") + at.index("lon") == 0 ? 1 : NAN; }, intoTheAir)
                 .write()}};
        CHECK_NEAR(
            1e6 *
                cell(run("budget", source, {{"region", "Black Sea"}, {"sea-fraction", "0.7"}}), "area_km2") /
                areaM2({30, 41.5, 43, 44.5}),
            0.7, 1e-6);
    }

    void manyRegionsBySeason() {
        const SourceSpec source = {
            {monthly(cellsOver({0, 0, 20, 10}, 5), 14)
                 .variable(
                     "flux", mapAxes, [](At at) { return at["lon"] < 10 ? at.index("time") : -1; },
                     intoTheAir)
                 .write()}};
        const Result result =
            run("budget", source, {{"region", "0,0,10,10\n10,0,20,10\n50,0,60,10"}, {"by", "season"}});
        QCOMPARE(result.table.rows.size(), 15U);
        const double tgPerMonth = areaM2({0, 0, 10, 10}) * 12.011e-12 / 12;
        QCOMPARE(cell<std::string>(result, "period", 4), "2001-DJF");
        CHECK_NEAR(cell(result, "net_TgC", 4), (11 + 12 + 13) * tgPerMonth, 1e-9);
        CHECK_NEAR(cell(result, "uptake_TgC", 6), -3 * tgPerMonth, 1e-9);
        QVERIFY(std::isnan(cell(result, "net_TgC", 12)));
        CHECK_CONTAINS(notesOf(result), "season is not whole");
    }

    void badRegionsNameTheirCause() {
        const auto fault = [](const std::string& region) {
            return faultOf("mean", earth(), {{"region", region}});
        };
        CHECK_CONTAINS(fault("0,0,1,1,2,2"), "no area");
        CHECK_CONTAINS(fault("0,0,1,1,2"), "three corners");
        CHECK_CONTAINS(fault("-100,0,100,0,100,10"), "either way round");
        CHECK_CONTAINS(fault("/nowhere/a.geojson"), "does not exist");
        CHECK_CONTAINS(fault(textFile("{nonsense", "a.geojson")), "cannot be read as polygons");
        CHECK_CONTAINS(fault(geoJson(R"({"type":"Point","coordinates":[1,2]})")), "no polygon");
        CHECK_CONTAINS(fault(polygon("[[[0,0],[500000,0],[0,4000000],[0,0]]]")), "not a longitude");
        CHECK_CONTAINS(fault(polygon("[[[0,0],[5,0],[0,4],[0,0]]]") + ":B"), "choose one of A");
    }

    void aNameStaysTextInASpreadsheet() {
        std::ostringstream out;
        writeCsv({{"region"}, {{"=1+1"}, {"-10,0,5,5"}}}, out);
        QCOMPARE(out.str(), "region\n'=1+1\n\"-10,0,5,5\"\n");
    }

    void sourcesAreComparedWhereAndWhenAllHaveValues() {
        const GeoBox box = {0, 0, 20, 20};
        const SourceSpec product = {{monthly(cellsOver(box, 5), 36, 2000, "standard")
                                         .variable("flux", mapAxes, all(-1), intoTheAir)
                                         .write()}};
        // Down, in kg, on a coarser grid, with land in the east and another calendar.
        const std::string a =
            monthly(cellsOver(box, 10), 24, 2001)
                .variable(
                    "fgco2", mapAxes,
                    [](At at) { return at["lon"] > 10 ? NAN : 2 * 0.012011 / (360 * 86400.0); },
                    {{"units", "kg m-2 s-1"},
                     {"standard_name", "surface_downward_mass_flux_of_carbon_dioxide_expressed_as_carbon"}})
                .write();
        const std::string b =
            monthly(cellsOver(box, 2.5), 24, 2000, "standard")
                .variable(
                    "flux", mapAxes, [](At at) { return at.index("time") < 12 ? 50 : -4; }, intoTheAir)
                .write();
        const Options options = {{"with", "A=" + a + "\nB=" + b}};
        const Result result = run("compare", product, options);
        CHECK_CONTAINS(notesOf(result), "2001-01-01T00:00:00/2002-01-01");
        for (size_t row = 0; const auto& [name, mean] : {std::pair("reference", -1.0),
                                                         {"A", -2},
                                                         {"B", -4},
                                                         {"ensemble mean", -3},
                                                         {"ensemble spread", std::sqrt(2.0)}}) {
            QCOMPARE(cell<std::string>(result, "source", row), name);
            CHECK_NEAR(cell(result, "mean", row++), mean, 1e-5);
        }
        CHECK_NEAR(cell(result, "bias", 2), -3, 1e-5);
        CHECK_NEAR(cell(result, "rmse", 3), 2, 1e-5);
        CHECK_NEAR(cell(result, "coverage"), 0.5, 1e-6);
        CHECK_NEAR(cell(result, "net_TgC_per_yr", 1), -2 * areaM2({0, 0, 10, 20}) * 12.011e-12, 1e-3);

        // Rivers of 1 mol a year for each square metre make the product agree with A.
        const Options adjusted = plus(options, {{"river-adjustment", numberText(areaM2(box) * 12.011e-12)}});
        CHECK_NEAR(cell(run("compare", product, adjusted), "rmse", 1), 0, 1e-3);
        const SourceSpec maps = writtenBy("compare", product, options);
        CHECK_NEAR(valueOf(maps, "difference_B", {2, 2}), -3, 1e-5);
        CHECK_NEAR(valueOf(maps, "ensemble_spread", {2, 2}), std::sqrt(2.0), 1e-5);
        QVERIFY(std::isnan(valueOf(maps, "difference", {17, 2})));
        CHECK_CONTAINS(faultOf("compare", product, plus(options, {{"time", "2000"}})), "overlap in time");
    }
};

QTEST_GUILESS_MAIN(RegionsTest)
#include "regions_test.moc"
