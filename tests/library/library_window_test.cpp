// A library in the real window.
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabWidget>
#include <QTableWidget>

#include "app/window/analysis/analysis_tab.h"
#include "app/window/analysis/result_plot.h"
#include "app/window/widgets/notice.h"
#include "app/workspace/workspace_file.h"
#include "render/plot/dense.h"
#include "tests/app/driver.h"
#include "tests/library/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

class Browser : public Driver {
public:
    void open(const std::string& path) {
        const size_t count = studio().document.workspace().sources.size();
        window.open({{path}});
        QTRY_VERIFY_WITH_TIMEOUT(studio().document.workspace().sources.size() > count, patienceMs);
    }

    void click(const QString& name) {
        QCoreApplication::processEvents();  // it may not have been laid out yet
        QTest::mouseClick(find(name), Qt::LeftButton);
    }
};

int pixelsNear(const QImage& image, QPoint point, const QImage& other) {
    int count = 0;
    for (int n = 0; n < 49; ++n)
        count += image.pixel(point + QPoint(n % 7 - 3, n / 7 - 3)) !=
                         other.pixel(point + QPoint(n % 7 - 3, n / 7 - 3))
                     ? 1
                     : 0;
    return count;
}

}  // namespace

class LibraryWindowTest : public QObject {
    Q_OBJECT

    Shelf shelf_;
    std::string field_;

private slots:
    void initTestCase() {
        isolate(1);
        shelf_.import(textFile(siteText("CN-Abc", {121, 31}, 8, "WET")));
        shelf_.import(textFile(
            towerText("NEE,TA", 730,
                      [](double day) {
                          const double summer = 1 - std::cos(day / 58.13);
                          return std::format("{},{}", 2 - 9 * summer * std::max(-std::cos(6.2832 * day), 0.0),
                                             day > 200 && day < 260 ? -9999 : 41 + 20 * summer);
                      }),
            "AMF_CN-Abc_BASE_HH_1-1.csv"));
        std::string cruises = "cruise,time,lon,lat,pco2 (uatm)\n";
        for (int n = 0; n < 400; ++n)
            cruises += std::format("{},{}Z,{},{},{}\n", n < 200 ? "Dongfanghong" : "Kexue",
                                   isoTime(Calendar::Standard, 1.2628e9 + 3600 * n), 123 + n % 200 / 40.0,
                                   (n < 200 ? 27 : 30) + std::sin(n / 9.0),
                                   330 + n % 200 / 4.0 + 9 * std::sin(n * 0.3));
        shelf_.import(textFile(cruises));
        field_ = cellsOver({118, 24, 130, 34}, 0.25)
                     .variable("spco2", {"lat", "lon"}, [](At at) { return 10 * at["lon"] - 895; },
                               {{"units", "uatm"}})
                     .write();
    }

    void aDroppedFileIsMappedAndImported() {
        const Shelf shelf;
        Browser browser;
        browser.drop({QString::fromStdString(
            textFile("time;lon;lat;Tiefe;p\n13.02.2010 10:00;122;30;5;380,5\n14.02.2010 10:00;124;31;5;390\n",
                     "leg 1.csv"))});
        browser.type("Library", QString::fromStdString(shelf.folder));
        auto* columns = browser.find<QTableWidget>("columns");
        QTRY_COMPARE(columns->rowCount(), 5);
        QTest::qWait(200);
        QTest::keyClicks(columns->cellWidget(3, 1), "dep");
        QTRY_VERIFY(columns->item(3, 2)->text().isEmpty());
        columns->item(4, 3)->setText("uatm");
        browser.click("Import");
        QTRY_VERIFY(browser.find("import")->findChild<Notice*>()->message().contains("UTC"));
        snapshot(browser.find("import"), "import");
        browser.type("utc-offset", "8");
        browser.click("Import");
        QTRY_VERIFY(browser.find<QLabel>("report")->text().contains("is version 1: 2 added"));
        QCOMPARE(shelf.sql("SELECT time, depth, variable, value, units FROM measurements ORDER BY 1 LIMIT 1"),
                 "2010-02-13T02:00:00,5,p,380.5,uatm");
        QTRY_VERIFY(!browser.scene().layers.empty());
        QCOMPARE(browser.scene().layers[0].kind, Layer::Kind::Platforms);
    }

