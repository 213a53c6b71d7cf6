// The air-sea flux from inputs of every kind, and the sea's pCO2. Expected values scale rows of
// check_values.csv.
#include <QTest>

#include "analysis/chemistry/seawater.h"
#include "data/core/text.h"
#include "tests/analysis/made_fields.h"
#include "tests/support/property.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

constexpr double reference = -7.80359512624;
const Options steady = {
    {"pco2-sea", "pco2"}, {"pco2-air", "400"}, {"sst", "15"}, {"salinity", "34"}, {"wind", "8"}};
const GeoBox sea = {0, 0, 8, 8};

SourceSpec product(int months = 2) {
    return {{monthly(cellsOver(sea, 1), months, 2000, "standard")
                 .variable("pco2", mapAxes, all(340), {{"units", "µatm"}})
                 .write()}};
}

double fluxWith(const Options& options, const SourceSpec& source = product(), int step = 0,
                LonLat place = {3.5, 3.5}) {
    return valueOf(*run("flux", source, plus(steady, options)).maps[0], place, step);
}

std::string mapOf(double value, const std::string& units) {
    return cellsOver(sea, 1).variable("v", {"lat", "lon"}, all(value), {{"units", units}}).write();
}

// These numbers are invented for the tests.
const Options model = {{"sst", "sst"},
                       {"chl", "chl"},
                       {"salinity", "sss"},
                       {"river-salinity", "0"},
                       {"river-alkalinity", "1800"},
                       {"river-dic", "1800"},
                       {"ocean-salinity", "35"},
                       {"ocean-alkalinity", "2300"},
                       {"ocean-dic", "1950"},
                       {"biology", "100"},
                       {"chl0", "0.3"},
                       {"reference-temperature", "20"}};

SourceSpec plume(int months = 12) {
    return {{monthly(cellsOver(sea, 4), months)
                 .variable("sst", mapAxes, all(27), {{"units", "degC"}})
                 .variable("chl", mapAxes, all(3), {{"units", "mg/m^3"}})
                 .variable("sss", mapAxes, [](At at) { return at["lon"] < 4 ? 28 : 36; })
                 .variable("cdom", mapAxes, all(0.5), {{"units", "m-1"}})
                 .write()}};
}

}  // namespace

class FluxTest : public QObject {
    Q_OBJECT

private slots:
    void unitsAreConverted() {
        const Options options = {{"pco2-air", mapOf(400 * 0.101325, "Pa")},
                                 {"sst", mapOf(288.15, "kelvin")},
                                 {"salinity", mapOf(34, "PSU")},
                                 {"ice", mapOf(25, "%")},
                                 {"wind", mapOf(8 * 3.6, "km/h")},
                                 {"wind-variance", "0"}};
        CHECK_NEAR(fluxWith(options), 0.75 * reference, 1e-4);
    }

    void likeIsTakenFromLike() {
        const double phi = plain::fugacityCoefficient(15.0, 1000 / 1013.25);
        const Options air = {{"pco2-air", ""}, {"xco2", "410"}, {"pressure", "1000"}};
        CHECK_NEAR(fluxWith(air), reference / 60 * (397.87154242 - 340), 1e-5);
        CHECK_NEAR(fluxWith(plus(air, {{"pco2-sea", ""}, {"fco2-sea", "pco2"}})),
                   reference / 60 * (397.87154242 * phi - 340), 1e-5);
    }

    void windsAreSquaredBeforeTheyAreAveraged() {
        // Calm and gale by turns, in time and from cell to cell, with the mean square of 8 m/s.
        const std::string winds =
            cellsOver(sea, 0.5)
                .time(evenly(0.25, 0.5, 120))
                .variable("u10", mapAxes,
                          [](At at) { return (at.index("time") + at.index("lon")) % 2 * std::sqrt(128.0); },
                          {{"units", "m s-1"}})
                .write();
        CHECK_NEAR(fluxWith({{"wind", winds + ":u10"}}, product(), 1), reference, 1e-5);
        CHECK_NEAR(fluxWith({{"wind", winds}, {"k", "W92L"}}), reference * 0.39 / 0.251 / 2, 1e-5);
    }

