// Trends, correlations, climatologies, composites and filled gaps.
#include <QTest>
#include <random>

#include "analysis/statistics/running_trend.h"
#include "data/core/at_exit.h"
#include "data/core/memory.h"
#include "data/core/text.h"
#include "tests/analysis/made_fields.h"
#include "tests/support/property.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

const GeoBox sea = {0, 0, 4, 4};

double cycle(At at) { return 5 * std::sin(at["time"] * std::numbers::pi / 6); }

SourceSpec seriesOf(const NetcdfBuilder::Values& values, int months = 60, double degrees = 2) {
    return {{monthly(cellsOver(sea, degrees), months)
                 .variable("v", mapAxes, values, {{"units", "mg m-3"}})
                 .write()}};
}

// Noise that each step keeps that share of, for each of 400 cells.
SourceSpec redNoise(double memory) {
    auto engine =
        std::make_shared<std::mt19937>(1);  // NOLINT(bugprone-random-generator-seed): tests are seeded
    auto last = std::make_shared<std::vector<double>>(400);
    return seriesOf(
        [=](At at) {
            double& value = (*last)[at.index("lat") * 20 + at.index("lon")];
            return value = memory * value + (*engine)() / 4294967296.0 - 0.5;
        },
        240, 0.2);
}

double shareBelow(const Field& p, float limit) {
    return std::ranges::count_if(readAll(p), [&](float value) { return value < limit; }) / 400.0;
}

}  // namespace

class ChangeTest : public QObject {
    Q_OBJECT

private slots:
    void aCycleIsNoTrendEvenWithGaps() {
        // The east has no summers in its first years.
        const SourceSpec source = seriesOf([](At at) {
            return at["lon"] > 2 && at["time"] < 30 && cycle(at) > 2 ? NAN
                                                                     : 20 + cycle(at) + 0.3 * at["time"] / 12;
        });
        for (const char* method : {"least-squares", "theil-sen"}) {
            const SourceSpec maps = writtenBy("trend", source, {{"method", method}});
            for (const LonLat place : {LonLat{1, 1}, {3, 1}}) {
                CHECK_NEAR(valueOf(maps, "slope", place), 0.3, 1e-5);
                QCOMPARE(valueOf(maps, "significant", place), 1.0);
            }
            CHECK_NEAR(valueOf(maps, "slope_percent", {1, 1}), 100 * 0.3 / 20.75, 1e-4);
            QCOMPARE(openSource(maps)->field("slope")->info().units, "mg m-3 yr-1");
        }
        QCOMPARE_GT(std::abs(valueOf(writtenBy("trend", source, {{"cycle", "keep"}}), "slope", {1, 1}) - 0.3),
                    0.1);
        const Result regions = run("trend", source, {{"region", "0,0,2,4\n2,0,4,4"}});
        QCOMPARE(regions.table.rows.size(), 4U);
        for (size_t row = 0; row < 4; ++row) CHECK_NEAR(cell(regions, "slope", row), 0.3, 1e-5);
        CHECK_CONTAINS(faultOf("trend", source, {{"time", "2000"}}), "less than two years");
    }

    void aCycleAloneHasNoTrend() {
        const SourceSpec source =
            seriesOf([](At at) { return 7 * std::sin(at.index("time") % 12 + at["lon"]); }, 120);
        const Result result = run("trend", source);
        QCOMPARE(cell(result, "significant_share"), 0.0);
        QCOMPARE(cell(result, "p_value"), 1.0);
    }

