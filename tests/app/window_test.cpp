// The main job through the real window: on made-up files, and on real ones where they are at hand.
#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTabWidget>
#include <QTableView>

#include "app/window/widgets/notice.h"
#include "app/window/widgets/track.h"
#include "app/window/widgets/transfer_editor.h"
#include "data/core/atomic_file.h"
#include "tests/app/driver.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

// Like the Arctic file: turned 2D coordinates, stretched levels, packed values, currents along the grid's
// axes.
std::string madeSea() {
    const std::vector<std::string> axes = {"time", "depth", "y", "x"};
    const auto named = [](const char* standardName, const char* units) {
        return AttributeValues{{"standard_name", standardName},
                               {"units", units},
                               {"coordinates", "lon lat"},
                               {"scale_factor", 0.001},
                               {"_FillValue", -32767.0}};
    };
    const auto wet = [](auto value) {
        return [=](At at) { return at["depth"] > 40 * at["x"] ? -32767 : 1000 * value(at); };
    };
    return NetcdfBuilder(scratchPath("sea.nc"), NetcdfBuilder::Offset64)
        .time({0, 1, 2, 3, 4})
        .depth({0, 10, 50, 200, 1000})
        .dimension("y", 24)
        .dimension("x", 40)
        .variable("lon", {"y", "x"}, [](At at) { return 5 + 0.5 * at["x"] - 0.3 * at["y"]; },
                  {{"units", "degrees_east"}})
        .variable("lat", {"y", "x"}, [](At at) { return 67 + 0.1 * at["x"] + 0.17 * at["y"]; },
                  {{"units", "degrees_north"}})
        .variable("temperature", axes, wet([](At at) {
                      return 8 * std::exp(-at["depth"] / 300) + std::sin(at["y"] / 3 + at["time"]);
                  }),
                  named("sea_water_temperature", "degC"), {SampleType::Int16})
        .variable("u", axes, wet([](At at) { return std::cos(at["y"] / 4); }),
                  named("x_sea_water_velocity", "m/s"), {SampleType::Int16})
        .variable("v", axes, wet([](At) { return 0.2; }), named("y_sea_water_velocity", "m/s"),
                  {SampleType::Int16})
        .write();
}

// Like the Takahashi files: twelve months with no units or sign. The north takes up 3 and the south
// releases 1.
QStringList madeMonths() {
    QStringList files;
    for (int month = 0; month < 12; ++month) {
        files << QString::fromStdString(
            NetcdfBuilder(scratchPath("month.nc"))
                .time({1.0 * month}, "months since 2001-01-01", "360_day")
                .lat(evenly(87.5, -5, 36))
                .lon(evenly(-177.5, 5, 72))
                .variable("CO2flux", {"time", "lat", "lon"}, [](At at) { return at["lat"] > 0 ? -3 : 1; })
                .write());
    }
    return files;
}

double sumOfSecondColumn(Driver& driver) {
    QWidget* tab = driver.find<QTabWidget>("analyses")->currentWidget();
    const QAbstractItemModel* table = tab->findChild<QTableView*>()->model();
    if (!QTest::qWaitFor([&] { return table->rowCount() == 12; }, Driver::patienceMs)) return NAN;
    double sum = 0;
    for (int row = 0; row < 12; ++row) sum += table->index(row, 1).data(Qt::UserRole).toDouble();
    return sum;
}

// Each step must change the picture.
struct Watcher {
    Driver& driver;
    QImage last;
    bool changedBy(const QString& step) {
        const QImage now = driver.settled(step);
        return std::exchange(last, now) != now;
    }
};