    void aMonthlyWindNeedsItsVariance() {
        const Options wind = {
            {"wind",
             monthly(cellsOver(sea, 1), 2).variable("w", mapAxes, all(8), {{"units", "m/s"}}).write()}};
        CHECK_CONTAINS(faultOf("flux", product(), plus(steady, wind)), "--wind-variance");
        CHECK_NEAR(fluxWith(plus(wind, {{"wind-variance", "16"}})), reference * 1.25, 1e-5);
        CHECK_NEAR(fluxWith(plus(wind, {{"wind-variance", mapOf(16, "m2/s2")}})), reference * 1.25, 1e-5);
        CHECK_NEAR(fluxWith(plus(wind, {{"wind-variance", "rayleigh"}})), reference * 4 / std::numbers::pi,
                   1e-5);
        for (const char* variance : {"", "rayleigh"})
            CHECK_NEAR(fluxWith(plus(wind, {{"k", "W92L"}, {"wind-variance", variance}})),
                       reference * 0.39 / 0.251, 1e-5);
        QCOMPARE(run("flux", product(), plus(plus(steady, wind), {{"k", "T09"}})).table.rows.size(), 2U);
    }

    void aClimatologyIsRepeatedAndAPlainYearIsNot() {
        const std::string year =
            monthly(cellsOver(sea, 1), 12, 1990, "noleap")
                .variable("air", mapAxes, [](At at) { return 400 + 6 * at.index("time"); },
                          {{"units", "uatm"}})
                .write();
        SourceSpec source = product(26);
        const Error error = errorOf([&] { fluxWith({{"pco2-air", year}}, source); });
        CHECK_CONTAINS(error.what(), "covers 1990");
        source.overrides[error.questions.at(0).variable + ".repeats"] = "yearly";
        CHECK_NEAR(fluxWith({{"pco2-air", year}}, source, 25), reference * 1.1, 1e-5);
        const SourceSpec made = writtenBy("climatology", {{year}}, {});
        CHECK_NEAR(fluxWith({{"pco2-air", made.paths[0]}}, product(26), 23), reference * 2.1, 1e-5);
    }

    void aCoarseInputIsExtendedAndItsLossReported() {
        // Its last centres are at 3°E, and its cells reach to 5°E with their neighbours' weight.
        const Options coarse = {
            {"sst", cellsOver(sea, 2)
                        .variable("t", {"lat", "lon"}, [](At at) { return at["lon"] < 4 ? 15 : NAN; },
                                  {{"units", "degC"}})
                        .write()}};
        CHECK_NEAR(fluxWith(plus(coarse, {{"extend", "300"}}), product(), 0, {5.5, 3.5}), reference, 1e-5);
        QVERIFY(std::isnan(fluxWith(plus(coarse, {{"extend", "300"}}), product(), 0, {6.5, 3.5})));
        const Result result = run("flux", product(), plus(plus(steady, coarse), {{"extend", "0"}}));
        CHECK_CONTAINS(notesOf(result), "--sst 37.5%");
        CHECK_NEAR(cell(result, "coverage"), 0.625, 1e-9);
    }

    void tablesAsPeopleSaveThem() {
        for (const char* text :
             {"time,xco2\n2000-01,400\n2000-02,460\n",
              "Mauna Loa, monthly\r\n\r\nYear;Month;pCO2\r\n;;µatm\r\n2000;1;400,0\r\n2000;2;460,0\r\n",
              "\xEF\xBB\xBF"
              "Date\tair (Pa)\r15.02.2000\t46.6095\r15.01.2000\t40.53\r",
              "# a note\nyear month co2\n2000 1 400\n2000 2 460\n",
              "\"date\",\"lat\",\"v\"\n01/15/2000,0,365\n01/15/2000,7,435\n02/15/2000,0,460\n02/15/"
              "2000,7,460\n"}) {
            CHECK_NEAR(fluxWith({{"pco2-air", textFile(text)}}), reference, 1e-4);
            CHECK_NEAR(fluxWith({{"pco2-air", textFile(text)}}, product(), 1), 2 * reference, 1e-4);
        }
        const auto fault = [](const char* text) {
            return faultOf("flux", product(), plus(steady, {{"pco2-air", textFile(text)}}));
        };
        CHECK_CONTAINS(fault("date,v\n01/02/2000,400\n01/03/2000,400\n"), "could be two");
        CHECK_CONTAINS(fault("time,v\n2000-01,400\n2000-02,4oo\n"), "line 3");
        CHECK_CONTAINS(fault("time,a,b\n2000-01,400,1\n"), "name one after a colon");
        CHECK_CONTAINS(fault("time,v\n2000-01,400\n2000-01,410\n"), "repeats the time");
    }

