// Budgets against arithmetic, and against the Takahashi climatology.
#include <QTest>

#include "data/core/text.h"
#include "tests/analysis/running.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

// What 1 g/m2 over the whole sphere weighs.
constexpr double globeTg = 4 * std::numbers::pi * earthRadiusM * earthRadiusM / 1e12;

NetcdfBuilder globe() {
    NetcdfBuilder builder(scratchPath());
    builder.lat(evenly(-67.5, 45, 4)).lon(evenly(22.5, 45, 8));
    return builder;
}

SourceSpec withFlux(NetcdfBuilder builder, const NetcdfBuilder::Values& values,
                    const std::string& units = "g C m-2 month-1", const std::string& positive = "up") {
    builder.variable("flux", {"time", "lat", "lon"}, values, {{"units", units}, {"positive", positive}});
    return {{builder.write()}};
}

// Months from January 2000, in a calendar of equal months.
NetcdfBuilder monthly(const std::vector<double>& months) {
    return globe().time(months, "months since 2000-01-01", "360_day");
}

double one(At /*unused*/) { return 1; }

std::string faultOf(const SourceSpec& source, const Options& options = {}) {
    return errorOf([&] { run("budget", source, options); }).what();
}

}  // namespace

class BudgetTest : public QObject {
    Q_OBJECT
private slots:
    void uptakeAndReleaseArePositiveIntoTheAir() {
        // Into the sea: 3 in the north, -1 in the south.
        const SourceSpec source = withFlux(
            monthly({0, 1}), [](At at) { return at["lat"] > 0 ? 3 : -1; }, "g C m-2 month-1", "down");
        const Result result = run("budget", source);
        QCOMPARE(cell<std::string>(result, "period"), "2000-01-01T00:00:00/2000-03-01T00:00:00");
        QCOMPARE(cell(result, "uptake_TgC"), -3 * globeTg);
        QCOMPARE(cell(result, "release_TgC"), globeTg);
        QCOMPARE(cell(result, "net_TgC"), -2 * globeTg);
        QCOMPARE(cell(result, "net_TgC_per_yr"), -12 * globeTg);
        QCOMPARE(cell(result, "area_km2"), globeTg * 1e6);
        QCOMPARE(cell(result, "coverage"), 1.0);
    }

    void stepsAreWeightedByTheirMonths() {
        // The time mean of 1..12 over the months of 2000, by cftime 1.6.6.
        for (const auto& [calendar, days, mean] :
             {std::tuple("standard", 366, 6.51366120219), {"noleap", 365, 6.52602739726}}) {
            const SourceSpec source = withFlux(
                globe().time(evenly(0, 1, 12), "months since 2000-01-01", calendar),
                [](At at) { return at["time"] + 1; }, "g C m-2 d-1");
            CHECK_NEAR(cell(run("budget", source), "net_TgC") / globeTg / days, mean, 1e-10);
        }
    }

    void aRatePerMonthIsTheSameInShortAndLongMonths() {
        const Result result = run("budget", withFlux(globe().time({0, 31}), one), {{"by", "step"}});
        for (const size_t month : {0, 1}) {
            QCOMPARE(cell(result, "net_TgC", month), globeTg);
            QCOMPARE(cell(result, "net_TgC_per_yr", month), 12 * globeTg);
        }
    }

    void aStepBelongsToTheMiddleOfItsBounds() {
        // December and January, stamped at their ends.
        NetcdfBuilder builder = globe().time({0, 31}).bounds("time", {-31, 0, 0, 31});
        const SourceSpec source =
            withFlux(builder, [](At at) { return at.index("time") + 1; }, "g C m-2 d-1");
        const Result years = run("budget", source, {{"by", "year"}});
        QCOMPARE(cell<std::string>(years, "period", 0), "1999");
        QCOMPARE(cell(years, "net_TgC", 0), 31 * globeTg);
        QCOMPARE(cell(years, "net_TgC", 1), 62 * globeTg);
        CHECK_CONTAINS(join(years.notes), "not whole");
        QCOMPARE(cell(run("budget", source, {{"time", "2000-01"}}), "net_TgC"), 62 * globeTg);
    }

    void regionsCountByTheFractionCovered() {
        const SourceSpec source = withFlux(monthly({0, 1}), one);
        for (const char* region : {"170,0,-170,30", "170,0,190,30", "-7,-30,13,0"}) {
            const Result result = run("budget", source, {{"region", region}, {"time", "0"}});
            QCOMPARE(cell(result, "net_TgC"), globeTg / 18 / 4);
        }
    }

    void landIsNoGap() {
        const Result result =
            run("budget", withFlux(monthly({0, 1}), [](At at) { return at["lon"] < 90 ? NAN : 1; }));
        QCOMPARE(cell(result, "coverage"), 1.0);
        QCOMPARE(cell(result, "net_TgC"), 1.5 * globeTg);
    }