    // Monthly means alone would leave a saw of a quarter of the amplitude.
    void shortStepsLoseTheirWholeCycle() {
        for (const int days : {1, 8}) {
            const auto wave = [](At at) {
                return 10 * std::sin(at["time"] / 365 * 2 * std::numbers::pi + 1);
            };
            const SourceSpec source = {
                {cellsOver(sea, 2)
                     .time(evenly(days / 2.0, days, 1095 / days), "days since 2000-01-01", "noleap")
                     .variable("a", mapAxes, wave)
                     .variable("b", mapAxes, [=](At at) { return at.index("time") == 100 ? NAN : wave(at); })
                     .variable("c", mapAxes,
                               [=](At at) { return wave(at) + (at.index("time") % 2 == 0 ? 0.1 : -0.1); })
                     .variable("d", mapAxes,
                               [=](At at) { return wave(at) + (at.index("time") % 4 < 2 ? 0.1 : -0.1); })
                     .write()}};
            const Result anomaly = run("anomaly", source, {{"var", "a"}});
            for (size_t row = 0; row < anomaly.table.rows.size(); ++row)
                CHECK_NEAR(cell(anomaly, "a", row), 0, 0.002);
            CHECK_NEAR(cell(run("fill", source, {{"var", "b"}}), "b", 100), valueOf(source, "a", {1, 1}, 100),
                       0.02);
            CHECK_NEAR(cell(run("correlate", source, {{"var", "c"}, {"with", "d"}}), "correlation"), 0, 0.1);
        }
    }

    void onePassGivesWhatTheWholeSeriesDoes() {
        QVERIFY(holds([] {
            // Days or months, with some absent.
            const double length = any(0, 1) == 0 ? 30 * secondsPerDay : 11 * secondsPerDay;
            FieldInfo info = {.time = TimeAxis{Calendar::Day360}};
            for (int k = 0; k < 90; ++k) {
                if (k == 0 || k == 89 || any(0, 9) > 0)
                    info.time->steps.push_back({(k + 0.5) * length, k * length, (k + 1) * length});
            }
            const TimeDesign design(info, any(0, 1) == 1);
            std::vector<float> values(design.steps.size());
            for (float last = 1000; float& value : values) value = last += any(-100, 110) / 50.F;
            RunningTrend running(design, 1);
            for (size_t k = 0; k < values.size(); ++k)
                running.add(k, std::array{std::span<const float>(&values[k], 1)}, {0, 1});
            Series series;
            design.fill(series, [&](size_t step) { return values[step]; });
            const TrendFit a = leastSquares(running.sumsAt(0), true);
            const TrendFit b = leastSquares(series, true);
            RC_ASSERT(std::abs(a.slope - b.slope) < 1e-8 && std::abs(a.mean - b.mean) < 1e-8);
            RC_ASSERT((std::isnan(a.degreesOfFreedom)
                           ? std::isnan(b.degreesOfFreedom)
                           : std::abs(a.degreesOfFreedom - b.degreesOfFreedom) < 1e-6 &&
                                 std::abs(a.p - b.p) < 1e-6));
        }));
    }

    void noiseWithAMemoryIsSeldomSignificant() {
        const SourceSpec noise = redNoise(0.7);
        const Result allowed = run("trend", noise);
        CHECK_NEAR(shareBelow(*allowed.maps[1], 0.05F), 0.055, 0.035);
        QCOMPARE_LT(cell(allowed, "significant_share"), 0.01);
        QCOMPARE_GT(shareBelow(*run("trend", noise, {{"autocorrelation", "ignore"}}).maps[1], 0.05F), 0.3);
    }

