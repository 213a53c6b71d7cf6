// The ways in which producers give times, and mark values as bad.
#include <QTest>

#include "data/core/text.h"
#include "data/source/source.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

using Overrides = std::map<std::string, std::string>;

double one(At /*unused*/) { return 1; }

NetcdfBuilder square(const std::string& name = "file.nc") {
    NetcdfBuilder builder(scratchPath(name));
    builder.lat({0, 1}).lon({0, 1});
    return builder;
}

std::string along(NetcdfBuilder& builder, const std::string& dimension = "time") {
    return builder.variable("v", {dimension, "lat", "lon"}, one).write();
}

TimeAxis timeOf(const std::vector<std::string>& paths, const Overrides& overrides = {}) {
    return openSource({paths, overrides})->field("v")->info().time.value();
}

bool spans(const TimeAxis& axis, size_t step, const Date& begin, const Date& end) {
    return axis.steps.at(step).begin == toSeconds(axis.calendar, begin) &&
           axis.steps.at(step).end == toSeconds(axis.calendar, end);
}

// One character for each cell: + where it has a value.
std::string kept(const std::string& path, const Overrides& overrides = {}) {
    std::string marks;
    for (const float value : readAll(*openSource({{path}, overrides})->field("v")))
        marks += std::isnan(value) ? '-' : '+';
    return marks;
}

}  // namespace

class ConventionsTest : public QObject {
    Q_OBJECT

private slots:
    void monthsSinceAndYearZero() {
        QVERIFY(spans(timeOf({along(square().time({0.5, 1.5}, "months since 1955-01-01"))}), 1, {1955, 2, 1},
                      {1955, 3, 1}));
        QVERIFY(spans(timeOf({along(square().time({15, 45, 74}, "days since 0000-01-01", "noleap"))}), 1,
                      {0, 2, 1}, {0, 3, 1}));
    }

    void aBareMonthAxis() {
        QVERIFY(spans(timeOf({along(square().axis("month", evenly(1, 1, 12), {}), "month")}), 11, {0, 12, 1},
                      {1, 1, 1}));
        QVERIFY(spans(timeOf({along(square().dimension("month", 12), "month")}), 0, {0, 1, 1}, {0, 2, 1}));
    }

    void meansStampedAtTheirEnd() {
        const std::string bounded = along(square().time({31, 60}).bounds("time", {0, 31, 31, 60}));
        QVERIFY(spans(timeOf({bounded}), 0, {2000, 1, 1}, {2000, 2, 1}));
        const std::string year = along(square().time(evenly(30, 30, 12), "days since 2000-01-01", "360_day"));
        QVERIFY(spans(timeOf({year}), 11, {2000, 12, 1}, {2001, 1, 1}));
        QVERIFY(spans(timeOf({along(square().time({1, 2}))}, {{"time.stamp", "end"}}), 0, {2000, 1, 1},
                      {2000, 1, 2}));
    }

    void timeInGlobalAttributes() {
        const auto month = [](const std::string& start, const std::string& end) {
            return square()
                .global("time_coverage_start", start)
                .global("time_coverage_end", end)
                .variable("v", {"lat", "lon"}, one)
                .write();
        };
        const TimeAxis axis = timeOf({month("20080201T001000Z", "20080301T020000Z"),
                                      month("2007-12-31T23:09:01.000Z", "2008-02-01T01:49:13.000Z")});
        QVERIFY(spans(axis, 0, {2008, 1, 1}, {2008, 2, 1}));
        QVERIFY(spans(axis, 1, {2008, 2, 1}, {2008, 3, 1}));
    }

    void datesInFileNames() {
        const auto file = [](const std::string& name) {
            return square(name).variable("v", {"lat", "lon"}, one).write();
        };
        const std::vector<std::string> paths = {file("v2_chl_201008.nc"), file("v2_chl_201007.nc")};
        QVERIFY(spans(timeOf(paths, {{"*.date_pattern", "%Y%m"}}), 0, {2010, 7, 1}, {2010, 8, 1}));
        CHECK_CONTAINS(errorOf([&] { timeOf(paths, {{"*.date_pattern", "%Y-%m-%d"}}); }).what(),
                       "holds no date");
    }

    void timeWithNoEpochSaysSo() {
        const TimeAxis axis = timeOf({along(square().time({0, 86400}, "second"))});
        QVERIFY(!axis.hasEpoch);
        QCOMPARE(axis.steps[1].instant - axis.steps[0].instant, 86400.0);
    }

