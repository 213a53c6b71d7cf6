// probe, mean and info, and what all operations share: parts, cancelling and output.
#include <QDir>
#include <QTest>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis/sums/area_sums.h"
#include "tests/analysis/running.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

// Linear in depth, with land in the west and a floor at 20 m in the south. The day 2 is absent.
SourceSpec basin() {
    const auto value = [](At at) {
        const bool dry = at["lon"] == 10 || (at["lat"] == 15 && at["depth"] > 20);
        return dry ? NAN : 1000 * at["time"] + at["lat"] + 2 * at["depth"];
    };
    NetcdfBuilder builder(scratchPath());
    builder.time({0, 1, 3}).depth({5, 15, 45}).lat({15, 45}).lon({10, 20, 30});
    return {{builder.variable("v", {"time", "depth", "lat", "lon"}, value, {{"units", "K"}}).write()}};
}

SourceSpec noise(const std::vector<size_t>& chunks) {
    const auto value = [](At at) {
        const double x = std::sin(at["time"] * 12.9 + at["lat"] * 78.2 + at["lon"] * 3.7);
        return x > 0.9 ? NAN : x;
    };
    NetcdfBuilder builder(scratchPath());
    builder.time(evenly(0, 1, 40)).lat(evenly(-80, 8, 21)).lon(evenly(0, 7, 37));
    return {{builder.variable("v", {"time", "lat", "lon"}, value, {}, {.chunks = chunks}).write()}};
}

// Runs the parts backwards, and carries their results as text, as a cluster might.
std::vector<double> sumsOf(const SourceSpec& source, int partLimit) {
    std::vector<double> numbers;
    const FieldPtr field = openSource(source)->field("");
    const auto covers = std::make_shared<const Covers>(field->info(), regionsFromText("20,-50,-170,61"));
    const SumRequest request{{field}, {3, 33}, {}, covers, true, partLimit};
    const Plan plan = planAreaSums(request, [&](const AreaSums& sums) {
        numbers.push_back(sums.domainsM2[0]);
        for (const MapSums& step : sums.all)
            numbers.insert(numbers.end(), {step.areaM2, step.positive, step.negative});
        return Result();
    });
    std::vector<nlohmann::json> parts(plan.partCount);
    for (int part = plan.partCount - 1; part >= 0; --part) {
        parts[part] = nlohmann::json::parse(plan.runPart(part, {}).dump());
    }
    plan.merge(parts);
    return numbers;
}

std::string contentOf(const std::string& path) {
    QFile file(path.c_str());
    return file.open(QFile::ReadOnly) ? file.readAll().toStdString() : "";
}

}  // namespace

class OperationsTest : public QObject {
    Q_OBJECT
private slots:
    void probeTakesTheNearestCellAndIsLinearInDepth() {
        const SourceSpec source = basin();
        const auto at = [&](const char* place) {
            return cell(run("probe", source, {{"at", place}}), "value", 2);
        };
        QCOMPARE(at("24,31,22.5"), 3090.0);
        QCOMPARE(at("24,31"), 3055.0);
        QCOMPARE(at("24,31,0"), 3055.0);
        QCOMPARE(at("24,29,15"), 3045.0);
        QVERIFY(std::isnan(at("24,29,16")));
        QVERIFY(std::isnan(at("14,29")));
        CHECK_CONTAINS(errorOf([&] { at("24,31,61"); }).what(), "from 0 to 60 m");
        CHECK_CONTAINS(errorOf([&] { at("40,31"); }).what(), "outside the grid");
    }

    void meanIsWeightedByArea() {
        const SourceSpec source = basin();
        const Result result = run("mean", source, {{"time", "2000-01-02"}, {"depth", "10"}});
        const double south = 0.5;
        const double north = std::sqrt(0.75) - 0.5;
        QCOMPARE(cell<std::string>(result, "time"), "2000-01-02T00:00:00");
        QCOMPARE(cell(result, "mean"), 1020 + (15 * south + 45 * north) / (south + north));
        QCOMPARE(cell(result, "area_km2"),
                 earthRadiusM * earthRadiusM * 20 * radiansPerDegree * (south + north) / 1e6);
        CHECK_CONTAINS(errorOf([&] { run("mean", source, {{"region", "5,0,15,60"}}); }).what(), "is missing");
        CHECK_CONTAINS(errorOf([&] { run("mean", source, {{"region", "50,0,60,60"}}); }).what(),
                       "outside the grid");
    }

