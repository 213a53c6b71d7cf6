// Units as people write them, and what a carbon flux amounts to.
#include <QTest>

#include "data/units/carbon_flux.h"
#include "data/units/units.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

FieldInfo flux(const std::string& units, const std::string& standardName = "",
               Calendar calendar = Calendar::Standard) {
    return {.name = "f",
            .standardName = standardName,
            .units = units,
            .positive = Positive::Up,
            .time = TimeAxis{calendar}};
}

double gramsPerYear(const FieldInfo& field) { return CarbonFluxScale(field).perYear(); }

}  // namespace

class UnitsTest : public QObject {
    Q_OBJECT
private slots:
    void speedsAndLengths() {
        for (const char* units : {"m s-1", "m/s", "ms^-1", "ms-1", "m.s**-1", "meter second-1", "m s⁻¹",
                                  "meters per second", "m s^{-1}", "m s^(-1)"}) {
            QVERIFY2(conversionFactor(units, "m s-1") == 1.0, units);
        }
        QCOMPARE(*conversionFactor("centimeter/s", "m s-1"), 0.01);
        QCOMPARE(*conversionFactor("cms-1", "m s-1"), 0.01);
        QCOMPARE(*conversionFactor("METERS", "m"), 1.0);
        for (const char* units :
             {"gC m-2 8day-1", "g m-2 8 d-1", "gC/m2/8day", "g/m^2/8-day", "g per m2 per 8 days"})
            QCOMPARE(*conversionFactor(units, "g m-2 d-1"), 0.125);
        QCOMPARE(*conversionFactor("1e-3 d-1", "d-1"), 1e-3);
        QCOMPARE(*conversionFactor("km", "m"), 1000.0);
        QCOMPARE(*conversionFactor("ms", "s"), 0.001);
        QCOMPARE(*conversionFactor("µatm", "Pa"), 0.101325);
    }

    void unsafeReadingsAreRefused() {
        QVERIFY(!conversionFactor("C", "A s"));
        QVERIFY(!conversionFactor("C m-2 s-1", "A m-2"));
        QVERIFY(!conversionFactor("ms^-1", "Hz"));
        QVERIFY(!conversionFactor("deg C", "radian coulomb"));
        QVERIFY(!conversionFactor("C", "A s"));
        QVERIFY(!conversionFactor("PSU", "m"));
        QVERIFY(!conversionFactor("s/m", "m/s"));
        QVERIFY(!conversionFactor("degC", "K"));
        for (const char* units :
             {"", "dbar", "((m)", "m)", "m^", "m/", "m^999", "1e999 m", "level", "\xff"}) {
            QVERIFY2(!conversionFactor(units, "m"), units);
        }
    }

    void fluxesInGramsOfCarbon() {
        // By arithmetic, with 12.011 and 44.009 g/mol and a year of 365.25 days.
        const std::vector<std::pair<const char*, double>> expected{{"mmol m-2 d-1", 4.38701775},
                                                                   {"mmol C/m2/day", 4.38701775},
                                                                   {"10^-3 mol/(m2 d)", 4.38701775},
                                                                   {"µmol m⁻² s⁻¹", 379.0383336},
                                                                   {"umolCO2 m-2 s-1", 379.0383336},
                                                                   {"kgC/m2/second", 3.15576e10},
                                                                   {"kg C m-2 s-1", 3.15576e10},
                                                                   {"g C m^-2 mon^-1", 12},
                                                                   {"gCm-2d-1", 365.25},
                                                                   {"g CO2-C m-2 a-1", 1},
                                                                   {"g(C) m-2 yr-1", 1},
                                                                   {"gCO2 m-2 d-1", 365.25 * 12.011 / 44.009},
                                                                   {"mol m-2 y-1", 12.011},
                                                                   {"t C km-2 year-1", 1},
                                                                   {"mmol/m^3 cm/s", 3790383.336e-3}};
        for (const auto& [units, grams] : expected) {
            QVERIFY2(openFluxQuestions(flux(units)).empty(), units);
            CHECK_NEAR(gramsPerYear(flux(units)), grams, 1e-12 * grams);
        }
    }

    void theStandardNameSaysWhatAMassIsOf() {
        const std::string name = "surface_downward_mass_flux_of_carbon_dioxide";
        QCOMPARE(gramsPerYear(flux("g m-2 yr-1", name + "_expressed_as_carbon")), 1.0);
        QCOMPARE(gramsPerYear(flux("g m-2 yr-1", name)), 12.011 / 44.009);
        QCOMPARE(gramsPerYear(flux("g C m-2 yr-1", name)), 1.0);
    }

    void monthsAndYearsFollowTheCalendar() {
        const auto over = [](const FieldInfo& field, Date from, Date to) {
            const Calendar calendar = field.time->calendar;
            return CarbonFluxScale(field).over({toSeconds(calendar, from), toSeconds(calendar, to)});
        };
        QCOMPARE(over(flux("g C m-2 month-1"), {2001, 2, 1}, {2001, 3, 1}), 1.0);
        CHECK_NEAR(over(flux("g C m-2 month-1"), {2001, 2, 1}, {2001, 2, 8}), 0.25, 1e-10);
        QCOMPARE(over(flux("g C m-2 yr-1", "", Calendar::Day360), {2001, 1, 1}, {2002, 1, 1}), 1.0);
        QCOMPARE(over(flux("g C m-2 yr-1"), {2001, 1, 1}, {2002, 1, 1}), 365 / 365.25);
        QCOMPARE(gramsPerYear(flux("g C m-2 d-1", "", Calendar::NoLeap)), 365.0);
    }

    void whatIsUnknownIsAsked() {
        const Error bare =
            errorOf([] { gramsPerYear({.name = "f", .unitHints = {"gC/m2/mon", "nonsense"}}); });
        QCOMPARE(bare.questions.size(), 2);
        QCOMPARE(bare.questions[0].attribute, "units");
        QCOMPARE(bare.questions[0].choices[0], "gC/m2/mon");
        QCOMPARE(bare.questions[1].attribute, "positive");

        const Error mass = errorOf([] { gramsPerYear(flux("kg m-2 s-1")); });
        QCOMPARE(mass.questions.at(0).choices, (std::vector<std::string>{"kg C m-2 s-1", "kg CO2 m-2 s-1"}));
        CHECK_CONTAINS(errorOf([] { gramsPerYear(flux("W m-2")); }).what(),
                       "not an amount per area and time");
        CHECK_CONTAINS(errorOf([] { gramsPerYear(flux("mol N m-2 s-1")); }).what(), "not an amount");
        const FieldInfo oxygen = flux("mol m-2 s-1", "surface_downward_mole_flux_of_molecular_oxygen");
        CHECK_CONTAINS(errorOf([&] { gramsPerYear(oxygen); }).what(), "not carbon");
    }

    void fluxesAreRecognised() {
        QVERIFY(looksLikeCarbonFlux({.name = "CO2flux"}));
        QVERIFY(looksLikeCarbonFlux(flux("mol m-2 yr-1")));
        QVERIFY(!looksLikeCarbonFlux({.name = "pCO2"}));
        QVERIFY(!looksLikeCarbonFlux(flux("kg m-2 s-1", "precipitation_flux")));
    }
};

QTEST_APPLESS_MAIN(UnitsTest)
#include "units_test.moc"