    void stationsAndTracksLieOverAField() {
        Browser browser;
        browser.open(field_);
        const QImage bare = browser.settled();
        browser.open(shelf_.folder);
        const QImage marked = browser.settled("layer");
        for (const LonLat place : {LonLat{121, 31}, {123, 27}})
            QCOMPARE_GT(pixelsNear(marked, browser.pointOf(place), bare), 3);
        QCOMPARE(pixelsNear(marked, browser.pointOf({119, 25}), bare), 0);
        const std::string file = scratchPath("with library.fluxscope"), picture = scratchPath("view.png");
        saveWorkspace(browser.studio().document.workspace(), file);
        QCOMPARE(loadWorkspace(file).scene.layers[1].kind, Layer::Kind::Platforms);
        QCOMPARE(runProgram({"render", file, "-o", picture}).status, 0);
    }

    void eachPanelShowsAResult_data() {
        QTest::addColumn<bool>("plots");
        for (const char* name :
             {"Availability", "Roll-up", "Series", "Fingerprint", "Annual sums", "Match-up"})
            QTest::newRow(name) << true;
        for (const char* name : {"Density", "SQL", "Check", "Versions"}) QTest::newRow(name) << false;
    }

    void eachPanelShowsAResult() {
        QFETCH(const bool, plots);
        Browser browser;
        if (QString(QTest::currentDataTag()) == "Match-up") browser.open(field_);
        browser.open(shelf_.folder);
        browser.choose(QTest::currentDataTag());
        QVERIFY2(!browser.result().table.rows.empty(), notesOf(browser.result()).c_str());
        QCOMPARE(browser.tab()->findChild<QWidget*>("plot")->isVisible(), plots);
        QTest::qWait(qEnvironmentVariableIsSet("FLUXSCOPE_SCREENSHOTS") ? 500 : 0);
        browser.settled("panel");
    }

    void aQueryIsTypedAndExported() {
        Browser browser;
        browser.open(shelf_.folder);
        browser.choose("SQL");
        browser.find<QPlainTextEdit>("Query")->setPlainText(
            "SELECT value FROM measurements WHERE variable = 'NEE'");
        browser.click("Run (Ctrl+Return)");
        QCOMPARE(browser.result().table.rows.size(), 10'000U);
        const std::string file = scratchPath("all.csv");
        browser.click("Export…");
        browser.saveAs(file);
        QCOMPARE(split(readFile(file), "\n").size(), 730U * 48 + 1);
    }

    void aCorrectionRunsOnlyWhenAskedAndTheOtherTabsFollow() {
        const Shelf shelf;
        shelf.import(textFile("time,x\n2010-01-01T00:00Z,1\n"));
        const std::string file = scratchPath("sent.fluxscope");
        saveWorkspace({.sources = {{{shelf.folder}}},
                       .analyses = {{"series", 0, {{"var", "x"}}},
                                    {"correct", 0, {{"var", "x"}, {"formula", "value + 1"}}}}},
                      file);
        Browser browser;
        browser.open(file);
        QTRY_VERIFY(browser.studio().pool.source(0));
        QTest::qWait(300);
        QCOMPARE(shelf.sql("SELECT value FROM measurements"), "1");
        browser.click("Run");
        QCOMPARE(cell(browser.result(), "version"), 2);
        browser.find<QTabWidget>("analyses")->setCurrentIndex(0);
        QTRY_COMPARE(cell(browser.result(), "value"), 2);
    }

    void aThinnedSeriesKeepsItsSpikesAndGaps() {
        QPolygonF points;
        for (int n = 0; n < 1'000'000; ++n)
            points << QPointF(n < 600'000 ? n : n + 200'000, n == 123'457 ? 9 : n == 600'000 ? NAN : n % 2);
        const QPolygonF kept = thinned(points, {0, 1.2e6}, 500);
        QCOMPARE_LE(kept.size(), 2004);
        QVERIFY(kept.contains(QPointF(123'457, 9)));
        QCOMPARE(std::ranges::count_if(kept, [](QPointF point) { return std::isnan(point.y()); }), 1);
        QCOMPARE(thinned(points, {10.5, 20.5}, 500), points.mid(10, 12));
    }

    void aSeriesIsZoomedByTheWheel() {
        Browser browser;
        browser.open(shelf_.folder);
        browser.choose("Series");
        browser.result();
        auto* plot = static_cast<ResultPlot*>(browser.find("plot"));
        browser.settled();
        plot->grab();
        const double july = 2010 * 12 + 6;
        const QPoint at = plot->pointOfTime(july);
        const int month = plot->pointOfTime(july + 1).x() - at.x();
        QWheelEvent wheel(at, {}, {}, {0, 1200}, {}, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(plot, &wheel);
        browser.settled("zoomed");
        CHECK_NEAR(plot->pointOfTime(july + 1).x() - plot->pointOfTime(july).x(), 32.0 * month, 48);
    }
};

QTEST_MAIN(LibraryWindowTest)
#include "library_window_test.moc"
