// What is asked of a library, and what is done to it.
#include <QTest>
#include <fstream>
#include <random>

#include "data/sql/database.h"
#include "data/write/places.h"
#include "tests/library/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

constexpr double turn = 2 * std::numbers::pi;

// At 10°E in UTC+1, the sun is highest at 12:20, give or take a quarter of an hour.
double sunAt(double day) { return std::max(800 * std::cos(turn * (day - 12.33 / 24)), 0.0); }
double warmthAt(double day) { return 10 - 12 * std::cos(turn * day / 365); }

Shelf towerWith(const std::string& headings, int days, const std::function<std::string(double)>& cells) {
    Shelf shelf;
    shelf.import(textFile(siteText("XX-Abc", {10, 50}, 1, "GRA")));
    shelf.import(textFile(towerText(headings, days, cells), "AMF_XX-Abc_BASE_HH_1-1.csv"));
    return shelf;
}

double bytesRead() {
    std::string name;
    double bytes = 0;
    std::ifstream("/proc/self/io") >> name >> bytes;
    return bytes;
}

std::string featureOf(const std::string& type, const std::vector<LonLat>& places) {
    std::vector<std::string> corners;
    corners.reserve(places.size());
    for (const LonLat place : places) corners.push_back(std::format("[{},{}]", place.lon, place.lat));
    return std::format(
        "{{\"type\":\"Feature\",\"properties\":{{}},\"geometry\":{{\"type\":\"{}\",\"coordinates\":{}[{}]{}}}"
        "}}",
        type, type == "Polygon" ? "[" : "", join(corners), type == "Polygon" ? "]" : "");
}

std::string geoJsonOf(const std::vector<std::string>& features) {
    return textFile("{\"type\":\"FeatureCollection\",\"features\":[" + join(features) + "]}",
                    "shapes.geojson");
}

Result runOn(const std::string& name, const std::string& path, const Options& options) {
    const Invocation invocation = {name, {{path}}, options};
    return runOperation(invocation, openSourceOf(invocation));
}

}  // namespace

class LibraryTest : public QObject {
    Q_OBJECT
private slots:
    void rollupsAreByLocalTime() {
        const Shelf shelf = towerWith("TA,H", 59, [](double day) {
            return std::format("{},{}", std::floor(day),
                               day < 31 ? std::floor(24 * std::fmod(day, 1)) : -9999);
        });
        QCOMPARE(Shelf::rowsOf(
                     shelf.ask("rollup", {{"var", "TA"}, {"by", "month"}, {"stat", "count,mean,min,max"}})),
                 "2010-01,TA,degC,1488,15,0,30|2010-02,TA,degC,1344,44.5,31,58");
        QCOMPARE(Shelf::rowsOf(
                     shelf.ask("rollup", {{"var", "TA"}, {"by", "month"}, {"stat", "count,mean,median"}})),
                 "2010-01,TA,degC,1488,15,15|2010-02,TA,degC,1344,44.5,44.5");
        QCOMPARE(cell(shelf.ask("rollup", {{"var", "H"}, {"by", "hour-of-day"}}), "mean", 17), 17);
        QCOMPARE(csvOf(shelf.ask("rollup", {{"by", "site"}, {"across", "month"}, {"stat", "count"}})),
                 "platform,variable,units,2010-01,2010-02\nXX-Abc,H,W m-2,1488,\nXX-Abc,TA,degC,1488,1344\n");
        QCOMPARE(cell(shelf.ask("rollup", {{"var", "TA"}, {"time", "2010-01-03T05/2010-01-03T06"}}), "count"),
                 4);
        CHECK_NEAR(cell(shelf.ask("availability", {{"var", "H"}}), "coverage"), 31.0 / 365, 1e-12);
        const Result print = shelf.ask("fingerprint", {{"var", "H"}});
        QCOMPARE(print.table.rows.size(), 31U * 48);
        QCOMPARE(cell<std::string>(print, "time", 59) + numberText(cell(print, "hour", 59)) + "=" +
                     numberText(cell(print, "value", 59)),
                 "2010-01-025.75=5");
        QCOMPARE(cell<std::string>(shelf.ask("series", {{"var", "TA"}, {"time", "2010-02"}}), "time"),
                 "2010-01-31T23:00:00");
        CHECK_CONTAINS(errorOf([&] { shelf.ask("rollup", {{"var", "TX'; --"}}); }).what(),
                       "no variable TX'; --; choose one of H, TA");
    }