void adjustTheVolume(Driver& driver, Watcher& picture) {
    Driver::drag(driver.view(), {300, 300}, {360, 290});
    CHECK_NEAR(driver.scene().boxCamera.azimuth, Scene().boxCamera.azimuth + 18, 0.01);
    QVERIFY(picture.changedBy("orbited"));

    auto* editor = driver.find<TransferEditor>("transfer");
    Driver::drag(editor, editor->pixelOf({0.5, 0.9}).toPoint(), editor->pixelOf({0.45, 0.1}).toPoint());
    QCOMPARE(driver.scene().layers[0].opacity.size(), 3U);
    CHECK_NEAR(driver.scene().layers[0].opacity[1].opacity, 0.1, 0.02);
    QVERIFY(picture.changedBy("transfer"));
    QCOMPARE_GT(std::ranges::max(driver.studio().frame().layers[0].histogram), 0);

    driver.type("From", "120");
    QCOMPARE(driver.scene().light.azimuth, 120.0);
    QVERIFY(picture.changedBy("light"));
    driver.type("Exaggeration", "140");
    QVERIFY(picture.changedBy("exaggerated"));
    CHECK_NEAR(driver.studio().frame().exaggeration.value(), 140, 1e-9);

    const QImage unclipped = picture.last;
    auto* clip = driver.find<Track>("West–east");
    Driver::drag(clip, clip->pixelOf(0), clip->pixelOf(0.3));
    CHECK_NEAR(driver.scene().clip.x.low, 0.3, 0.01);
    QVERIFY(picture.changedBy("clipped"));
    driver.choose("Undo");  // the whole drag
    QCOMPARE(driver.settled(), unclipped);
    driver.choose("Redo");
    QVERIFY(!picture.changedBy(""));
}

}  // namespace

class WindowTest : public QObject {
    Q_OBJECT

    static void addMadeAndReal() {
        QTest::addColumn<bool>("real");
        QTest::newRow("made") << false;
        QTest::newRow("real") << true;
    }

private slots:
    void initTestCase() { QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }

    void theDemoOpensPlayingAndSaysWhatItIs() {
        Driver driver;
        driver.window.openDemo();
        QTRY_VERIFY_WITH_TIMEOUT(driver.scene().time > 6.01, Driver::patienceMs);
        CHECK_CONTAINS(driver.scene().caption, "illustrative");
        driver.choose("Pause");
        driver.settled("demo");
        QCOMPARE_GT(driver.studio().frame().particleCount, 100'000);
        for (const LayerStatus& layer : driver.studio().frame().layers) QVERIFY(!layer.error);
    }

    void aSeaIsExploredInFourDimensions_data() { addMadeAndReal(); }
    void aSeaIsExploredInFourDimensions() {
        QFETCH(bool, real);
        const std::string file = real ? realData("ocean4d/Arctic20_1to5Feb_2016.nc") : madeSea();
        if (file.empty()) QSKIP("the real files are not here");
        Driver driver;
        driver.drop({QString::fromStdString(file)});
        Watcher picture = {driver, driver.settled("opened")};
        QCOMPARE(driver.scene().layers.at(0).variable, "temperature");
        QCOMPARE(driver.scene().view, ViewKind::Box);
        adjustTheVolume(driver, picture);

        driver.choose("Add slice");
        driver.type("Depth", "120");
        QCOMPARE(driver.scene().layers.at(1).depthM, 120.0);
        QVERIFY(picture.changedBy("slice"));
        driver.choose("Tracers from a box");
        Driver::drag(driver.view(), driver.pointOf({10, 70.5}), driver.pointOf({18, 73}));
        CHECK_NEAR(driver.scene().layers.at(2).release.value().east, 18, 0.21);
        QVERIFY(picture.changedBy("tracers"));
        CHECK_CONTAINS(driver.find<QLabel>("layer note")->text().toStdString(), "keep their depth");

        std::vector<double> times;
        connect(&driver.studio(), &Studio::frameArrived, this, [&] { times.push_back(driver.scene().time); });
        driver.choose("Play");
        QTRY_VERIFY_WITH_TIMEOUT(driver.scene().time > 1, Driver::patienceMs);
        driver.choose("Pause");
        driver.studio().disconnect(this);
        QCOMPARE_GT(std::ranges::count_if(times, [](double time) { return time > 0 && time < 1; }), 8);
        QVERIFY(picture.changedBy("played"));

        const std::string saved = scratchPath("view.png");
        driver.choose("Save picture…");
        driver.saveAs(saved);
        QCOMPARE(QImage(QString::fromStdString(saved)).size(), driver.view()->size() * 2);
    }

    void aFluxIsAskedAboutAndSummedInABox_data() { addMadeAndReal(); }
    void aFluxIsAskedAboutAndSummedInABox() {
        QFETCH(bool, real);
        QStringList files = real ? QStringList() : madeMonths();
        if (real && realData("co2/takahashi09").empty()) QSKIP("the real files are not here");
        if (real) {
            for (const QFileInfo& file :
                 QDir(QString::fromStdString(realData("co2/takahashi09"))).entryInfoList(QDir::Files))
                files << file.filePath();
        }
        Driver driver;
        driver.drop(files);
        driver.settled("asked");
        QCOMPARE(driver.scene().view, ViewKind::Globe);
        QCOMPARE(driver.studio().frame().particleCount, 0);
        QCOMPARE(driver.find<QComboBox>("positive")->currentIndex(), -1);
        driver.type("units", "g C m-2 month-1");
        QTest::keyClicks(driver.find("positive"), "up");
        QTest::mouseClick(driver.find("apply"), Qt::LeftButton);
        driver.settled("answered");
        QCOMPARE_GT(driver.studio().frame().particleCount, 0);
        QVERIFY(!driver.window.findChild<QWidget*>("fault")->isVisible());

        driver.choose("Budget in a box");
        Driver::drag(driver.view(), driver.pointOf({170, -14}), driver.pointOf({-100, 14}));
        QCOMPARE(driver.studio().document.workspace().analyses.at(0).arguments.at("region"),
                 "170,-14,-100,14");
        // Each month the made flux averages -1 g/m2 over anything that is symmetric about the equator.
        const double madeWorldTg = -12 * 4 * std::numbers::pi * earthRadiusM * earthRadiusM / 1e12;
        if (!real)
            CHECK_NEAR(sumOfSecondColumn(driver), madeWorldTg / 4 * std::sin(14 * radiansPerDegree), 1e-6);
        // With NumPy: 468.8 Tg C in this box, and -1395.1 in the world.
        driver.type("Region", "150,-14,-80,14");
        if (real) CHECK_NEAR(sumOfSecondColumn(driver), 468.8, 0.5);
        QCOMPARE_LT(std::abs(sumOfSecondColumn(driver)), 1e4);
        driver.settled("box");
        QVERIFY(driver.find("plot")->isVisible());

        driver.choose("Budget");
        CHECK_NEAR(sumOfSecondColumn(driver), real ? -1395.1 : madeWorldTg, 0.5);
        CHECK_CONTAINS(driver.find<QLabel>("headline")->text().toStdString(),
                       real ? "net −1395.1 Tg C" : "net −6120.8 Tg C");
        driver.choose("Dark theme");
        driver.settled("world");
        QTest::mouseClick(driver.find("Copy as command"), Qt::LeftButton);
        CHECK_CONTAINS(QApplication::clipboard()->text().toStdString(),
                       "--var CO2flux --by step --set CO2flux.positive=up");
        QTest::mouseClick(driver.find("Export…"), Qt::LeftButton);
        driver.saveAs(scratchPath("budget.csv"));
    }

    void aBareArrayIsAskedWhereItLies() {
        Driver driver;
        driver.drop({QString::fromStdString(NetcdfBuilder(scratchPath())
                                                .dimension("y", 18)
                                                .dimension("x", 36)
                                                .variable("chl", {"y", "x"}, [](At at) { return at["y"]; })
                                                .write())});
        driver.type("extent", "100,0,140,40");
        driver.type("first_row", "north");
        QTest::mouseClick(driver.find("apply"), Qt::LeftButton);
        driver.settled("placed");
        QVERIFY(driver.studio().frame().picker->pointOf({120, 20}));
        QCOMPARE(driver.studio().document.workspace().sources.at(0).overrides.at("*.extent"), "100,0,140,40");
    }

    void aBadFileIsNamedAndNothingIsLost() {
        Driver driver;
        driver.drop({QString::fromStdString(madeSea())});
        driver.settled();
        const Workspace before = driver.studio().document.workspace();
        const std::string bad = scratchPath("<b>notes.nc");
        writeTextAtomically(bad, "not NetCDF");
        driver.drop({QString::fromStdString(bad)});
        CHECK_CONTAINS(static_cast<Notice*>(driver.find("complaint"))->message().toStdString(),
                       "<b>notes.nc");
        QVERIFY(driver.studio().document.workspace() == before);
    }

    void theCursorAndAProbeReadTheNativeGrid() {
        Driver driver;
        driver.drop(madeMonths());
        driver.settled();
        QTest::mouseMove(driver.view(), driver.pointOf({-150, 20}));
        QTRY_VERIFY(driver.find<QLabel>("readout")->text().contains("CO2flux = −3"));
        driver.choose("Probe a point");
        QTest::mouseClick(driver.view(), Qt::LeftButton, {}, driver.pointOf({-150, -20}));
        QCOMPARE(sumOfSecondColumn(driver), 12.0);  // its twelve values
        driver.choose("Close source");
        QVERIFY(driver.studio().document.workspace().analyses.empty());
        driver.choose("Undo");
        QCOMPARE(sumOfSecondColumn(driver), 12.0);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
