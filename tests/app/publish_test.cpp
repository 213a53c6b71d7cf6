// Published sites, in Chromium: from a plain folder and from a web server.
#include "app/workspace/workspace_file.h"
#include "data/core/text.h"
#include "tests/analysis/made_fields.h"
#include "tests/app/browser.h"
#include "tests/app/programs.h"
#include "tests/remote/rig/servers.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

constexpr const char* markup = "<img src=x onerror=\"document.title='run'\"></script> 海";

// Twenty by ten cells, of which the south-western has no value.
std::string sea() {
    const auto value = [](At at) {
        return at["lon"] < 131 && at["lat"] < 11 ? NAN : at["lon"] + 1000 * at.index("time");
    };
    return monthly(cellsOver({130, 10, 150, 20}, 1), 3)
        .variable("east", mapAxes, value, {{"long_name", markup}, {"units", "=1+1"}})
        .variable("north", mapAxes, [](At at) { return at["lat"]; }, {{"units", "mmol m-3"}})
        .global("title", markup)
        .global("institution", markup)
        .write();
}

std::string published(std::vector<std::string> words) {
    const std::string folder = scratchPath("site");
    words.insert(words.begin(), {"publish", "-o", folder});
    const Outcome outcome = runProgram(words);
    if (outcome.status != 0) throw std::runtime_error(outcome.errors);
    return folder;
}

std::vector<std::string> downloaded(Browser& browser, const std::string& button, const std::string& name) {
    browser.click(button);
    const std::string file = browser.downloads + "/" + name;
    return QTest::qWaitFor([&] { return fs::exists(file); }, 20'000) ? split(readFile(file), "\n")
                                                                     : std::vector<std::string>();
}

}  // namespace

class PublishTest : public QObject {
    Q_OBJECT

private slots:
    void aVisitorGetsValuesSeriesAndTables_data() {
        QTest::addColumn<bool>("isServed");
        QTest::newRow("folder") << false;
        QTest::newRow("server") << true;
    }
    void aVisitorGetsValuesSeriesAndTables() {
        QFETCH(const bool, isServed);
        const std::string folder = published({sea(), "--var", "east,north"});
        const Nginx server(folder);
        const std::string root =
            isServed ? "http://127.0.0.1:" + std::to_string(server.port()) : "file://" + folder;
        Browser browser(root + "/index.html");
        QTRY_COMPARE_WITH_TIMEOUT(browser.text("date"), "2000-01", 20'000);
        QCOMPARE(browser.text("title"), markup);
        QCOMPARE(browser.text("credit"), markup);
        CHECK_CONTAINS(browser.text("caption"), markup);
        QCOMPARE(browser.value("document.images.length").get<int>(), 0);

        browser.click("map", 5.5 / 20, 2.5 / 10);
        QTRY_COMPARE(browser.text("place"), "17.5°N, 135.5°E");
        CHECK_CONTAINS(browser.text("value"), "135.5 ");
        browser.click("step", 0.99);
        QTRY_COMPARE(browser.text("date"), "2000-03");
        CHECK_CONTAINS(browser.text("value"), "2136 ");
        const auto series = downloaded(browser, "save-series", "east_series.csv");
        QCOMPARE(series.size(), 4U);
        QCOMPARE(series[2], "\"2000-02-16T00:00:00\",135.5,17.5,1135.5,\"'=1+1\"");
        QCOMPARE(downloaded(browser, "save-map", "east_2000-03.csv").size(), 1 + 199U);

        browser.value("product.selectedIndex = 1; product.dispatchEvent(new Event('change'))");
        QTRY_COMPARE(browser.text("value"), "17.5 mmol m⁻³");
        browser.value("product.selectedIndex = 0; product.dispatchEvent(new Event('change'))");
        browser.click("map", 0.5 / 20, 9.5 / 10);
        QTRY_COMPARE(browser.text("value"), "No value");

        QCOMPARE(browser.faults, "");
        QCOMPARE_GT(browser.requests.size(), 8U);
        for (const std::string& url : browser.requests)
            QVERIFY2(url.starts_with(root) || url.starts_with("data:"), url.c_str());
    }

    void theDemosLayersArePublishedAndPlay() {
        Browser browser("file://" + published({demoWorkspace()}) + "/index.html");
        QTRY_COMPARE_WITH_TIMEOUT(browser.text("date"), "2021-01", 20'000);
        QCOMPARE(browser.value("document.getElementById('product').length").get<int>(), 2);
        browser.click("map", 0.35, 0.3);
        QTRY_VERIFY(browser.text("value").ends_with("mmol m⁻³"));
        const QImage january = browser.screenshot("site");
        browser.click("play");
        QTRY_COMPARE_NE(browser.text("date"), "2021-01");
        QCOMPARE_NE(browser.screenshot("site playing").copy(200, 200, 300, 300),
                    january.copy(200, 200, 300, 300));
        QCOMPARE(browser.faults, "");
    }

    void onlyAnEarlierSiteIsReplaced() {
        const std::string file = sea(), folder = published({file, "--var", "east,north"});
        QCOMPARE(runProgram({"publish", file, "--var", "north", "-o", folder}).status, 0);
        QVERIFY(!fs::exists(folder + "/data/p1-base.js"));
        writeFile(folder + "/data/notes.txt", "mine");
        CHECK_CONTAINS(runProgram({"publish", file, "--var", "north", "-o", folder}).errors,
                       "holds more than a published site");
        QCOMPARE(readFile(folder + "/data/notes.txt"), "mine");
    }
};

QTEST_GUILESS_MAIN(PublishTest)
#include "publish_test.moc"