    // A day at 1 µmol m⁻² s⁻¹ is 1.0377504 g C m⁻².
    void annualSumsNeedEveryRecord() {
        const Shelf shelf = towerWith(
            "FC,LE", 730, [](double day) { return day > 400 && day < 400.02 ? "-9999,1" : "-1,1"; });
        const Result sums = shelf.ask("annual", {{"var", "FC"}});
        CHECK_NEAR(cell(sums, "carbon_gC_per_m2"), -365 * 1.0377504, 1e-9);
        QVERIFY(std::isnan(cell(sums, "carbon_gC_per_m2", 1)));
        CHECK_CONTAINS(errorOf([&] { shelf.ask("annual", {{"var", "FC"}, {"time", "2011"}}); }).what(),
                       "import a gap-filled series");
        CHECK_CONTAINS(errorOf([&] { shelf.ask("annual", {{"var", "LE"}}); }).what(), "not a flux of carbon");
        shelf.import(textFile("TIMESTAMP,NEE_VUT_REF,NEE_VUT_REF_QC\n2012,-300,0.1\n",
                              "FLX_XX-Abc_FLUXNET2015_FULLSET_YY_2012-2012_1-1.csv"));
        CHECK_NEAR(cell(shelf.ask("annual", {{"var", "NEE_VUT_REF"}}), "carbon_gC_per_m2"), -300, 1e-9);
    }

    void aSoundTowerPassesItsChecks() {
        QCOMPARE(Shelf::rowsOf(
                     towerWith("TA,SW_IN", 730,
                               [](double day) { return std::format("{},{}", warmthAt(day), sunAt(day)); })
                         .ask("check")),
                 "");
    }

    void eachFaultIsFoundAndItsCorrectionMendsIt() {
        const Shelf shelf = towerWith("TA,SW_IN,RH,TS", 730, [](double day) {
            return std::format("{},{},{},{}", day < 100 ? warmthAt(day) : 1.8 * warmthAt(day) + 32,
                               sunAt(day - (day >= 365 ? 3.0 / 24 : 0)), day > 9 && day < 10 ? 140 : 50,
                               day < 90 ? -9999 : warmthAt(day));
        });
        const Result found = shelf.ask("check");
        const auto rowOf = [&](const std::string& check, const std::string& variable) {
            const auto row = std::ranges::find_if(found.table.rows, [&](const auto& each) {
                return each[0] == Cell(check) && each[2] == Cell(variable);
            });
            return row == found.table.rows.end() ? "" : Shelf::rowsOf({{found.table.columns, {*row}}});
        };
        CHECK_CONTAINS(rowOf("fahrenheit", "TA"),
                       "--time 2010-04-11/2011-12-31 --units-are degF --units degC");
        CHECK_CONTAINS(rowOf("clock", "SW_IN"),
                       "2011-01-01,2011-12-31,17520,Radiation peaks 3.0 h after solar noon.");
        CHECK_CONTAINS(rowOf("clock", "SW_IN"), "--shift -3");
        CHECK_CONTAINS(rowOf("range", "RH"), "2010-01-10,2010-01-10,48,");
        CHECK_CONTAINS(rowOf("gaps", "TS"), "but 9.9");
        QCOMPARE(rowOf("fahrenheit", "TS") + rowOf("gaps", "RH"), "");
        shelf.ask(
            "correct",
            {{"var", "TA"}, {"time", "2010-04-11/2011-12-31"}, {"units-are", "degF"}, {"units", "degC"}});
        QCOMPARE(
            cell(shelf.ask("correct", {{"var", "RH"}, {"flag", "bad"}, {"outside", "0,100"}}), "corrected"),
            48);
        shelf.ask("correct", {{"platform", "XX-Abc"}, {"time", "2011"}, {"shift", "-3"}});
        QCOMPARE(shelf.ask("check").table.rows.size(), 1U);
        CHECK_NEAR(cell(shelf.ask("rollup", {{"var", "TA"}, {"by", "site"}}), "mean"), 10, 1e-9);
        QCOMPARE(cell(shelf.ask("rollup", {{"var", "RH"}}), "max"), 50);
        QCOMPARE(cell(shelf.ask("rollup", {{"var", "RH"}, {"version", "2"}}), "max"), 140);
    }

