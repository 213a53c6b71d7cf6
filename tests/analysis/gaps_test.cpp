// No gap, in space or in time, may shrink a result unnoticed, even after a chain of operations.
#include <QTest>

#include "tests/analysis/made_fields.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

const GeoBox sea = {0, 0, 4, 4};
const AttributeValues intoTheAir = {{"units", "g C m-2 yr-1"}, {"positive", "up"}};
const Options steady = {
    {"pco2-sea", "pco2"}, {"pco2-air", "400"}, {"sst", "15"}, {"salinity", "34"}, {"wind", "8"}};

SourceSpec months(int count, const std::string& name, const NetcdfBuilder::Values& values,
                  const AttributeValues& attributes) {
    return {{monthly(cellsOver(sea, 1), count).variable(name, mapAxes, values, attributes).write()}};
}

// The west is cloudy in the third month.
SourceSpec cloudyPco2() {
    return months(24, "pco2", [](At at) { return at.index("time") == 2 && at["lon"] < 2 ? NAN : 340; },
                  {{"units", "uatm"}});
}

// 0.1 m/s to the east through 100 m, for four days.
SourceSpec channel(const NetcdfBuilder::Values& east, const NetcdfBuilder::Values& carbon) {
    return {{cellsOver(sea, 0.5)
                 .time({0.5, 1.5, 2.5, 3.5})
                 .depth({25, 75})
                 .variable("u", volumeAxes, east,
                           {{"units", "m/s"}, {"standard_name", "eastward_sea_water_velocity"}})
                 .variable("v", volumeAxes, all(0),
                           {{"units", "m/s"}, {"standard_name", "northward_sea_water_velocity"}})
                 .variable("doc", volumeAxes, carbon, {{"units", "millimole_carbon meter-3"}})
                 .write()}};
}

NetcdfBuilder::Values butOnTheSecondDay(double value, double westOf = 4) {
    return [=](At at) { return at.index("time") == 1 && at["lon"] < westOf ? NAN : value; };
}

constexpr double channelSv = 0.1 * 100 * 2 * earthRadiusM * radiansPerDegree / 1e6;  // from 1°N to 3°N
constexpr double tgPerYear = 0.3790383336;                                           // of 1 Sv at 1 mmol m⁻³

}  // namespace

class GapsTest : public QObject {
    Q_OBJECT

private slots:
    void aFluxFileKnowsItsSea() {
        const SourceSpec cloudy = writtenBy("flux", cloudyPco2(), plus(steady, {{"time", "2"}}));
        CHECK_CONTAINS(faultOf("budget", cloudy), "only 50%");
        const std::string eastOnly =
            cellsOver(sea, 1)
                .variable("t", {"lat", "lon"}, [](At at) { return at["lon"] < 1 ? NAN : 15; },
                          {{"units", "degC"}})
                .write();
        const SourceSpec lost =
            writtenBy("flux", cloudyPco2(), plus(steady, {{"time", "0"}, {"sst", eastOnly + ":t"}}));
        CHECK_NEAR(cell(run("budget", lost, {{"gaps", "observed"}}), "coverage"), 0.75, 1e-9);
        QCOMPARE(run("mean", lost).table.rows.size(), 1U);  // with no --var
    }

    // The difference is 60 µatm, so an error of 15 is a quarter of the flux.
    void theErrorInPco2OutlastsFillingAndAveraging() {
        SourceSpec file = writtenBy("flux", cloudyPco2(), plus(steady, {{"pco2-error", "15"}}));
        for (const char* operation : {"fill", "climatology", "composite"}) {
            file = writtenBy(operation, file, {{"var", "flux"}});
            const Result budget = run("budget", file);
            CHECK_NEAR(cell(budget, "uncertainty_TgC") / -cell(budget, "net_TgC"), std::hypot(0.2, 0.25),
                       1e-6);
        }
    }

    void aCompositeStandsOnlyForTheTimeItHas() {
        const SourceSpec source = months(14, "f", all(12), intoTheAir);
        for (const char* by : {"season", "year"})
            CHECK_NEAR(cell(run("budget", writtenBy("composite", source, {{"by", by}})), "net_TgC"),
                       14 * areaM2(sea) / 1e12, 1e-6);
    }

    void fillMakesAbsentStepsAndNoNegativeConcentration() {
        std::vector<double> times = evenly(0.5, 1, 24);
        times.erase(times.begin() + 5, times.begin() + 7);
        const SourceSpec absent = {{cellsOver(sea, 1)
                                        .time(times, "months since 2000-01-01", "360_day")
                                        .variable("f", mapAxes, all(12), intoTheAir)
                                        .write()}};
        CHECK_NEAR(cell(run("budget", writtenBy("fill", absent, {})), "net_TgC"), 24 * areaM2(sea) / 1e12,
                   1e-6);
        // April blooms in the first year alone, so the second year's is far below its mean.
        const auto blooming = [](At at) {
            return at.index("time") == 16 ? NAN : at.index("time") == 3 ? 30 : 0.25;
        };
        QCOMPARE(cell(run("fill", months(24, "chl", blooming, {{"units", "mg m-3"}})), "chl", 16), 0.25);
    }