    void otherSpellingsOfTime() {
        QVERIFY(spans(timeOf({along(square().time({20100715.5, 20100716.5}, "day as %Y%m%d.%f"))}), 1,
                      {2010, 7, 16}, {2010, 7, 17}));
        QVERIFY(
            spans(timeOf({along(square().time({2000.5, 2001.5}, "year"))}), 1, {2001, 1, 1}, {2002, 1, 1}));
        QVERIFY(timeOf({along(square().axis(
                           "time", {0}, {{"units", "days since 0001-01-01"}, {"calendar_type", "NOLEAP"}}))})
                    .calendar == Calendar::NoLeap);
    }

    void otherSpellingsOfMissing() {
        const auto values = [](At at) {
            return std::array{-9999.0, 1e36, -999.0, 1e20}[at.index("lon") + 2 * at.index("lat")];
        };
        QCOMPARE(kept(square().variable("v", {"lat", "lon"}, values, {{"MissingValue", -9999.0}}).write()),
                 "--++");
    }

    void onlyOneRunIsJoined() {
        const auto joins = [](const std::string& key, const std::string& first, const std::string& second) {
            const std::vector paths = {along(square().time({0}).global(key, first)),
                                       along(square().time({1}).global(key, second))};
            return !contains(errorOf([&] { timeOf(paths); }).cause, "differ in their " + key);
        };
        QVERIFY(joins("experiment_id", "historical", "ssp585"));
        QVERIFY(!joins("experiment_id", "ssp126", "ssp585"));
        QVERIFY(joins("case", "b.e21.BHIST.001", "b.e21.BSSP370.001"));
        QVERIFY(!joins("case", "b.e21.BHIST.001", "b.e21.BHIST.002"));
        QVERIFY(!joins("driving_model_id", "a", "b"));
        const auto member = [](double number) {
            return along(square().time({number}).variable("number", {}, [=](At) { return number; },
                                                          {{"standard_name", "realization"}}));
        };
        CHECK_CONTAINS(errorOf([&] { timeOf({member(0), member(1)}); }).cause, "differ in their number");
    }

    void oneMemberOfAnEnsembleIsChosen() {
        const std::string path =
            square()
                .dimension("member", 3)
                .variable("v", {"lat", "member", "lon"}, [](At at) { return 10 * at["member"] + at["lon"]; })
                .write();
        QCOMPARE(readAll(*openSource({{path}, {{"*.member_index", "2"}}})->field("v")),
                 (std::vector{20.F, 21.F, 20.F, 21.F}));
        for (const char* index : {"", "3", "0.5"})
            QCOMPARE(errorOf([&] { kept(path, {{"*.member_index", index}}); }).questions.at(0).attribute,
                     "member_index");
    }

    void eachFileHasItsOwnPacking() {
        const auto file = [](double day, double scale) {
            return square()
                .time({day})
                .variable("v", {"time", "lat", "lon"}, [=](At) { return 12 / scale; },
                          {{"scale_factor", scale}}, {SampleType::Int16})
                .write();
        };
        QCOMPARE(readAll(*openSource({{file(0, 0.5), file(1, -0.25)}})->field("v")), std::vector(8, 12.F));
    }

    void aQualityVariableMasks() {
        const std::string path =
            square()
                .variable("q", {"lat", "lon"}, [](At at) { return at["lon"] + 2 * at["lat"]; },
                          {{"flag_values", Numbers{SampleType::Int8, {0, 1, 2, 3}}},
                           {"flag_meanings", "no_data bad_data low_quality best_quality"}},
                          {SampleType::Int8})
                .variable("v", {"lat", "lon"}, one, {{"ancillary_variables", "q"}})
                .write();
        QCOMPARE(kept(path), "--++");
        QCOMPARE(kept(path, {{"v.keep_where", "q>=3"}}), "---+");
        QCOMPARE(kept(path, {{"v.keep_where", "q != 1"}}), "+-++");
        QCOMPARE(kept(path, {{"v.keep_where", "none"}}), "++++");
        CHECK_CONTAINS(errorOf([&] { kept(path, {{"v.keep_where", "nothing>1"}}); }).what(), "keep_where");
    }

    void aFluxIsReportedPositiveIntoTheAir() {
        const std::string path =
            square()
                .variable(
                    "v", {"lat", "lon"}, one,
                    {{"units", "kg m-2 s-1"},
                     {"standard_name", "surface_downward_mass_flux_of_carbon_dioxide_expressed_as_carbon"}})
                .write();
        QCOMPARE(readAll(*openSource({{path}})->reported("v"))[0], -1.F);
    }
};

QTEST_APPLESS_MAIN(ConventionsTest)
#include "conventions_test.moc"