    void aSmallBudgetChangesNothing() {
        const SourceSpec noise = redNoise(0.3);
        for (const char* method : {"least-squares", "theil-sen"}) {
            const std::vector<float> roomy = readAll(*run("trend", noise, {{"method", method}}).maps[1]);
            const AtExit restore([] { setMemoryBudget(0); });
            setMemoryBudget(40'000);
            QCOMPARE(readAll(*run("trend", noise, {{"method", method}}).maps[1]), roomy);
        }
    }

    void correlationLeavesOutTheSharedCycle() {
        // SciPy's pearsonr gives 0.8 and p = 0.10408803866182788 for these.
        const std::array a = {1, 2, 3, 4, 5}, b = {2, 1, 4, 3, 5};
        const auto yearly = [](const auto& values, double cycles) {
            return [=](At at) { return values[at.index("time") / 12] + cycles * cycle(at); };
        };
        const Options other = {{"with", seriesOf(yearly(b, -9), 60, 1).paths[0]}};
        const Result result = run("correlate", seriesOf(yearly(a, 1)), other);
        CHECK_NEAR(cell(result, "correlation"), 0.8, 1e-5);
        CHECK_NEAR(valueOf(*result.maps[0], {1, 1}), 0.8, 1e-5);
        QCOMPARE_LT(
            cell(run("correlate", seriesOf(yearly(a, 1)), plus(other, {{"cycle", "keep"}})), "correlation"),
            -0.8);
        const SourceSpec years = writtenBy("composite", seriesOf(yearly(a, 1)), {{"by", "year"}});
        CHECK_NEAR(cell(run("correlate", years, plus(other, {{"var", "v"}, {"autocorrelation", "ignore"}})),
                        "p_value"),
                   0.10408803866, 1e-5);
    }

    void climatologyAndAnomaly() {
        const SourceSpec source = seriesOf([](At at) { return cycle(at) + std::floor(at["time"] / 12); });
        const Result months = run("climatology", source);
        QCOMPARE(months.table.rows.size(), 12U);
        CHECK_NEAR(cell(months, "v", 2), 2 + 5 * std::sin(2.5 * std::numbers::pi / 6), 1e-6);
        CHECK_NEAR(cell(run("climatology", source, {{"by", "season"}}), "v"),
                   2 + 5 * std::sin(1.5 * std::numbers::pi / 6) / 3, 1e-6);
        CHECK_NEAR(cell(run("anomaly", source), "v", 50), 2, 1e-6);
        CHECK_NEAR(cell(run("anomaly", source, {{"base", "2000/2001"}, {"time", "2004"}}), "v", 3), 3.5,
                   1e-6);
    }

    void aCompositeNeedsItsLeastCount() {
        const SourceSpec days = {{cellsOver(sea, 2)
                                      .time(evenly(0.5, 1, 60))
                                      .variable("v", mapAxes,
                                                [](At at) {
                                                    return at["lon"] > 2 && at.index("time") % 10 != 0
                                                               ? NAN
                                                               : at.index("time");
                                                })
                                      .write()}};
        const SourceSpec months = writtenBy("composite", days, {{"least", "4"}});
        QCOMPARE(valueOf(months, "v", {1, 1}, 1), 45.0);
        QCOMPARE(valueOf(months, "v", {3, 1}, 0), 15.0);
        QVERIFY(std::isnan(valueOf(months, "v", {3, 1}, 1)));
        QCOMPARE(valueOf(months, "count", {3, 1}, 1), 2.0);
    }

    void gapsAreFilledAndFlagged() {
        const auto truth = [](At at) { return cycle(at) + (at["time"] > 24 && at["time"] < 36 ? 4 : 0); };
        const auto isCloud = [](At at) {
            return at["lon"] < 2 ? at.index("time") == 29
                                 : at.index("time") % 12 == 5 || at.index("time") > 40;
        };
        const SourceSpec cloudy = {
            {monthly(cellsOver(sea, 2), 60)
                 .variable("flux", mapAxes,
                           [=](At at) { return at["lat"] > 2 || isCloud(at) ? NAN : truth(at); },
                           {{"units", "mol m-2 yr-1"}, {"positive", "up"}})
                 .write()}};
        CHECK_CONTAINS(faultOf("budget", cloudy, {}), "fill");
        const SourceSpec filled = writtenBy("fill", cloudy, {});
        // Its month's mean lacks the warm year, and its neighbours' anomalies are four fifths of that.
        const auto sine = [](double month) { return 5 * std::sin(month * std::numbers::pi / 6); };
        CHECK_NEAR(valueOf(filled, "flux", {1, 1}, 29), sine(29.5) + 3.2, 1e-5);
        QCOMPARE(valueOf(filled, "filled", {1, 1}, 29), 1.0);
        QCOMPARE(valueOf(filled, "filled", {1, 1}, 28), 0.0);
        QCOMPARE(valueOf(filled, "flux", {1, 1}, 28), valueOf(cloudy, "flux", {1, 1}, 28));
        // June is never seen here, so it lies between May and July.
        CHECK_NEAR(valueOf(filled, "flux", {3, 1}, 53), (sine(4.5) + 1 + sine(6.5) + 4.0 / 3) / 2, 1e-5);
        QCOMPARE(valueOf(filled, "filled", {3, 1}, 53), 2.0);
        QVERIFY(std::isnan(valueOf(filled, "flux", {1, 3}, 29)));
        QCOMPARE(cell(run("budget", filled), "coverage"), 1.0);
    }
};

QTEST_GUILESS_MAIN(ChangeTest)
#include "change_test.moc"
