// Inputs that are mislabelled, ambiguous or spelled another way give the right result or a message.
#include <QTest>

#include "data/table/text_table.h"
#include "tests/analysis/made_fields.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

const GeoBox sea = {0, 0, 4, 4};

std::string input(const NetcdfBuilder::Values& values, const AttributeValues& attributes,
                  double degrees = 1) {
    return cellsOver(sea, degrees).variable("v", {"lat", "lon"}, values, attributes).write() + ":v";
}

SourceSpec mapOf(const AttributeValues& attributes, const GeoBox& box = sea) {
    return {{cellsOver(box, 2).variable("v", {"lat", "lon"}, all(340), attributes).write()}};
}

const AttributeValues intoTheAir = {{"units", "g C m-2 yr-1"}, {"positive", "up"}};

}  // namespace

class MistakesTest : public QObject {
    Q_OBJECT

private slots:
    void inputsThatAreSomethingElseAreRefused() {
        const auto fault = [](const Options& options) {
            return faultOf("flux", mapOf({{"units", "uatm"}}),
                           plus({{"pco2-sea", "v"},
                                 {"xco2", "400"},
                                 {"pressure", "1013"},
                                 {"sst", "5"},
                                 {"salinity", "34"},
                                 {"wind", "8"}},
                                options));
        };
        CHECK_CONTAINS(fault({{"ice", input(all(0.8), {{"units", "%"}})}}), "never above 1");
        CHECK_CONTAINS(
            fault({{"ice", input([](At at) { return at["lat"] > 3 ? 90 : 0.5; }, {{"units", "1"}})}}),
            "too large");
        CHECK_CONTAINS(
            fault({{"wind", input([](At at) { return at["lat"] > 3 ? -6 : 6; }, {{"units", "m/s"}})}}),
            "negative");
        CHECK_CONTAINS(
            fault({{"wind", input(all(6), {{"units", "m/s"}, {"long_name", "Monthly mean wind"}})}}),
            "understate");
        CHECK_CONTAINS(fault({{"xco2", input(all(6e-4), {{"units", "kg kg-1"}})}}), "not a mole fraction");
    }

    void carbonComesInManyUnits() {
        const SourceSpec ocean = {
            {cellsOver(sea, 1).depth({5, 15}).variable("t", {"depth", "lat", "lon"}, all(1)).write()}};
        for (const auto& [value, units] :
             {std::pair(82.0, "µM"), {80, "umol/kg"}, {0.984902, "mg/L"}, {984.902, "mg C m-3"}}) {
            const Options options = {
                {"surface", input(all(value), {{"units", units}})}, {"profile", "uniform"}, {"like", "t"}};
            CHECK_NEAR(cell(run("doc", ocean, options), "doc"), 82, 1e-4);
        }
        // That would be of calcium carbonate.
        const Options byMass = {{"alkalinity", input(all(115), {{"units", "mg/L"}})},
                                {"dic", "2000"},
                                {"sst", "20"},
                                {"salinity", "35"}};
        CHECK_CONTAINS(faultOf("pco2", ocean, byMass), "mg/L");
    }

    void anEdgeThatMayGoEitherWayIsRefused() {
        const SourceSpec world = mapOf(intoTheAir, {});
        for (const char* band :
             {"20,-30,290,-30,290,30,20,30", "0,-9,359,-9,359,9,0,9", "-179.9,0,179.9,0,179.9,9,-179.9,9"})
            CHECK_CONTAINS(faultOf("budget", world, {{"region", band}}), "either way");
        const auto area = [&](const char* region) {
            return cell(run("budget", world, {{"region", region}}), "area_km2");
        };
        CHECK_NEAR(area("160,-4,-150,-4,-150,4,160,4") / (areaM2({160, -4, -150, 4}) / 1e6), 1, 1e-9);
        CHECK_NEAR(area("Red Sea + Gulf of Aden") / (area("Red Sea") + area("Gulf of Aden")), 1, 1e-3);
    }

    // West of 1°E is land, which is half of the flux's western cells.
    void aMaskDoesNotDiscountTheCoastAgain() {
        const Options options = {
            {"region", input([](At at) { return at["lon"] < 1   ? 0
                                                : at["lat"] < 1 ? 1
                                                                : 2; }, {})},
            {"sea-fraction", input([](At at) { return at["lon"] < 1 ? NAN : 1; }, {{"units", "1"}}, 0.5)}};
        const Result result = run("budget", mapOf(intoTheAir), options);
        CHECK_NEAR(cell(result, "area_km2", 0) / (areaM2({1, 0, 4, 1}) / 1e6), 1, 1e-6);
        CHECK_NEAR(cell(result, "area_km2", 1) / (areaM2({1, 1, 4, 4}) / 1e6), 1, 1e-6);
    }

    void noRowIsTakenForUnits() {
        for (const char* first : {"a,2.8e4,1.5E+02", "a,1,1", "a,NA,NA"})
            QCOMPARE(
                TextTable(textFile(std::string("id,lon,lat\n") + first + "\nb,3,4\n"), {"lon"}).rowCount(),
                2U);
        QCOMPARE(TextTable(textFile("time,t,s\nUTC,degC,1\n2010,3,4\n"), {"time"}).units({"t"}), "degC");
    }

    void monthsMayHaveNames() {
        const std::vector<Interval> times =
            TextTable::dated(textFile("date,v\n2010-07-05,1\n5 Jul 2010,1\n05-July-2010,1\nJUL 2010,1\n"))
                .times();
        QCOMPARE(times[1].begin, times[0].begin);
        QCOMPARE(times[2].end, times[0].end);
        QCOMPARE(times[3].end - times[3].begin, 31 * secondsPerDay);
    }
};

QTEST_GUILESS_MAIN(MistakesTest)
#include "mistakes_test.moc"