    void aSpreadConvertsWithNoOffset() {
        const Shelf shelf = towerWith("TA,TA_SD", 1, [](double) { return "50,9"; });
        for (const char* name : {"TA", "TA_SD"})
            shelf.ask("correct", {{"var", name}, {"units-are", "degF"}, {"units", "degC"}});
        QCOMPARE(shelf.sql("SELECT DISTINCT variable, round(value, 9) FROM measurements ORDER BY 1"),
                 "TA,10|TA_SD,5");
    }

    void aBranchIsPrivateAndATagStays() {
        const Shelf shelf = towerWith("CO2", 2, [](double) { return "400"; });
        const std::string last = "SELECT round(arg_max(value, time), 9) FROM measurements";
        shelf.ask("tag", {{"name", "last known good"}});
        shelf.ask("branch", {{"name", "ada"}});
        shelf.ask(
            "correct",
            {{"var", "CO2"}, {"formula", "1.01 * value - 48 * days"}, {"branch", "ada"}, {"why", "drift"}});
        QCOMPARE(shelf.sql(last, "ada") + " " + shelf.sql(last), "309 400");
        QCOMPARE(cell(shelf.ask("changes", {{"from", "latest"}, {"to", "ada"}}), "changed"),
                 95);  // the fifth is 400 again
        shelf.ask("restore", {{"version", "ada"}});
        QCOMPARE(shelf.sql(last) + " " + shelf.sql(last, "last known good"), "309 400");
        QCOMPARE(cell<std::string>(shelf.ask("versions"), "summary", 1), "Corrected 96 values: drift");
        for (const auto& [formula, cause] :
             {std::pair("(select 1)", "cannot have"), {"ln(value - 400)", "gives no number"}})
            CHECK_CONTAINS(
                errorOf([&] { shelf.ask("correct", {{"var", "CO2"}, {"formula", formula}}); }).what(), cause);
        QCOMPARE(shelf.ask("versions").table.rows.size(), 5U);
    }

    void aQueryOnlyReadsTheLibraryAndIsExported() {
        const Shelf shelf;
        shelf.import(textFile("platform,time,x\n=1+1,2010-01-01T00:00Z,1.5\n"));
        const std::string other = textFile("secret\n"), file = cell<std::string>(shelf.ask("files"), "file");
        for (const std::string& query :
             {"FROM read_text(" + sqlText(other) + ")", "COPY (SELECT 1) TO " + sqlText(file),
              "SELECT 1'); COPY (SELECT 1) TO " + sqlText(file) + "; --"})
            QVERIFY(errorOf([&] { shelf.sql(query); }).cause != "nothing was thrown");
        const std::string query = "SELECT platform, time, value FROM measurements; ";
        QCOMPARE(runProgram({"sql", shelf.folder, query}).out,
                 "platform,time,value\n'=1+1,2010-01-01T00:00:00,1.5\n");
        for (const std::string kind : {"csv", "parquet", "xlsx"}) {
            const std::string path = scratchPath("out." + kind);
            QCOMPARE(runProgram({"sql", shelf.folder, query, "-o", path}).status, 0);
            if (kind == "csv")
                CHECK_CONTAINS(readFile(path), "'=1+1,2010-01-01T00:00:00,1.5,\"fluxscope sql");
            if (kind == "parquet")
                QCOMPARE(Database().texts("SELECT platform || value FROM " + sqlText(path))[0], "=1+11.5");
            if (kind == "xlsx")
                QCOMPARE(printedBy("ogrinfo -ro -q -al \"$1\" | grep -c '= =1+1'", path), "1");
        }
        CHECK_CONTAINS(errorOf([&] { shelf.sql("FROM range(2000000)"); }).what(), "over a million rows");
    }

