// Files into a library: formats, spellings, revisions, and what may go wrong on the way.
#include <sys/resource.h>

#include <QDirIterator>
#include <QTest>
#include <csignal>

#include "data/write/places.h"
#include "data/write/workbook.h"
#include "tests/library/fixtures.h"
#include "tests/support/property.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

const std::string everything =
    "SELECT platform, time, lon, lat, variable, value, units FROM measurements ORDER BY ALL";
const Options inUtc = {{"utc-offset", "0"}};

std::string longTower(int days, double offset = 0) {
    return towerText("FC,TA,H,LE", days, [=](double day) {
        return std::format("{0},{0},{0},{0}", std::round(48 * day) + offset);
    });
}

}  // namespace

class ImportTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { isolate(0.05); }

    void aTowersHeadingsAreDecoded() {
        const Shelf shelf;
        shelf.import(textFile("# Site: IN-Abc,,,\n# Version: "
                              "1-1,,,\nTIMESTAMP_START,TIMESTAMP_END,TS_PI_F_1_2_A,SW_IN,NEE_VUT_05,NEE_VUT_"
                              "05_QC,TA_SD,ODD\n"
                              "201001010000,201001010030,4.5,-9999,1.5,3,0.25,7\n"),
                     {{"utc-offset", "5.75"}});
        QCOMPARE(shelf.sql("SELECT DISTINCT platform, time, seconds, utc_offset FROM measurements"),
                 "IN-Abc,2009-12-31T18:15:00,1800,5.75");
        QCOMPARE(
            shelf.sql("SELECT variable, quantity, position, units, value, quality, good FROM measurements "
                      "JOIN variables USING (variable) ORDER BY 1"),
            "NEE_VUT_05,NEE,,umol m-2 "
            "s-1,1.5,3,false|ODD,,,,7,,true|TA_SD,,,degC,0.25,,true|TS_PI_F_1_2_A,TS,1_2_A,degC,4.5,,true");
    }

    void eachFormatHasItsTimesAndUnits_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");  // time, seconds, variable, value, units, good
        const auto row = [](const char* name, const char* text, const char* expected) {
            QTest::newRow(name) << text << expected;
        };
        row("fluxnet daily", "TIMESTAMP,NEE_VUT_REF,NEE_VUT_REF_QC\n20120229,2,0.5\n",
            "2012-02-28T23:00:00,86400,NEE_VUT_REF,2,g C m-2 d-1,false");
        row("fluxnet weekly",
            "TIMESTAMP_START,TIMESTAMP_END,P_F\n20120101,20120107,2\n20120108,20120114,-9999\n",
            "2011-12-31T23:00:00,604800,P_F,2,mm d-1,true");
        row("fluxnet monthly", "TIMESTAMP,NEE_VUT_REF_NIGHT\n201202,2\n",
            "2012-01-31T23:00:00,2505600,NEE_VUT_REF_NIGHT,2,umol m-2 s-1,true");
        row("fluxnet yearly", "TIMESTAMP,NEE_VUT_REF,NEE_VUT_REF_QC\n2012,-300,0.9\n",
            "2011-12-31T23:00:00,31622400,NEE_VUT_REF,-300,g C m-2 yr-1,true");
        row("level 2",
            "Sitename: A Forest\nLocation: Latitude: 55.90 Longitude: -98.50\nData Policy -- year, month and "
            "day, \"as is\n\nYEAR, GAP, DTIME, DOY, HRMIN, TA\nYEAR, GAP, DTIME, DOY, HRMIN, deg C\n"
            "2004, -9999, 1.0, 1, 0, -6999\n2004, -9999, 1.02083, 1, 30, -9999\n2004, -9999, 1.04167, 1, "
            "100, -12.5\n",
            "2004-01-01T00:00:00,1800,TA,-12.5,deg C,true");
        row("reddyproc", "Year\tDoY\tHour\tNEE\r-\t-\t-\tumolm-2s-1\r1998\t1\t0.5\t-1.2\r1998\t1\t1\t-9999\r",
            "1997-12-31T23:00:00,1800,NEE,-1.2,umolm-2s-1,true");
        row("socat",
            "SOCAT data report\n\nExpocode\tversion\tDataset Name\tStart Time\tEnd "
            "Time\n06AQ19860627\t3.0\tA\t1986-06-27\t1986-07-01\n\n"
            "Expocode\tversion\tQC_Flag\tyr\tmon\tday\thh\tmm\tss\tlongitude [dec.deg.E]\tlatitude "
            "[dec.deg.N]\tsal\tfCO2rec [uatm]\tfCO2rec_flag\n"
            "06AQ19860627\t3.0N\tD\t1986\t06\t28\t19\t59\t60.\t350.5\t40.1\tNaN\t301.5\t3\n",
            "1986-06-28T20:00:00,0,fCO2rec,301.5,uatm,false");
        row("mooring",
            "expocode: 316420180823\nMooring Name,Latitude,Longitude,Date,Time,CO2 SW QF,SST (C),fCO2 SW "
            "(sat) uatm\nM1,-47,142,08/02/2018,03:17,4,-999,398.7\n",
            "2018-08-02T03:17:00,0,fCO2 SW (sat),398.7,uatm,false");
        row("ais",
            "MMSI,BaseDateTime,LAT,LON,SOG,Heading,VesselName\n1,2020-06-30T00:00:07,40,-74,0.5,511,A\n",
            "2020-06-30T00:00:07,0,SOG,0.5,knots,true");
        row("long", "platform,time,variable,value,units\nA,2020-01-01T00:00:00+02:00,pH,8.1,1\n",
            "2019-12-31T22:00:00,0,pH,8.1,1,true");
        row("spaces", "# A station\nyear month day hour co2\n2020 1  2 3   410.5\n",
            "2020-01-02T02:00:00,0,co2,410.5,,true");
        row("error cell first", "TA,time UTC,RH\n#N/A,2020-06-13 13:00,21\n",
            "2020-06-13T13:00:00,0,RH,21,,true");
        row("local and utc", "datetime,datetime_utc,x\n2020-06-13 12:00,2020-06-13 17:00,1\n",
            "2020-06-13T17:00:00,0,x,1,,true");
        row("months as days", "TIMESTAMP,NEE_VUT_REF\n2012-02-01,2\n2012-03-01,-9999\n",
            "2012-01-31T23:00:00,2505600,NEE_VUT_REF,2,g C m-2 d-1,true");
        row("reddyproc in june", "Year,DoY,Hour,NEE\n1998,152,0,3\n1998,152,0.5,NA\n",
            "1998-05-31T22:30:00,1800,NEE,3,,true");
        row("decimal year", "decimal_year,x\n2020.500,1\n", "2020-07-01T23:00:00,0,x,1,,true");
    }

    void eachFormatHasItsTimesAndUnits() {
        QFETCH(const QString, text);
        QFETCH(const QString, expected);
        const Shelf shelf;
        shelf.import(textFile(text.toStdString()), {{"utc-offset", "1"}});
        QCOMPARE(shelf.sql("SELECT time, seconds, variable, value, units, good FROM measurements"),
                 expected.toStdString());
    }

    void filesAsPeopleSaveThemGiveTheSame_data() {
        QTest::addColumn<QString>("text");
        for (int n = 0;
             const char* text :
             {"Cruise 7, leg 2\r\n\r\ntime;lon;lat;pco2 (uatm);;\r\n13.02.2010 "
              "13:05;-10,5;5;1.234,5;;\r\n;;;;;\r\n14.02.2010 "
              "00:00;349,75;6;NA;;\r\n15.02.2010;-10;7;−2,0;;\r\n",
              "time\tlon\tlat\tpco2\r\tdegE\tdegN\t[uatm]\r2/13/2010 1:05 "
              "PM\t-10.5\t5\t\"1,234.5\"\r2/14/2010 12:00 AM\t-10.25\t6\t-9999\r2/15/2010\t-10\t7\t-2\r",
              "\"Date\",\"Time\",\"Longitude\",\"Latitude\",\"pco2 "
              "[uatm]\"\n13-Feb-10,13:05,-10.5,5,1234.5\n# a "
              "remark\n14-Feb-10,0:00,-10.25,6,#N/A\n15-Feb-10,00:00:00,-10,7, -2 \n",
              "time,lon,lat,pco2 (uatm)\n201002131305,-10.5,5,1.2345E3\ntime,lon,lat,pco2 "
              "(uatm)\n201002140000.0,-10.25,6\n201002150000,-10,7,-2\n\nSource: our ship\n",
              "time,lon (°W),lat,pco2 (uatm)\n2010/02/13 13:05:00,10.5,5,1234.5\n2010/02/14 "
              "00:00:00,10.25,6,\n2010/02/14 24:00,10,7,-2",
              "time,lon,lat,pco2 "
              "(uatm)\n1266066300,-10.5,5,1234.5\n1266105600,-10.25,6,nan\n1266192000,-10,7,-2\n"})
            QTest::addRow("%d", ++n) << text;
    }

    void filesAsPeopleSaveThemGiveTheSame() {
        QFETCH(const QString, text);
        const Shelf shelf;
        shelf.import(textFile((QTest::currentDataTag()[0] == '1' ? "\xEF\xBB\xBF" : "") + text.toStdString(),
                              "leg.csv"),
                     inUtc);
        QCOMPARE(
            shelf.sql(everything),
            "leg,2010-02-13T13:05:00,-10.5,5,pco2,1234.5,uatm|leg,2010-02-15T00:00:00,-10,7,pco2,-2,uatm");
        QCOMPARE(shelf.sql("SELECT lon FROM positions ORDER BY time"), "-10.5|-10.25|-10");
    }

    void aWorkbookIsRead() {
        const std::string path = scratchPath("leg.xlsx");
        writeWorkbook(path,
                      {{"TIMESTAMP_START", "TIMESTAMP_END", "TA"},
                       {{201001010000.0, 201001010030.0, 0.1 + 0.2}, {201001010030.0, 201001010100.0, NAN}}},
                      "");
        const Shelf shelf;
        shelf.import(path, inUtc);
        QCOMPARE(shelf.sql("SELECT time, round(value, 12), seconds FROM measurements"),
                 "2010-01-01T00:00:00,0.3,1800");
    }

    void timesThatDriftInAWorkbookAreRounded() {
        const auto imported = [](int count, double stepSeconds) {
            const std::string path = scratchPath("drift.xlsx");
            Table table = {{"time", "TA"}};
            for (int n = 0; n < count; ++n) {
                const long ms = std::lround(n * stepSeconds * 1e3);
                table.rows.push_back({std::format("2010/01/{:02} {:02}:{:02}:{:06.3f}", 1 + ms / 86'400'000,
                                                  ms / 3'600'000 % 24, ms / 60'000 % 60, ms % 60'000 / 1e3),
                                      1.0});
            }
            writeWorkbook(path, table, "");
            const Shelf shelf;
            shelf.import(path, inUtc);
            return shelf.sql(
                "SELECT count(DISTINCT time), count_if(epoch_ms(time) % 1800000 = 0), max(time) FROM "
                "measurements");
        };
        QCOMPARE(imported(49, 1799.9999), "49,49,2010-01-02T00:00:00");
        QCOMPARE(imported(961, 1799.999), "961,961,2010-01-21T00:00:00");
        QCOMPARE(imported(402, 0.05), "402,1,2010-01-01T00:00:20.05");
    }

    void anyNumbersComeBackInAnySpelling() {
        QVERIFY(holds([] {
            static int cases = 0;
            if (++cases > 12) return;
            const char separator = ";\t,"[any(0, 2)];
            const bool hasCommas = separator != ',' && any(0, 1) == 1;
            const char* end = std::array{"\n", "\r\n", "\r"}.at(any(0, 2));
            std::string text = std::format("time{0}x{1}", separator, end);
            std::vector<std::string> expected;
            for (int day = 1, days = any(1, 28); day <= days; ++day) {
                std::string number =
                    expected.emplace_back(numberText(any(-900'000, 9'000'000) / 1e4 + 5e-5, 9));
                if (hasCommas) std::ranges::replace(number, '.', ',');
                text += std::format("2001-02-{:02}{}{}{}", day, separator, number, end);
                expected.back() = numberText(*parseNumber(expected.back()));
            }
            const Shelf shelf;
            shelf.import(textFile(text), inUtc);
            RC_ASSERT(shelf.sql("SELECT value FROM measurements ORDER BY time") == join(expected, "|"));
        }));
    }

    void whatCouldBeTwoThingsIsRefusedWithItsCause() {
        const Shelf shelf;
        CHECK_CONTAINS(shelf.faultOfImport("time,x\n2010-01-01 00:00,1\n", {}), "give --utc-offset");
        for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
                 {"time,x\n01/02/2010,1\n02/02/2010,2\n", "the day may come first, or the month"},
                 {"time;x\n2010-01-01;1,234\n2010-01-02;7\n",
                  "x is '1,234', which is no number or could be two"},
                 {"time,x\n2010-01-01,1\n2010-01-02,2\n2010-01-03,<0.5\n",
                  "in the row of '2010-01-03', x is '<0.5'"},
                 {"time,x\n2010-01-01,1\n2010-02-30,2\n", "'2010-02-30' is not a time"},
                 {"time,x\n2010-01-01,1\n,2\n", "a row has values but no time"},
                 {"time,x\n2010-01-01,1,5\n", "more cells than there are headings"},
                 {"time,x\n2.01001E+11,1\n", "a spreadsheet has made"},
                 {"time,x,x\n2010-01-01,1,2\n", "two columns x"},
                 {"time,lon,lat,x\n2010-01-01,40,120,1\n", "not swapped"},
                 {"time,x (\xB5"
                  "atm)\n2010-01-01,1\n",
                  "UTF-8"},
                 {"When,x\n2010-01-01,1\n", "no row of headings"},
                 {"site,When,x\nA,2010-01-01,1\nA,2010-01-02,1\n", "no column of times"},
                 {"date,time,x\n20200613,0030,1\n", "could be read in several ways"},
                 {"time,half,x\n2020-06-13 01:00,PM,1\n", "half changes the meaning"},
                 {"time,lat,ns,lon,x\n2020-06-13,30,S,4,1\n", "ns changes the meaning"},
                 {"time,x\n13/06/58,1\n", "is not a time"},
                 {"", "no row of headings"}})
            CHECK_CONTAINS(shelf.faultOfImport(text), cause);
        CHECK_CONTAINS(shelf.faultOfImport(longTower(30) + "201001310000,201001310030,1,2,oops,4\n"),
                       "H is 'oops'");
        QCOMPARE(shelf.ask("versions").table.rows.size(), 0U);
    }

    void aMappingIsRememberedAndTheVocabularyExtended() {
        const Shelf shelf;
        putAt(shelf.folder + "/vocabulary.csv", "heading,means,units\nWassertemp,SST,degC\nBoje,platform,\n");
        const std::string headings = "Boje;Wann;Wassertemp;p;p_flag\n";
        shelf.import(
            textFile(headings + "B1;01/02/2010 10:00;4;380;2\n"),
            plus(inUtc,
                 {{"column", "Wann=time\np=pCO2 [uatm]"}, {"day-order", "day-first"}, {"good-flags", "2"}}));
        shelf.import(textFile(headings + "B1;03/02/2010 10:00;5;390;4\n"));
        QCOMPARE(shelf.sql("SELECT time, variable, heading, quantity, units, good FROM measurements JOIN "
                           "(SELECT DISTINCT variable, heading, quantity FROM variables) USING (variable) "
                           "WHERE value IN (5, 390) ORDER BY 2"),
                 "2010-02-03T10:00:00,Wassertemp,Wassertemp,SST,degC,true|2010-02-03T10:00:00,pCO2,p,pCO2,"
                 "uatm,false");
    }

    void siteDataGiveOffsetsAndPlacesForTheirTime() {
        const Shelf shelf;
        shelf.import(
            textFile(siteText("XX-Abc", {10, 50}, -3.5, "GRA") +
                     "XX-Abc,4,GRP_LOCATION,LOCATION_LONG,11\nXX-Abc,4,GRP_LOCATION,LOCATION_LAT,51\n"
                     "XX-Abc,4,GRP_LOCATION,LOCATION_DATE_START,20100102\nXX-Abc,5,GRP_IGBP,IGBP,CRO\nXX-Abc,"
                     "5,GRP_IGBP,IGBP_DATE_START,20100103\n"));
        shelf.import(textFile(longTower(3), "AMF_XX-Abc_BASE_HH_1-1.csv"));
        QCOMPARE(shelf.sql("SELECT lon, min(time), count(*) FROM measurements WHERE variable = 'FC' GROUP BY "
                           "ALL ORDER BY 1"),
                 "10,2010-01-01T03:30:00,41|11,2010-01-02T00:00:00,103");
        QCOMPARE(Shelf::rowsOf(shelf.ask("rollup", {{"var", "FC"}, {"by", "IGBP"}, {"stat", "count"}})),
                 "CRO,FC,umol m-2 s-1,48|GRA,FC,umol m-2 s-1,96");
        shelf.import(textFile("site,lat,lon\nXX-Abc,52,12\n", "sites.csv"));
        QCOMPARE(shelf.sql("SELECT DISTINCT lon FROM measurements"), "12");
        QCOMPARE(shelf.sql("SELECT count(DISTINCT lon) FROM measurements", "2"), "2");
    }

    void raggedAndOrthogonalNetcdfAreRead() {
        const Shelf shelf;
        const AttributeValues time = {{"units", "hours since 2010-01-01 00:00 +02:00"}};
        shelf.import(NetcdfBuilder(scratchPath())
                         .dimension("station", 2)
                         .dimension("obs", 3)
                         .variable("id", {"station"}, [](At at) { return 7 + at["station"]; },
                                   {{"cf_role", "timeseries_id"}})
                         .variable("x", {"station"}, [](At at) { return 200 * at["station"]; },
                                   {{"units", "degrees_east"}})
                         .variable("y", {"station"}, all(3), {{"units", "degrees_north"}})
                         .variable("index", {"obs"}, [](At at) { return at["obs"] != 1; },
                                   {{"instance_dimension", "station"}})
                         .variable(
                             "t", {"obs"}, [](At at) { return at["obs"]; }, time)
                         .variable("sst", {"obs"}, [](At at) { return 0.1 + at["obs"]; },
                                   {{"units", "degC"}, {"ancillary_variables", "mark"}})
                         .variable("mark", {"obs"}, [](At at) { return at["obs"]; },
                                   {{"flag_values", Numbers{SampleType::Float32, {0, 1, 2}}},
                                    {"flag_meanings", "good probably_good bad"}})
                         .write());
        QCOMPARE(shelf.sql("SELECT platform, time, lon, value, good FROM measurements ORDER BY time"),
                 "8,2009-12-31T22:00:00,-160,0.1,true|7,2009-12-31T23:00:00,0,1.1,true|8,2010-01-01T00:00:00,"
                 "-160,2.1,false");
        shelf.import(NetcdfBuilder(scratchPath("buoy.nc"), NetcdfBuilder::Classic)
                         .time({0, 1})
                         .depth({5, 20})
                         .lat({1})
                         .lon({2})
                         .variable("o2", volumeAxes,
                                   [](At at) {
                                       return at["time"] > 0 && at["depth"] > 5 ? NAN
                                                                                : at["depth"] + at["time"];
                                   })
                         .write());
        QCOMPARE(
            shelf.sql(
                "SELECT day(time), depth, lon, value FROM measurements WHERE platform = 'buoy' ORDER BY ALL"),
            "1,5,2,5|1,20,2,20|2,5,2,6");
        CHECK_CONTAINS(errorOf([&] { shelf.import(Sea().write(scratchPath())); }).cause, "it is a grid");
    }

    // UNESCO's check value, for 10,000 dbar at 30°.
    void pressureBecomesDepth() {
        const Shelf shelf;
        shelf.import(textFile("time,lon,lat,p,t\n2010-01-01T00:00Z,0,30,10000,2\n"),
                     {{"column", "p=pressure"}});
        QCOMPARE(shelf.sql("SELECT DISTINCT round(depth, 3) FROM measurements"), "9712.653");
    }

    void everyPublicTableImports() {
        if (realData("tables").empty()) QSKIP("the public files are not here");
        const Shelf shelf;
        QCOMPARE(shelf.import(realData("tables"), inUtc).table.rows.size(), 9U);
        // By netCDF4 and NumPy.
        QCOMPARE(shelf.sql("SELECT count(*), round(avg(value), 3), count(*) FILTER (good) FROM measurements "
                           "WHERE variable = 'PSAL_ADJUSTED'"),
                 "61281,35.077,60342");
        QCOMPARE(shelf.sql("SELECT count(*), round(avg(value), 3), count(DISTINCT lat) FROM measurements "
                           "WHERE platform LIKE 'NOAA%' AND variable = 'CO2'"),
                 "72857,365.574,41");
        QCOMPARE(shelf.sql("SELECT DISTINCT lon, lat FROM measurements WHERE platform = 'US-CRT'"),
                 "-83.3471,41.6285");
        QCOMPARE(shelf.sql("SELECT count(*) FROM positions WHERE time BETWEEN '2020-06-30' AND '2020-06-30 "
                           "01:00' AND lat > 40"),
                 "5606");
    }

    void aRevisionShowsWhatChangedAndLosesNothingElse() {
        const Shelf shelf;
        const std::string file = scratchPath("logger.csv");
        const auto import = [&](const std::string& rows, const Options& options = {}) {
            writeFile(file, "time,x\n" + rows);
            const std::string row = Shelf::rowsOf(shelf.import(file, options));
            return row.substr(row.find(',') + 1);
        };
        QCOMPARE(import("2010-01-01,1\n2010-01-02,2\n2010-01-03,3\n2010-01-04,4\n", inUtc),
                 "added,1,4,4,0,0");
        QCOMPARE(import("2010-01-01,1\n2010-01-02,2\n2010-01-03,3\n2010-01-04,4\n"), "unchanged,1,0,0,0,0");
        QCOMPARE(import("2010-01-04,4.0\r\n2010-01-02,2\r\n2010-01-03,3\r\n2010-01-01,1\r\n"),
                 "unchanged,1,4,0,0,0");
        QCOMPARE(import("2010-01-02,2\n2010-01-03,\n2010-01-04,40\n2010-01-05,5\n"), "revised,2,4,1,1,1");
        QCOMPARE(shelf.sql("SELECT value FROM measurements ORDER BY time"), "1|2|40|5");
        QCOMPARE(shelf.sql("SELECT value FROM measurements ORDER BY time", "1"), "1|2|3|4");
        QCOMPARE(Shelf::rowsOf(shelf.ask("changes", {{"by", "row"}})),
                 "logger,x,2010-01-03T00:00:00,,removed,3,|logger,x,2010-01-04T00:00:00,,changed,4,40|logger,"
                 "x,2010-01-05T00:00:00,,added,,5");
        // Under another name, it is not counted twice.
        shelf.import(textFile("time,x\n2010-01-05,50\n2010-01-06,6\n", "export.csv"),
                     {{"platform", "logger"}});
        QCOMPARE(shelf.sql("SELECT value FROM measurements ORDER BY time"), "1|2|40|50|6");
        import("2010-01-02,2\n", {{"replace", "true"}});
        QCOMPARE(shelf.sql("SELECT value FROM measurements ORDER BY time"), "2|50|6");
        import("2010-01-02,2\n", {{"utc-offset", "-1"}});
        QCOMPARE(shelf.sql("SELECT time FROM measurements WHERE value = 2"), "2010-01-02T01:00:00");
        CHECK_CONTAINS(errorOf([&] { shelf.import(textFile("time,x\n2010-01-02,9\n", "logger.csv")); }).cause,
                       "may be another platform");
    }

    void aFileThatGrowsOrIsSavedAnewDoublesAndUndoesNothing() {
        const Shelf shelf;
        const std::string file = textFile("time,x\n2010-01-01 12:00,1\n2010-01-01 13:00,2\n"),
                          all = "SELECT hour(time), value FROM measurements ORDER BY ALL";
        shelf.import(file, {{"utc-offset", "5"}, {"platform", "A"}});
        shelf.ask("correct", {{"var", "x"}, {"shift", "-1"}});
        writeFile(file, "time;x\n2010-01-01 12:00;1\n2010-01-01 13:00;2\n");
        shelf.import(file);
        QCOMPARE(shelf.sql(all), "6,1|7,2");
        writeFile(file, readFile(file) + "2010-01-01 14:00;3\n");
        shelf.import(file, {{"utc-offset", "-5"}});
        QCOMPARE(shelf.sql(all), "17,1|18,2|19,3");
        // Another station's download, and another variable of the first, under the same name.
        writeFile(file, "time,x\n2010-01-01 11:00,8\n2010-01-01 15:00,9\n");
        shelf.import(file, {{"platform", "B"}});
        shelf.import(textFile("time,y\n2010-01-01 12:00,7\n"), {{"platform", "A"}});
        QCOMPARE(shelf.sql(all), "16,8|17,1|17,7|18,2|19,3|20,9");
    }

    void aNetworksNextVersionReplacesTheLast() {
        const Shelf shelf;
        shelf.import(textFile(longTower(3), "AMF_XX-Abc_BASE_HH_1-1.csv"), inUtc);
        shelf.import(textFile(longTower(2, 1), "AMF_XX-Abc_BASE_HH_2-1.csv"));
        QCOMPARE(shelf.sql("SELECT count(*), min(value) FROM measurements WHERE variable = 'FC'"), "96,2");
        shelf.import(textFile("TIMESTAMP_START,TIMESTAMP_END,FC\n201101010000,201101010030,1\n",
                              "AMF_XX-Abc_BASE_HH_2011-01.csv"));
        QCOMPARE(shelf.sql("SELECT count(*) FROM measurements WHERE variable = 'FC'"), "97");
        // As sha256sum gives it.
        shelf.import(textFile("time,x\n2010-01-01T00:00Z,1\n"));
        QCOMPARE(cell<std::string>(shelf.ask("versions"), "sha256"),
                 "2cea2868ed3adcb8524f14982324b2a9a2578e4855d05c8ad1b234fbe523ca4b");
    }

    void aKillOrAFullDiskLeavesTheLastVersionWhole() {
        const Shelf shelf;
        const std::string file = textFile(longTower(2), "tower.csv");
        shelf.import(file, inUtc);
        const std::string before = shelf.sql(everything);
        writeFile(file, longTower(3000, 0.5));
        const std::vector<std::string> words = {"import", file, "--into", shelf.folder};
        for (const size_t files : {0, 1, 2}) {
            QProcess process;
            fs::remove_all(shelf.folder + "/staging");
            startProgram(process, words);
            QTest::qWait(30);
            while (process.state() != QProcess::NotRunning && files > 0) {
                size_t count = 0;
                for (QDirIterator each(QString::fromStdString(shelf.folder + "/staging"), QDir::Files,
                                       QDirIterator::Subdirectories);
                     each.hasNext(); each.next())
                    ++count;
                if (count >= files) break;
                process.waitForFinished(1);
            }
            process.kill();
            process.waitForFinished();
            QCOMPARE(process.exitStatus(), QProcess::CrashExit);
            QCOMPARE(shelf.sql(everything), before);
        }
        QProcess limited;
        limited.setChildProcessModifier([] {
            const rlimit limit = {100'000, 100'000};
            setrlimit(RLIMIT_FSIZE, &limit);
            (void)signal(SIGXFSZ, SIG_IGN);
        });
        startProgram(limited, words);
        limited.waitForFinished();
        QCOMPARE(limited.exitCode(), 1);
        CHECK_CONTAINS(limited.readAllStandardError().toStdString(), "File too large");
        QCOMPARE(shelf.sql(everything), before);
        QVERIFY(filesAt(shelf.folder + "/staging").empty());
        QCOMPARE(runProgram(words).status, 0);
        QCOMPARE(shelf.sql("SELECT count(*) FROM measurements"), "576000");
    }

    void importersAtOnceAllGetIn() {
        const Shelf shelf;
        std::array<QProcess, 6> processes;
        const std::string file = textFile(longTower(20));
        for (int n = 0; QProcess& process : processes)
            startProgram(
                process,
                {"import", n % 3 == 0 ? file : textFile(longTower(20, n), std::format("site{}.csv", n)),
                 "--into", shelf.folder, "--utc-offset", "0"}),
                ++n;
        for (QProcess& process : processes)
            QVERIFY2(process.waitForFinished() && process.exitCode() == 0, process.readAllStandardError());
        QCOMPARE(shelf.sql("SELECT count(DISTINCT platform), count(*) FROM measurements"), "5,19200");
        QCOMPARE(shelf.ask("versions").table.rows.size(), 5U);
    }

    void aFolderIsWatchedAndAnAddressFetched() {
        const Shelf shelf;
        const std::string folder = scratchPath("incoming");
        putAt(folder + "/bad.csv", "nothing\n");
        putAt(folder + "/a.csv", "time,x\n2010-01-01T00:00Z,1\n");
        const Nginx nginx(folder);
        const std::string url = std::format("http://127.0.0.1:{}/signed/a.csv?token=hunter2", nginx.port());
        shelf.import(url);
        QCOMPARE(cell<std::string>(shelf.import(url), "outcome"), "unchanged");
        QVERIFY(!contains(csvOf(shelf.ask("versions")), "hunter2"));
        QProcess watching;
        startProgram(watching, {"import", folder, "--into", shelf.folder, "--watch"});
        putAt(folder + "/b.csv", "time,x\n2010-01-01T00:00Z,2\n");
        QTRY_COMPARE_WITH_TIMEOUT(shelf.sql("SELECT platform, value FROM measurements ORDER BY 1"), "a,1|b,2",
                                  20'000);
        watching.terminate();
        QVERIFY(watching.waitForFinished());
    }

    void aLibraryOfTheFirstFormatOpens() {
        const Shelf shelf;
        fs::copy(QFINDTESTDATA("samples/library1").toStdString(), shelf.folder, fs::copy_options::recursive);
        QCOMPARE(
            shelf.sql(
                "SELECT platform, time, lon, variable, value, units, good FROM measurements ORDER BY ALL",
                "checked"),
            "XX-Abc,2009-12-31T23:00:00,10,TA,41,degC,true|ship,2010-02-13T13:05:00,-10.5,pco2,380,uatm,"
            "true");
        QCOMPARE(shelf.sql("SELECT round(value, 9) FROM measurements WHERE variable = 'TA'", "mine"), "5");
        QCOMPARE(shelf.sql("SELECT (FROM positions SELECT lat), (FROM days SELECT sum(n))"), "5,2");
        writeFile(shelf.folder + "/library.json", R"({"fluxscopeLibrary": 2})");
        CHECK_CONTAINS(errorOf([&] { shelf.ask("versions"); }).cause, "made by a newer Fluxscope");
    }
};

QTEST_GUILESS_MAIN(ImportTest)
#include "import_test.moc"