    void gapsInSpaceMustBeChosenFor() {
        const auto cloudy = [](At at) { return at["time"] == 1 && at["lat"] > 0 ? NAN : at["time"] + 1; };
        const SourceSpec source = withFlux(monthly({0, 1}), cloudy);
        CHECK_CONTAINS(faultOf(source), "only 75%");
        const Result observed = run("budget", source, {{"gaps", "observed"}});
        QCOMPARE(cell(observed, "net_TgC"), 2 * globeTg);
        QCOMPARE(cell(observed, "coverage"), 0.75);
        QCOMPARE(cell(run("budget", source, {{"gaps", "scale"}}), "net_TgC"), 3 * globeTg);
        // The cloud is a gap even where no clear step is asked for.
        CHECK_CONTAINS(faultOf(source, {{"time", "1"}}), "only 50%");
    }

    void anAbsentStepIsAGapLikeAnEmptyOne() {
        const SourceSpec absent = withFlux(monthly({10, 11, 13, 14}), one);
        const SourceSpec empty =
            withFlux(monthly({10, 11, 12, 13, 14}), [](At at) { return at["time"] == 12 ? NAN : 1; });
        for (const SourceSpec& source : {absent, empty}) {
            CHECK_CONTAINS(faultOf(source), "--gaps");
            const Result observed = run("budget", source, {{"gaps", "observed"}});
            QCOMPARE(cell(observed, "coverage"), 0.8);
            QCOMPARE(cell(observed, "net_TgC"), 4 * globeTg);
            QCOMPARE(cell(observed, "net_TgC_per_yr"), 12 * globeTg);
            QCOMPARE(cell(run("budget", source, {{"gaps", "scale"}}), "net_TgC"), 5 * globeTg);
            QCOMPARE(cell(run("budget", source, {{"gaps", "scale"}, {"time", "2001"}}), "coverage"), 2 / 3.0);
            QCOMPARE(cell(run("budget", source, {{"gaps", "scale"}, {"by", "year"}}), "net_TgC", 1),
                     3 * globeTg);
            QCOMPARE(cell(run("budget", source, {{"time", "2000"}}), "coverage"), 1.0);
        }
    }

    void aYearWithNoDataIsEmptyAndNotZero() {
        const Result result =
            run("budget", withFlux(monthly({10, 11, 24}), one), {{"by", "year"}, {"gaps", "scale"}});
        QCOMPARE(cell<std::string>(result, "period", 1), "2001");
        QVERIFY(std::isnan(cell(result, "net_TgC", 1)));
        QCOMPARE(cell(result, "coverage", 1), 0.0);
    }

    void withoutALengthOfTimeThereIsOnlyTheRate() {
        const AttributeValues attributes{{"units", "mmol m-2 d-1"}, {"positive", "up"}};
        const SourceSpec timeless{{globe().variable("flux", {"lat", "lon"}, one, attributes).write()}};
        for (const SourceSpec& source : {timeless, withFlux(globe().time({14}), one, "mmol m-2 d-1")}) {
            const Result result = run("budget", source);
            QCOMPARE(cell(result, "net_TgC_per_yr"), 4.38701775 * globeTg);
            QVERIFY(std::isnan(cell(result, "net_TgC")));
        }
    }

    void whatWouldBeAWrongNumberIsRefused() {
        CHECK_CONTAINS(faultOf(withFlux(monthly({0, 1}), [](At) { return NAN; })),
                       "every value of flux is missing");
        CHECK_CONTAINS(faultOf(withFlux(globe().time({5, 10}).bounds("time", {0, 10, 5, 15}), one)),
                       "overlap");
        CHECK_CONTAINS(faultOf(withFlux(monthly({0, 1}), one, "mol m-2 s-1", "")), "flux.positive");
        CHECK_CONTAINS(faultOf(withFlux(monthly({0, 1}), one, "uatm")), "flux.units");
    }

    void takahashiClimatology() {
        const std::string folder = realData("co2/takahashi09");
        if (folder.empty()) QSKIP("the real data are not on this machine");
        const SourceSpec source{{folder}, {{"CO2flux.units", "g C m^-2 mon^-1"}, {"CO2flux.positive", "up"}}};
        // The sum of value times area over the twelve files, by netCDF4 and NumPy.
        CHECK_NEAR(cell(run("budget", source), "net_TgC"), -1395.1118, 1e-3);
        QCOMPARE(errorOf([&] { run("budget", {{folder}}); }).questions.size(), 2);
    }
};

QTEST_APPLESS_MAIN(BudgetTest)
#include "budget_test.moc"
