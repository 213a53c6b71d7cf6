// Calendars, time units, --time, and what a step stands for.
#include <QTest>

#include "data/time/time_units.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

constexpr Calendar standard = Calendar::Standard;

TimeAxis axisOf(const std::vector<std::string>& stamps, Calendar calendar = standard) {
    TimeAxis axis{calendar};
    for (const std::string& stamp : stamps) {
        const double instant = parseDate(calendar, stamp)->begin;
        axis.steps.push_back({instant, instant, instant});
    }
    inferIntervals(axis);
    return axis;
}

std::vector<double> lengthsInDays(const TimeAxis& axis) {
    std::vector<double> days;
    days.reserve(axis.steps.size());
    for (const TimeStep& step : axis.steps) days.push_back(step.durationSeconds() / secondsPerDay);
    return days;
}

std::string timeOf(const std::string& units, double value, Calendar calendar = standard) {
    return isoTime(calendar, TimeUnits(calendar, units).toSeconds(value));
}

}  // namespace

class TimeTest : public QObject {
    Q_OBJECT
private slots:
    void daysMatchCftime() {
        // cftime 1.6.6, date2num in "days since 1970-01-01".
        const std::array<Date, 4> dates{{{1, 1, 1}, {1582, 10, 4}, {1900, 3, 1}, {2299, 12, 16}}};
        const std::vector<std::pair<const char*, std::array<double, 4>>> expected{
            {"gregorian", {-719164, -141428, -25508, 120514}},
            {"proleptic_gregorian", {-719162, -141438, -25508, 120514}},
            {"julian", {-719177, -141441, -25508, 120516}},
            {"365_day", {-718685, -141344, -25491, 120434}},
            {"ALL_LEAP", {-720654, -141731, -25560, 120764}},
            {"360_day", {-708840, -139407, -25140, 118785}}};
        for (const auto& [name, days] : expected) {
            for (size_t k = 0; k < dates.size(); ++k) {
                QCOMPARE(toSeconds(*calendarNamed(name), dates[k]) / secondsPerDay, days[k]);
            }
        }
    }

    void datesAndMonthsRoundTrip() {
        QVERIFY(holds([] {
            const auto calendar = static_cast<Calendar>(any(0, 5));
            const double seconds = any(-900000, 900000) * secondsPerDay + any(0, 86399);
            const Date date = toDate(calendar, seconds);
            RC_ASSERT(exists(calendar, date));
            RC_ASSERT(toSeconds(calendar, date) == seconds);
            RC_ASSERT(parseDate(calendar, isoTime(calendar, seconds))->begin == seconds);
            RC_ASSERT(std::abs(fromMonths(calendar, toMonths(calendar, seconds)) - seconds) < 1e-3);
        }));
    }

    void eachCalendarHasItsOwnDays() {
        QCOMPARE(timeOf("days since 1582-10-04", 1), "1582-10-15T00:00:00");
        QVERIFY(!exists(standard, {1582, 10, 10}));
        QVERIFY(!exists(standard, {1900, 2, 29}));
        QVERIFY(exists(Calendar::Julian, {1900, 2, 29}));
        QVERIFY(!exists(Calendar::NoLeap, {2000, 2, 29}));
        QVERIFY(exists(Calendar::Day360, {2001, 2, 30}));
        QVERIFY(!calendarNamed("none"));
    }

    void unitsAreReadAsWritten() {
        QCOMPARE(timeOf("hours since 1-1-1 00:00:0.0", 17533056), "2001-02-27T00:00:00");  // cftime
        QCOMPARE(timeOf("seconds since 1992-10-8 15:15:42 -6:00", 18), "1992-10-08T21:16:00");
        QCOMPARE(timeOf("Minutes since 2000-01-01T00:00:00Z", 90), "2000-01-01T01:30:00");
        QCOMPARE(timeOf("days since 2000-01-01 00:00:00 UTC", 30.9999999999), "2000-02-01T00:00:00");
        QCOMPARE(timeOf("months since 1960-01-01", 13.5), "1961-02-15T00:00:00");
        QCOMPARE(timeOf("years since 0000-01-01", 2, Calendar::NoLeap), "0002-01-01T00:00:00");
    }