    void densitiesHeedRecurringTimes() {
        const Shelf shelf;
        shelf.import(
            textFile("MMSI,BaseDateTime,LON,LAT\n1,2020-01-04T10:00:00,179.9,0.3\n1,2021-01-05T10:59:59,179."
                     "95,0.35\n2,2020-01-04T10:30:00,179.9,0.3\n"
                     "2,2020-01-04T11:00:00,179.9,0.3\n3,2020-02-01T10:30:00,-179.95,0.3\n4,2020-01-04T10:30:"
                     "00,181,91\n"));
        const auto density = [&](const Options& options) {
            return Shelf::rowsOf(shelf.ask("density", plus(options, {{"cell", "0.1"}})));
        };
        QCOMPARE(density({{"region", "179,0,-179,1"}}), "-179.95,0.35,1,1|179.95,0.35,2,4");
        QCOMPARE(density({{"hours", "10:00-11:00"}, {"months", "jan"}}), "179.95,0.35,2,3");
        QCOMPARE(
            density({{"hours", "23-1"}, {"utc-offset", "-11"}, {"weekdays", "sat-sun"}, {"time", "2020"}}),
            "179.95,0.35,1,1");
        const std::string map = scratchPath();
        shelf.ask("density", {{"cell", "0.1"}, {"output", map}});
        QCOMPARE(valueOf({{map}}, "points", {179.93, 0.33}), 4);
    }