    void missingIceIsOpenWaterBeforeAnyMean() {
        const auto firstOfThirty = [](At at) { return at.index("time") == 0 ? 0.9 : NAN; };
        const std::string ice = cellsOver(sea, 2)
                                    .time(evenly(0.5, 1, 30), "days since 2000-01-01", "360_day")
                                    .variable("ice", mapAxes, firstOfThirty, {{"units", "1"}})
                                    .write();
        const Options open = plus(steady, {{"time", "0"}, {"missing-ice", "open"}});
        CHECK_NEAR(cell(run("flux", cloudyPco2(), plus(open, {{"ice", ice + ":ice"}})), "net_TgC_per_yr") /
                       cell(run("flux", cloudyPco2(), open), "net_TgC_per_yr"),
                   0.97, 1e-6);
    }

    void aComparisonTakesOnlyWholeSteps() {
        const auto rising = [](At at) { return at.index("time"); };
        const SourceSpec yearly =
            writtenBy("composite", months(24, "f", rising, intoTheAir), {{"by", "year"}});
        const auto biasOf = [](const SourceSpec& reference, const SourceSpec& other) {
            return cell(run("compare", reference, {{"with", "other=" + other.paths[0]}}), "bias", 1);
        };
        CHECK_NEAR(biasOf(yearly, months(19, "f", rising, intoTheAir)), 0, 1e-6);
        CHECK_NEAR(
            biasOf(yearly, months(
                               24, "f", [=](At at) { return at.index("time") < 3 ? NAN : 1.0 * rising(at); },
                               intoTheAir)),
            0, 1e-6);
        const SourceSpec series = months(36, "f", rising, intoTheAir);
        CHECK_NEAR(biasOf(writtenBy("climatology", series, {}), series), 0, 1e-6);
    }

    void aStepWithoutCurrentsIsNoStillWater() {
        const SourceSpec source = channel(butOnTheSecondDay(0.1), all(50));
        CHECK_NEAR(cell(run("transport", source, {{"line", "2,1,2,3"}, {"by", "all"}}), "volume_Sv"),
                   channelSv, 1e-6);
        QVERIFY(std::isnan(cell(run("balance", source, {{"region", "1,1,3,3"}}), "net_Sv", 1)));
        CHECK_CONTAINS(faultOf("advect", source, {{"from", "1,2"}, {"days", "2"}}),
                       "no values at 2000-01-02");
    }

    void aStepWithoutCarbonCarriesAnUnknownAmount() {
        const SourceSpec source = channel(all(0.1), butOnTheSecondDay(50, 2));
        const Result steps = run("transport", source, {{"line", "1,1,1,3"}});
        CHECK_NEAR(cell(steps, "volume_Sv", 1), channelSv, 1e-6);
        QVERIFY(std::isnan(cell(steps, "carbon_TgC_per_yr", 1)));
        CHECK_NEAR(cell(run("transport", source, {{"line", "1,1,1,3"}, {"by", "all"}}), "carbon_TgC_per_yr"),
                   50 * channelSv * tgPerYear, 1e-4);
        CHECK_CONTAINS(faultOf("inventory", source), "50% of the water");
        CHECK_NEAR(cell(run("inventory", source, {{"gaps", "scale"}}), "carbon_TgC", 1),
                   areaM2(sea) * 100 * 50 * 12.011e-15, 1e-4);
        const SourceSpec shallow =
            channel(all(0.1), [](At at) { return at["lon"] < 2 && at["depth"] > 50 ? NAN : 50; });
        const SourceSpec maps = writtenBy("transport-map", shallow, {});
        QVERIFY(std::isnan(valueOf(maps, "transport", {1, 2})));
        CHECK_NEAR(valueOf(maps, "transport", {3, 2}), 0.1 * 100 * 50 * 0.012011, 1e-5);
    }

    void aRiverCountsOnceAndOnDaysWithNoSample() {
        const SourceSpec source = channel(all(0.1), all(50));
        const std::string rivers = textFile(
            "lon,lat,date,discharge,doc (µM)\n1.9,2,2000-01-01,1e3,1e2\n1.9,2,2000-01-02,5e3,\n"
            "1.9,2,2000-01-03,1e3,300\n1.9,2,2000-01-04,1e3,\n");
        const Options options = {{"rivers", rivers}, {"by", "all"}};
        CHECK_NEAR(cell(run("balance", source, plus(options, {{"region", "1,1,2,3"}})), "rivers_TgC_per_yr"),
                   (100 + 5 * 200 + 300 + 300) / 4e3 * tgPerYear, 1e-6);
        QCOMPARE(cell(run("balance", source, plus(options, {{"region", "2,1,3,3"}})), "rivers_Sv"), 0.0);
    }
};

QTEST_GUILESS_MAIN(GapsTest)
#include "gaps_test.moc"