    void noaasBoundaryLayerIsReadAsItComes() {
        const std::string path = realData("tables/co2_GHGreference.876316650_surface.txt");
        if (path.empty()) QSKIP("the real files are not here");
        // Worked out from its rows of January 2000, at sines of 0.05 and 0.1.
        const double air = 369.24 * (1 - plain::vapourPressure(15.0, 34.0));
        CHECK_NEAR(fluxWith({{"pco2-air", ""}, {"xco2", path}, {"pressure", "1013.25"}}),
                   reference / 60 * (air - 340), 0.005);
    }

    void aBudgetHasTheUncertaintyOfItsFlux() {
        const Options options = plus(steady, {{"pco2-error", "6"}});
        const double net = reference * areaM2(sea) * 4.38701775e-12;
        const Result table = run("flux", product(), options);
        CHECK_NEAR(cell(table, "net_TgC_per_yr"), net, 1e-4);
        CHECK_NEAR(cell(table, "uncertainty_TgC_per_yr"), -net * std::hypot(0.2, 0.1), 1e-4);
        CHECK_NEAR(cell(table, "change_percent", 1), 100 * (0.31 / 0.251 - 1), 1e-4);
        CHECK_NEAR(cell(table, "k_cm_per_h"), 14.0302856691, 1e-5);
        const Result budget = run("budget", writtenBy("flux", product(), options));
        CHECK_NEAR(cell(budget, "net_TgC_per_yr"), net, 1e-4);
        CHECK_NEAR(cell(budget, "uncertainty_TgC") / cell(budget, "net_TgC"), -std::hypot(0.2, 0.1), 1e-6);
    }

    void wrongInputsNameTheirCause() {
        const auto fault = [](const Options& options) {
            return faultOf("flux", product(), plus(steady, options));
        };
        CHECK_CONTAINS(fault({{"sst", mapOf(288, "degC")}}), "is about 288");
        CHECK_CONTAINS(fault({{"sst", mapOf(15, "m/s")}}), "not a temperature");
        CHECK_CONTAINS(fault({{"ice", mapOf(40, "1")}}), "is about 40");
        CHECK_CONTAINS(fault({{"sst", "288"}}), "--sst cannot be 288");
        CHECK_CONTAINS(fault({{"sst", cellsOver({50, 0, 58, 8}, 1)
                                          .variable("t", {"lat", "lon"}, all(15), {{"units", "degC"}})
                                          .write()}}),
                       "lies outside");
        CHECK_CONTAINS(fault({{"sst", mapOf(NAN, "degC")}}), "no cell has all the inputs");
        CHECK_CONTAINS(fault({{"xco2", "400"}}), "only one");
        const std::string input = mapOf(15, "degC");
        CHECK_CONTAINS(fault({{"sst", input + ":v"}, {"output", input}}), "an input");
        const std::string never = scratchPath();
        fault({{"sst", mapOf(NAN, "degC")}, {"output", never}});
        QVERIFY(!std::filesystem::exists(never));
    }

    void theVectorSolverAgreesWithThePlainOne() {
        QVERIFY(holds([] {
            const size_t count = any(1, 19);
            std::vector<float> alkalinity(count), dic(count), t(count), s(count), pco2(count);
            for (size_t n = 0; n < count; ++n)
                std::tie(alkalinity[n], dic[n], t[n], s[n]) =
                    std::tuple(any(100, 4000), any(50, 4000), any(-2, 35), any(0, 42));
            carbonateAt({alkalinity.data(), dic.data(), t.data(), s.data(), uppstromBorate, pco2.data()},
                        count);
            for (size_t n = 0; n < count; ++n) {
                const auto state = plain::carbonateOf<double>(alkalinity[n], dic[n], t[n], s[n]);
                RC_ASSERT(std::isnan(pco2[n]) == std::isnan(state.pco2));
                if (std::isnan(state.pco2)) continue;  // above a pH of 12
                RC_ASSERT(std::abs(pco2[n] / state.pco2 - 1) < 1e-6);
                const double back = plain::Equilibria<double>(t[n], s[n], uppstromBorate)
                                        .alkalinity(std::pow(10, -state.ph), dic[n] * 1e-6)[0];
                RC_ASSERT(std::abs(back * 1e6 - alkalinity[n]) < 1e-5);
            }
        }));
    }

    void amountsPerVolumeAreDividedByTheDensity() {
        const Options options = {{"alkalinity", mapOf(2.3 * 1.02334306, "eq m-3")},
                                 {"dic", mapOf(2 * 1.02334306, "mol m-3")},
                                 {"sst", "25"},
                                 {"salinity", "35"}};
        CHECK_NEAR(cell(run("pco2", product(), options), "pco2"), 396.958163025, 0.002);
    }

