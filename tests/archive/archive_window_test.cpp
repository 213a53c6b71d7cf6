// Ingesting, regridding, nesting and a tsunami, in the real window.
#include <QTableView>

#include "app/window/analysis/result_map.h"
#include "tests/app/driver.h"
#include "tests/archive/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

std::string writeSea() {
    const auto relief = [](At at) {
        return std::max({-5000.0, 400 - 6000 * std::hypot(at["lon"] - 146, at["lat"] - 24),
                         2500 * (133 + std::sin(at["lat"] / 2) - at["lon"])});
    };
    return cellsOver({130, 15, 155, 35}, 0.05, "sea.nc")
        .variable("z", {"lat", "lon"}, relief, {{"units", "m"}, {"positive", "up"}})
        .write();
}

}  // namespace

class ArchiveWindowTest : public QObject {
    Q_OBJECT

    static int rowsShown(Driver& driver) {
        for (const QTableView* table : driver.window.findChildren<QTableView*>()) {
            if (table->isVisible() && table->model()) return table->model()->rowCount();
        }
        return 0;
    }

private slots:
    void initTestCase() { isolate(0.1); }

    void aClickGivesContoursAndNestsAreBoxes() {
        Driver driver;
        driver.window.open({{writeSea()}}, "z");
        QTRY_VERIFY_WITH_TIMEOUT(!driver.scene().layers.empty(), 20'000);
        driver.settled("relief");
        driver.choose("Tsunami from a point");
        QWidget* view = driver.find("view");
        QTest::mouseClick(view, Qt::LeftButton, {}, view->rect().center());
        QTRY_VERIFY_WITH_TIMEOUT(driver.studio().marks().size() > 8, 20'000);
        driver.type("To", "Island=146,24.05; Coast=133,19");
        QTRY_COMPARE_WITH_TIMEOUT(rowsShown(driver), 2, 20'000);
        QTRY_VERIFY_WITH_TIMEOUT(static_cast<ResultMap*>(driver.find("map", driver.tab()))->isSettled(),
                                 20'000);
        driver.settled("tsunami");
        driver.choose("Nest");
        QTRY_VERIFY_WITH_TIMEOUT(rowsShown(driver) > 4, 20'000);
        driver.settled("nests");
        QCOMPARE_GE(std::ssize(driver.studio().marks()), rowsShown(driver));
    }

    void scenesAreIngestedShownAndQueried() {
        const std::string folder = scratchPath("scenes"), archive = scratchPath("archive");
        for (const int tile : {0, 1})
            Tile{.west = 500'000 + 5500.0 * tile, .north = 5'100'000 + 2000.0 * tile, .side = 600}.write(
                std::format("{}/{}/red_20200101.tif", folder, tile), [&](int i, int j) {
                    return 900 + 800 * std::sin((i + 550 * tile) / 90.0) * std::cos((j - 200 * tile) / 70.0);
                });
        Driver driver;
        driver.choose("Ingest scenes…");
        QVERIFY(!driver.find("Ingest")->isEnabled());
        driver.type("Scenes", QString::fromStdString(folder + "/*/*.tif"));
        driver.type("Archive", QString::fromStdString(archive));
        QTest::mouseClick(driver.find("Pixel tables, for SQL"), Qt::LeftButton, {}, {8, 8});
        snapshot(driver.find("ingest"), "ingest");
        QTest::mouseClick(driver.find("Ingest"), Qt::LeftButton);
        QTRY_VERIFY_WITH_TIMEOUT(!driver.scene().layers.empty() && driver.scene().layers[0].variable == "red",
                                 20'000);
        driver.choose("Query the archive");
        QTRY_COMPARE_WITH_TIMEOUT(rowsShown(driver), 1, 20'000);
        driver.settled("archive");
    }
};

QTEST_MAIN(ArchiveWindowTest)
#include "archive_window_test.moc"