    void infoListsGapsAndAssumptions() {
        CHECK_CONTAINS(run("info", basin()).text, "Gap    2000-01-03T00:00:00/2000-01-04T00:00:00");
        const auto variable =
            nlohmann::json::parse(run("info", basin(), {{"json", "true"}}).text)["variables"][0];
        QVERIFY(variable["grid"]["extent"] == nlohmann::json({5, 0, 35, 60}));
        QVERIFY(variable["time"]["steps"] == 3);
        CHECK_CONTAINS(variable["assumptions"][0], "calendar day");
    }

    void sumsDependNeitherOnPartsNorOnChunks() {
        const SourceSpec byMap = noise({1, 21, 37});
        const std::vector<double> whole = sumsOf(byMap, 1);
        QCOMPARE(whole.size(), 100);
        QVERIFY(sumsOf(byMap, 7) == whole);
        QVERIFY(sumsOf(byMap, 1000) == whole);
        QVERIFY(sumsOf(noise({40, 4, 5}), 7) == whole);
        QVERIFY(sumsOf(noise({6, 10, 37}), 3) == whole);
    }

    void progressIsReportedAndWorkCanBeCancelled() {
        const Invocation invocation{"mean", noise({1, 21, 37})};
        const SourcePtr source = openSource(invocation.source);
        std::vector<double> reports;
        runOperation(invocation, source, {{}, [&](double done) { reports.push_back(done); }});
        QVERIFY(std::ranges::is_sorted(reports));
        QCOMPARE(reports.back(), 1.0);

        std::stop_source stop;
        const Progress impatient{stop.get_token(), [&](double done) {
                                     if (done > 0) stop.request_stop();
                                 }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, runOperation(invocation, source, impatient));
    }

    void csvKeepsPrecisionAndQuotes() {
        std::ostringstream out;
        writeCsv({{"a", "b"}, {{0.1 + 0.2, "say \"x\", y"}, {NAN, 1e5}}}, out);
        QCOMPARE(out.str(), "a,b\n0.30000000000000004,\"say \"\"x\"\", y\"\n,100000\n");
    }

    void savedResultsRecordTheirCommand() {
        const Invocation invocation{"mean", {{"a.nc"}}, {{"time", "3"}}};
        const Result result{.table = {{"mean"}, {{1.5}, {NAN}}}};
        const std::string folder = scratchPath("");
        saveResult(result, invocation, folder + "r.csv");
        QCOMPARE(contentOf(folder + "r.csv"), "mean,command\n1.5,fluxscope mean a.nc --time 3\n,\n");
        saveResult(result, invocation, folder + "r.json");
        const auto saved = nlohmann::json::parse(contentOf(folder + "r.json"));
        QVERIFY(saved["command"] == "fluxscope mean a.nc --time 3" && saved["rows"][1]["mean"].is_null());

        CHECK_CONTAINS(errorOf([&] { saveResult(result, invocation, folder + "r.png"); }).what(), ".csv");
        QVERIFY(QDir(folder.c_str()).mkdir("taken.csv"));
        CHECK_CONTAINS(errorOf([&] { saveResult(result, invocation, folder + "taken.csv"); }).what(),
                       "cannot be written");
        QCOMPARE(QDir(folder.c_str()).entryList(QDir::Files | QDir::Hidden).size(), 2);
    }

    void realFilesMatchNumpy() {
        const SourceSpec arctic{{realData("ocean4d/Arctic20_1to5Feb_2016.nc")}};
        if (arctic.paths[0].empty()) QSKIP("the real data are not on this machine");
        const auto probe = [&](const char* name) {
            return cell(run("probe", arctic, {{"var", name}, {"at", "12.477562,67.8416,10"}, {"time", "1"}}),
                        "value");
        };
        // By netCDF4 and NumPy. The currents were turned by the angle of the file's stereographic projection.
        CHECK_NEAR(probe("temperature"), 7.3477707, 1e-5);
        CHECK_NEAR(probe("current_east"), 0.470573, 1e-4);
        CHECK_NEAR(probe("current_north"), 0.775033, 1e-4);
        CHECK_NEAR(cell(run("mean", {{realData("co2") + "/spco2_*.nc"}}), "mean"), 196.6164676015, 1e-9);
        CHECK_NEAR(cell(run("mean", {{realData("regions/etopo20.cdf")}}), "area_km2"), 510065621.7, 1);
    }
};

QTEST_APPLESS_MAIN(OperationsTest)
#include "operations_test.moc"