    void theThermalSplit() {
        // A pCO2 that only follows the temperature. The last half year must not pull the means.
        const auto warmth = [](At at) { return at.index("time") % 12 < 6 ? 6.0 : -6.0; };
        const SourceSpec source = {
            {monthly(cellsOver(sea, 4), 18)
                 .variable("sst", mapAxes, [=](At at) { return 20 + warmth(at); }, {{"units", "degC"}})
                 .variable("pco2", mapAxes,
                           [=](At at) { return 370 * std::exp(0.0423 * warmth(at)) / std::cosh(0.0423 * 6); },
                           {{"units", "uatm"}})
                 .write()}};
        const Options options = {{"pco2-sea", "pco2"}, {"sst", "sst"}};
        const Result parts = run("thermal", source, options);
        CHECK_NEAR(cell(parts, "thermal"), 476.898178405, 1e-3);
        CHECK_NEAR(cell(parts, "non_thermal", 0), cell(parts, "non_thermal", 7), 1e-3);
        CHECK_NEAR(cell(run("thermal", source, plus(options, {{"amplitudes", "true"}})), "thermal_amplitude"),
                   740 * std::sinh(0.0423 * 6), 1e-3);
        CHECK_CONTAINS(faultOf("thermal", source, plus(options, {{"time", "0/5"}})), "whole years");
    }

    void theTermsOfTheModelAddUp() {
        const SourceSpec maps = writtenBy("mesaa", plume(),
                                          plus(model, {{"deep-fraction", "0.1"},
                                                       {"deep-salinity", "34.5"},
                                                       {"deep-alkalinity", "2300"},
                                                       {"deep-dic", "2150"}}));
        double sum = 0;
        for (const char* term : {"base", "thermal", "mixing", "biology"}) sum += valueOf(maps, term, {1, 1});
        CHECK_NEAR(sum, 258.286789388, 1e-3);
        CHECK_NEAR(valueOf(maps, "pco2", {1, 1}), sum + valueOf(maps, "vertical", {1, 1}), 1e-3);
        CHECK_NEAR(valueOf(maps, "pco2", {1, 1}), plain::carbonateOf(2210.0, 1943.0, 27.0, 28.65).pco2 - 100,
                   1e-3);
        QCOMPARE(valueOf(maps, "flag", {1, 1}), 0.0);
        QCOMPARE(valueOf(maps, "flag", {7, 1}), 1.0);  // saltier than the ocean
    }

    void theModelInventsNoNumbers() {
        CHECK_CONTAINS(faultOf("mesaa", plume(), plus(model, {{"biology", ""}, {"river-dic", ""}})),
                       "lacks --river-dic, --biology");
        CHECK_CONTAINS(faultOf("mesaa", plume(30), model), "--growth");
        const Result rising =
            run("mesaa", plume(30), plus(model, {{"growth", "2"}, {"reference-year", "2000"}}));
        CHECK_NEAR(cell(rising, "pco2", 24) - cell(rising, "pco2", 0), 4, 1e-3);
    }

    void theModelIsFittedToObservations() {
        std::string table = "date,cdom,salinity,alkalinity,dic,sst,chl,pco2\n";
        for (const double s : {20, 24, 28, 33}) {
            const double alkalinity = 1800 + 500 * s / 35, dic = 1800 + 150 * s / 35, chl = 40 - s;
            table += "2000-07-20," +
                     join(std::array{numberText((35 - s) / 14), numberText(s), numberText(alkalinity),
                                     numberText(dic), numberText(27), numberText(chl),
                                     numberText(plain::carbonateOf(alkalinity, dic, 27.0, s).pco2 -
                                                100 * std::log10(chl / 0.3))},
                          ",") +
                     "\n";
        }
        Options options = plus(model, {{"fit", textFile(table)}, {"cdom", "cdom"}});
        for (const char* name :
             {"salinity", "biology", "river-alkalinity", "river-dic", "ocean-alkalinity", "ocean-dic"})
            options.erase(name);
        const Result result = run("mesaa", plume(), options);
        CHECK_CONTAINS(notesOf(result), "--s0 35 --s1 14");
        CHECK_NEAR(cell(result, "pco2", 6), 258.286789388, 1e-2);
        QCOMPARE(cell(result, "flag", 6), 0.0);
        QCOMPARE(cell(result, "flag", 0), 4.0);  // January was not observed
    }
};

QTEST_GUILESS_MAIN(FluxTest)
#include "flux_test.moc"