    void badUnitsAreRefused() {
        CHECK_CONTAINS(errorOf([] { timeOf("second", 0); }).what(), "no starting date");
        CHECK_CONTAINS(errorOf([] { timeOf("days since 2001-02-30", 0); }).what(), "no date");
        CHECK_CONTAINS(errorOf([] { timeOf("metres since 2001-01-01", 0); }).what(), "not a unit of time");
        CHECK_CONTAINS(errorOf([] { timeOf("days since 2001-01-01", 1e30); }).what(), "plausible");
        CHECK_CONTAINS(errorOf([] { timeOf("days since 2001-01-01", NAN); }).what(), "missing");
    }

    void monthlyStampsGetTheirMonthsWhateverTheDay() {
        const std::vector<double> months{31, 29, 31};
        QCOMPARE(lengthsInDays(axisOf({"2000-01-01", "2000-02-01", "2000-03-01"})), months);
        QCOMPARE(lengthsInDays(axisOf({"2000-01-31", "2000-02-29", "2000-03-31"})), months);
        QCOMPARE(lengthsInDays(axisOf({"2000-01-03", "2000-02-20", "2000-03-09"})), months);
        QCOMPARE(lengthsInDays(axisOf({"2000-01-15", "2000-02-14", "2000-03-15"})), months);
        QCOMPARE(lengthsInDays(axisOf({"2000-01-15", "2000-02-15"}, Calendar::NoLeap)),
                 (std::vector{31., 28.}));
    }

    void otherSpacingsAreNotMonths() {
        QCOMPARE(lengthsInDays(axisOf({"2000-01-31", "2000-02-01"})), (std::vector{1., 1.}));
        QCOMPARE(lengthsInDays(axisOf({"2000-07-01", "2001-07-01"})), (std::vector{366., 365.}));
        QCOMPARE(lengthsInDays(axisOf({"2000-01-01", "2000-02-15", "2000-03-31"})),
                 (std::vector{45., 45., 45.}));
        QCOMPARE(lengthsInDays(axisOf({"2000-01-01T18", "2000-01-02T00"})), (std::vector{0.25, 0.25}));
        QCOMPARE(lengthsInDays(axisOf({"2000-01-15"})), std::vector{0.});
    }

    void stepsDoNotStretchOverGaps() {
        const TimeAxis monthly = axisOf({"2000-01-15", "2000-02-15", "2000-05-15"});
        QCOMPARE(lengthsInDays(monthly), (std::vector{31., 29., 31.}));
        QCOMPARE(timeGaps(monthly).size(), 1);
        QCOMPARE(isoTime(standard, timeGaps(monthly)[0].begin), "2000-03-01T00:00:00");
        QCOMPARE(isoTime(standard, timeGaps(monthly)[0].end), "2000-05-01T00:00:00");
        QCOMPARE(lengthsInDays(axisOf({"2000-01-01", "2000-01-09", "2000-01-25"})),
                 (std::vector{8., 8., 8.}));
    }

    void timeSelectsStepsAndDates() {
        const TimeAxis axis = axisOf({"1999-12-16", "2000-01-16", "2000-02-15", "2000-03-16", "2001-01-16"});
        const auto selected = [&](const char* text) {
            const StepRange range = selectSteps(axis, text);
            return std::vector{range.first, range.count};
        };
        QCOMPARE(selected(""), (std::vector{0, 5}));
        QCOMPARE(selected("3"), (std::vector{3, 1}));
        QCOMPARE(selected("1/step:0003"), (std::vector{1, 3}));
        QCOMPARE(selected("2000"), (std::vector{1, 3}));
        QCOMPARE(selected("2000-02/2001"), (std::vector{2, 3}));
        QCOMPARE(selected("2000-02-29"), (std::vector{2, 1}));
        QCOMPARE(selected("2000-03-16T00:00:00"), (std::vector{3, 1}));
        CHECK_CONTAINS(errorOf([&] { selected("5"); }).what(), "0 to 4");
        CHECK_CONTAINS(errorOf([&] { selected("99999999999999"); }).what(), "0 to 4");
        for (const char* text : {"2000-07", "2001/2000", "3/1"}) {
            CHECK_CONTAINS(errorOf([&] { selected(text); }).what(), "no step lies");
        }
        for (const char* text : {"-1", "2001-02-29", "July", "1/2/3", "1/"}) {
            CHECK_CONTAINS(errorOf([&] { selected(text); }).what(), "neither a step nor a date");
        }
    }
};

QTEST_APPLESS_MAIN(TimeTest)
#include "time_test.moc"