    void anHourInOneHarbourReadsLittleOfAYear() {
        const Shelf shelf;
        const std::string file = scratchPath("year.csv");
        Database().run(std::format(
            R"(COPY (SELECT n % 500 AS MMSI, TIMESTAMP '2021-01-01' + to_seconds(n * 12) AS BaseDateTime,
            round(-120 + n % 20 * 2 + hash(n) % 1000 / 1e4, 5) AS LON, round(30 + hash(-n) % 1000 / 1e4, 5) AS LAT, n % 300 / 10 AS SOG,
            hash(n, 1) % 3600 / 10 AS COG, n % 359 AS Heading FROM range(365 * 7200) t(n)) TO {})",
            sqlText(file)));
        shelf.import(file);
        double stored = 0;
        for (const PlacedFile& each : filesAt(shelf.folder + "/data"))
            stored += contains(each.place, "/measurements/") ? each.bytes : 0;
        const double before = bytesRead();
        QCOMPARE(shelf.sql("SELECT count(*), count(DISTINCT platform), max(value) > 300 FROM measurements "
                           "WHERE time >= '2021-07-04 10:00' AND time < '2021-07-04 11:00' AND lon BETWEEN "
                           "-100.5 AND -99.5 AND lat BETWEEN 29 AND 31"),
                 "45,15,true");
        qInfo("%.2f%% of %.0f MB", 100 * (bytesRead() - before) / stored, stored / 1e6);
        QCOMPARE_LT(bytesRead() - before, 0.02 * stored);
    }

    void matchupsAverageByCellAndStep() {
        const std::string field =
            monthly(cellsOver({0, 0, 4, 2}, 1), 2, 2010, "noleap")
                .variable("sst", mapAxes,
                          [](At at) {
                              return at["lon"] > 3
                                         ? NAN
                                         : 273.15 + 10 * std::floor(at["lon"]) + std::floor(at["time"]);
                          },
                          {{"units", "K"}})
                .write();
        const Shelf shelf;
        shelf.import(textFile("platform,time,lon,lat,depth,t "
                              "(degC),t_qc\nA,2010-01-02,0.1,0.1,1,0,1\nA,2010-01-31,0.9,0.9,1,2,1\nB,2010-"
                              "02-01,1.5,0.5,1,14,1\nB,2010-02-02,1.5,0.5,1,99,4\n"
                              "B,2010-02-03,2.5,0.5,1,20,1\nB,2010-02-04,3.1,1.5,1,21,1\nB,2010-03-01,0.5,0."
                              "5,1,1,1\nB,2010-02-05,0.5,0.5,50,7,1\n"),
                     {{"utc-offset", "0"}, {"good-flags", "1"}});
        const Options options = {{"with", shelf.folder}, {"obs", "t"}};
        const Result result = run("matchup", {{field}}, options);
        // The pairs are 1 and 0, 14 and 11, 20 and 21.
        QCOMPARE(cell(result, "n") * 10 + cell(result, "observations"), 34);
        for (const auto& [name, value] : {std::pair("bias", -1.0),
                                          {"mad", 5.0 / 3},
                                          {"rmse", std::sqrt(11.0 / 3)},
                                          {"r", 602 / std::sqrt(566.0 * 662)}})
            CHECK_NEAR(cell(result, name), value, 1e-4);
        CHECK_NEAR(valueOf(*result.maps[0], {1.5, 0.5}), -3, 1e-4);
        CHECK_CONTAINS(
            notesOf(result),
            "1 at no step of the field (see --window), 1 at no depth of the field (see --top), 1 in no cell");
        QCOMPARE(cell(run("matchup", {{field}}, plus(options, {{"distance", "60"}})), "n"), 3);
        QCOMPARE(cell(run("matchup", {{field}}, plus(options, {{"distance", "70"}, {"window", "13"}})), "n"),
                 5);
        QCOMPARE(cell(run("matchup", {{field}}, plus(options, {{"flags", "all"}})), "observations"), 5);
    }

    // At 20 °C, fCO2 is 0.99661 of pCO2 (Weiss 1974), and a degree adds 4.23%.
    void likeIsComparedWithLike() {
        const std::string field = cellsOver({0, 0, 2, 2}, 1)
                                      .variable("spco2", {"lat", "lon"}, all(40.53), {{"units", "Pa"}})
                                      .variable("sst", {"lat", "lon"}, all(21), {{"units", "degC"}})
                                      .write();
        const Shelf shelf;
        shelf.import(
            textFile("time,lon,lat,fCO2rec,fCO2rec_flag,SST [deg.C]\n2010-01-02T00:00Z,0.1,0.1,380,2,20\n"));
        Options options = {{"var", "spco2"}, {"with", shelf.folder}, {"obs", "fCO2rec"}, {"table", "pairs"}};
        CHECK_CONTAINS(faultOf("matchup", {{field}}, options), "did not say which are good");
        options["flags"] = "all";
        CHECK_CONTAINS(faultOf("matchup", {{field}}, options), "has no units");
        options["obs-units"] = "uatm";
        CHECK_NEAR(cell(run("matchup", {{field}}, options), "observed"), 380 / 0.99661 * 0.101325, 1e-3);
        CHECK_NEAR(cell(run("matchup", {{field}}, plus(options, {{"sst", "sst"}})), "observed"),
                   380 / 0.99661 * std::exp(0.0423) * 0.101325, 1e-3);
    }

    // One cruise lies 10 µatm lower for a tenfold of chlorophyll, and the other 30: each misses the other
    // by 20.
    void matchupsFeedTheFitWhichHoldsOutCruises() {
        const std::string field = cellsOver({0, 0, 2, 2}, 1)
                                      .variable("chlor_a", {"lat", "lon"}, all(2), {{"units", "mg m-3"}})
                                      .write();
        Options model = {{"sst", "20"},
                         {"chl", "chlor_a"},
                         {"salinity", "35"},
                         {"river-salinity", "0"},
                         {"ocean-salinity", "35"},
                         {"river-alkalinity", "1700"},
                         {"river-dic", "1750"},
                         {"ocean-alkalinity", "2290"},
                         {"ocean-dic", "2000"},
                         {"reference-temperature", "20"},
                         {"chl0", "0.2"}};
        const double base =
            valueOf(*run("mesaa", {{field}}, plus(model, {{"biology", "0"}})).maps[0], {0.5, 0.5});
        const Shelf shelf;
        shelf.import(textFile(std::format(
            "cruise,time,lon,lat,pco2 "
            "(uatm),sst,sal\nA,2010-01-02T00:00Z,0.1,0.1,{},20,35\nB,2010-01-09T00:00Z,0.2,0.1,{},20,35\n",
            base - 10, base - 30)));
        model["fit"] = scratchPath("fit.csv");
        QCOMPARE(runProgram({"matchup", field, "--with", shelf.folder, "--obs", "pco2", "--table", "fit",
                             "-o", model["fit"]})
                     .status,
                 0);
        const std::string notes = notesOf(run("mesaa", {{field}}, model));
        CHECK_CONTAINS(notes, "with an RMSE of 10 µatm");
        CHECK_CONTAINS(
            notes, "With each of 2 cruises held out in turn from the fit of --biology, the RMSE is 20 µatm");
    }

    // Diamonds and boxes on a lattice of 1/64 degree, so that touching is exact and the answer is plain
    // arithmetic.
    void aJoinFindsEachPairOnceInSkewedData() {
        std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
        const auto skewed = [&](double most) {
            return std::round(64 * most * std::pow(std::uniform_real_distribution(0.0, 1.0)(random), 5)) / 64;
        };
        std::vector<std::array<double, 3>> diamonds(300), boxes(3000);
        std::vector<std::string> polygons, squares, lines;
        for (auto& [x, y, r] : diamonds) {
            x = skewed(40), y = skewed(40), r = skewed(8) + 1.0 / 64;
            polygons.push_back(
                featureOf("Polygon", {{x - r, y}, {x, y - r}, {x + r, y}, {x, y + r}, {x - r, y}}));
        }
        for (auto& [x, y, r] : boxes) {
            x = skewed(40), y = skewed(40), r = skewed(3) + 1.0 / 64;
            squares.push_back(featureOf("Polygon", GeoBox{x - r, y - r, x + r, y + r}.outline()));
            lines.push_back(featureOf("LineString", {{x - r, y}, {x + r, y}}));
        }
        std::vector<std::array<double, 3>> points(30'000);
        std::string table = "lon,lat\n";
        for (auto& [x, y, r] : points) x = skewed(50), y = skewed(50), table += std::format("{},{}\n", x, y);
        const Options options = {{"with", geoJsonOf(polygons)}};
        for (const auto& [file, left, isFlat] : {std::tuple(textFile(table), &points, true),
                                                 {geoJsonOf(squares), &boxes, false},
                                                 {geoJsonOf(lines), &boxes, true}}) {
            std::vector<std::pair<double, double>> expected, found;
            for (size_t n = 0; n < left->size() * diamonds.size(); ++n) {
                const auto [x, y, r] = (*left)[n / diamonds.size()];
                const auto [u, v, s] = diamonds[n % diamonds.size()];
                if (std::max(std::abs(x - u) - r, 0.0) + std::max(std::abs(y - v) - (isFlat ? 0 : r), 0.0) <=
                    s)
                    expected.emplace_back(n / diamonds.size() + 1, n % diamonds.size() + 1);
            }
            const Result result = runOn("join", file, options);
            for (const std::vector<Cell>& row : result.table.rows)
                found.emplace_back(std::get<double>(row[0]), std::get<double>(row.end()[-2]));
            QCOMPARE(found.size(), expected.size());
            QVERIFY(found == expected && found.size() > 20'000);
        }
    }

    void aLibraryIsJoinedInPartsToo() {
        const Shelf shelf;
        shelf.import(
            textFile("MMSI,BaseDateTime,LON,LAT\n1,2020-01-04T10:00:00,-170,1\n1,2020-01-04T11:00:00,-171,"
                     "1\n2,2020-01-04T10:00:00,170,1\n3,2020-01-04T10:00:00,0,1\n"));
        const std::string pacific = geoJsonOf({featureOf("Polygon", GeoBox{160, 0, 200, 5}.outline())}),
                          parts = scratchPath("parts"), output = scratchPath("pairs.parquet");
        QCOMPARE(csvOf(runOn("join", shelf.folder, {{"with", pacific}, {"table", "counts"}})),
                 "polygon,name,count,platforms\n1,1,3,2\n");
        for (const auto& [option, value] : {std::pair("--part", "2/2"), {"--part", "1/2"}, {"--merge", "2"}})
            QCOMPARE(runProgram({"join", shelf.folder, "--with", pacific, "-o", output, "--parts-in", parts,
                                 option, value})
                         .status,
                     0);
        QCOMPARE(join(Database().texts("SELECT concat_ws(' ', platform, hour(time), lon) FROM " +
                                       sqlText(output))),
                 "1 10 -170.0, 1 11 -171.0, 2 10 170.0");
    }
};

QTEST_GUILESS_MAIN(LibraryTest)
#include "library_test.moc"
