// Each analysis through the real window: its menu entry or drawn shape, its form, and its plot, map and
// table.
#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QProcess>
#include <QTabWidget>

#include "app/window/analysis/analysis_tab.h"
#include "app/window/analysis/result_map.h"
#include "app/window/analysis/result_plot.h"
#include "app/window/widgets/notice.h"
#include "data/core/text.h"
#include "render/scene/labels.h"
#include "tests/analysis/made_fields.h"
#include "tests/app/driver.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

using Typed = QList<QPair<QString, QString>>;

// Three years of a sea that flows east at 0.1 m/s and warms by half a degree a year in its north.
const std::string& sea() {
    const auto named = [](const char* standardName, const char* units) {
        return AttributeValues{{"standard_name", standardName}, {"units", units}};
    };
    const auto season = [](At at) { return std::sin(at["time"] * std::numbers::pi / 6); };
    const auto noise = [](At at) {
        return std::sin(12.9 * at["lon"] + 78.2 * at["lat"] + 37.7 * at["time"] * at["time"]);
    };
    const auto wet = [](const auto& value) {
        return [=](At at) { return at["depth"] > 40 * (at["lon"] - 122) ? NAN : value(at); };
    };
    static const std::string path =
        monthly(cellsOver({122, 22, 132, 32}, 0.25, "sea.nc"), 36)
            .depth({5, 25, 70, 150})
            .bounds("depth", {0, 10, 10, 40, 40, 100, 100, 200})
            .variable(
                "sst", mapAxes,
                [=](At at) {
                    return 20 + 4 * season(at) + 0.2 * noise(at) + (at["lat"] > 27 ? at["time"] / 24 : 0);
                },
                named("sea_surface_temperature", "degC"))
            .variable(
                "sss", mapAxes, [](At at) { return 28 + 0.6 * (at["lon"] - 122); },
                named("sea_surface_salinity", "1e-3"))
            .variable(
                "chl", mapAxes, [](At at) { return 3 / (at["lon"] - 121); },
                named("mass_concentration_of_chlorophyll_a_in_sea_water", "mg m-3"))
            .variable("wind", mapAxes, all(8), named("wind_speed", "m s-1"))
            .variable(
                "pco2", mapAxes,
                [=](At at) { return 380 + 30 * season(at) - 5 * (at["lat"] - 27) + noise(at); },
                named("surface_partial_pressure_of_carbon_dioxide_in_sea_water", "uatm"))
            .variable(
                "flux", mapAxes, [=](At at) { return season(at) - 0.2 * (at["lat"] - 25); },
                named("surface_upward_mole_flux_of_carbon_dioxide", "mol m-2 yr-1"))
            .variable("doc", volumeAxes,
                      wet([=](At at) { return 80 + 5 * season(at) - at["depth"] / 5 + at["lat"] - 27; }),
                      named("mole_concentration_of_dissolved_organic_carbon_in_sea_water", "mmol m-3"))
            .variable("u", volumeAxes, wet(all(0.1)), named("eastward_sea_water_velocity", "m s-1"))
            .variable("v", volumeAxes, wet([](At at) { return 0.05 * std::sin(at["lon"]); }),
                      named("northward_sea_water_velocity", "m s-1"))
            .write();
    return path;
}

struct Panels : Driver {
    explicit Panels(const std::string& variable) {
        window.resize(1500, 950);
        window.open({{sea()}}, variable);
        settled();
        choose("Map");
        settled();
    }

    void fill(const QString& label, const QString& text) {
        auto* choice = qobject_cast<QComboBox*>(find(label, tab()));
        choice ? choice->setCurrentText(text) : type(label, text, tab());
    }

    // From the menu that a drawn shape brings up.
    void use(const QString& entry) {
        auto* menu = find<QMenu>("uses");
        for (QAction* action : menu->findChildren<QAction*>()) {
            if (action->text() == entry) action->trigger();
        }
        menu->close();
    }

    void click(LonLat place) { QTest::mouseClick(view(), Qt::LeftButton, {}, pointOf(place)); }
    std::string argument(const std::string& name) {
        return studio().document.workspace().analyses.back().arguments.at(name);
    }
};

}  // namespace

class PanelsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }

    void eachPanelShowsWhatItsCommandGives_data() {
        QTest::addColumn<QString>("shown");
        QTest::addColumn<Typed>("typed");
        const auto row = [](const char* operation, const QString& shown, const Typed& typed = {}) {
            QTest::newRow(operation) << shown << typed;
        };
        row("flux", "pco2", {{"pCO₂ air", "400"}, {"Wind variance", "rayleigh"}});
        row("pco2", "sst", {{"Alkalinity", "2200"}, {"DIC", "1900"}});
        row("thermal", "pco2");
        row("mesaa", "chl",
            {{"River salinity", "0"},
             {"River alkalinity", "1800"},
             {"River DIC", "1800"},
             {"Ocean salinity", "35"},
             {"Ocean alkalinity", "2300"},
             {"Ocean DIC", "1950"},
             {"Reference temperature", "20"},
             {"Biology", "100"},
             {"Chl0", "0.3"},
             {"Time", "2001"}});
        row("budget", "flux", {{"Region", "East China Sea; Philippine Sea"}, {"By", "season"}});
        row("compare", "flux",
            {{"With", QString("A=%1; B=%1:flux").arg(sea().c_str())}, {"River adjustment", "3"}});
        row("fill", "flux");
        row("composite", "sst", {{"By", "year"}});
        row("inventory", "doc");
        row("transport", "doc", {{"Isobath", "120"}, {"By", "depth"}});
        row("transport-map", "doc");
        row("balance", "doc", {{"Region", "124,24,130,29"}});
        row("doc", "doc", {{"Surface", "75"}, {"Profile", "uniform"}});
        row("advect", "doc", {{"Count", "30"}, {"Diffusivity", "50"}, {"Sample", "doc"}});
        row("trend", "sst");
        row("climatology", "sst");
        row("anomaly", "sst");
        row("correlate", "sst", {{"With", "pco2"}});
        row("profile", "doc", {{"At", "130,27"}});
        row("section", "doc", {{"Line", "122,25,132,28"}});
        row("hovmoller", "pco2");
        row("zonal", "doc");
        row("histogram", "pco2");
        row("isosurface", "doc", {{"Value", "70"}});
        row("calc", "sst", {{"Formula", "k = sst + 273.15"}, {"Units", "K"}});
    }

    void eachPanelShowsWhatItsCommandGives() {
        QFETCH(QString, shown);
        QFETCH(Typed, typed);
        Panels panels(shown.toStdString());
        panels.choose(columnTitle(QTest::currentDataTag()));
        for (const auto& [label, text] : typed) panels.fill(label, text);
        const Result& result = panels.result();
        auto* map = static_cast<ResultMap*>(panels.tab()->findChild<QWidget*>("map"));
        QVERIFY(map->isVisible() || panels.tab()->findChild<QWidget*>("plot")->isVisible());
        QCOMPARE(map->isVisible(), !result.maps.empty());
        if (map->isVisible()) QTRY_VERIFY_WITH_TIMEOUT(map->isSettled(), Driver::patienceMs);
        panels.settled("panel");

        QTest::mouseClick(panels.find("Copy as command"), Qt::LeftButton);
        QProcess shell;
        shell.start("sh", {"-c", QCoreApplication::applicationDirPath() + "/../bin/" +
                                     QApplication::clipboard()->text()});
        QVERIFY(shell.waitForFinished());
        std::ostringstream table;
        writeCsv(result.table, table);
        QCOMPARE_GT(result.table.rows.size(), 0U);
        QCOMPARE(shell.readAllStandardOutput().toStdString(), table.str());
    }

    void aDrawnPolygonIsDraggedAndUndone() {
        Panels panels("flux");
        panels.choose("Polygon…");
        for (const LonLat corner : {LonLat{124, 24}, {128, 24}, {126, 28}}) panels.click(corner);
        QTest::keyClick(panels.view(), Qt::Key_Return);
        panels.use("Budget");
        const double before = cell(panels.result(), "area_km2");
        CHECK_NEAR(before / (8 * 111.2 * 111.2 * std::cos(25.33 * radiansPerDegree)), 1, 0.03);
        panels.settled("polygon");
        Driver::drag(panels.view(), panels.pointOf({126, 28}), panels.pointOf({126, 30}));
        CHECK_NEAR(cell(panels.result(), "area_km2") / before, 1.49, 0.05);
        panels.choose("Undo");
        QCOMPARE(cell(panels.result(), "area_km2"), before);
        panels.settled();
        Driver::drag(panels.view(), panels.pointOf({126, 24}),
                     panels.pointOf({127, 24}));  // by an edge, all of it
        CHECK_NEAR(parseNumbers(panels.argument("region"))[4], 127, 0.1);
    }

    void aDrawnLineGivesItsTransport() {
        Panels panels("doc");
        panels.choose("Line…");
        Driver::drag(panels.view(), panels.pointOf({130, 24}), panels.pointOf({130, 28}));
        panels.use("Transport");
        CHECK_NEAR(cell(panels.result(), "volume_Sv"), 0.1 * 200 * 4 * 0.1112, 0.2);
    }

    void aProfileFollowsTheCursorAndTheTimeline() {
        Panels panels("doc");
        panels.choose("Point…");
        panels.click({130.1, 27.1});
        panels.use("Profile");
        CHECK_NEAR(cell(panels.result(), "value"), 79.125 + 5 * std::sin(std::numbers::pi / 12), 1e-4);
        panels.choose("Next step");
        CHECK_NEAR(cell(panels.result(), "value"), 79.125 + 5 * std::sin(std::numbers::pi / 4), 1e-4);
        panels.find<QAbstractButton>("Follow the cursor")->click();
        panels.settled();
        const QPointF point = panels.pointOf({130.1, 30.1});
        QMouseEvent move(QEvent::MouseMove, point, point, Qt::NoButton, Qt::NoButton, {});
        QCoreApplication::sendEvent(panels.view(), &move);
        CHECK_NEAR(cell(panels.result(), "value"), 82.125 + 5 * std::sin(std::numbers::pi / 4), 1e-4);
    }

    void aClickInAPlotMovesTheView() {
        Panels panels("sst");
        panels.choose("Anomaly");
        panels.result();
        panels.settled();
        auto* plot = static_cast<ResultPlot*>(panels.find("plot"));
        plot->repaint();
        QTest::mouseClick(plot, Qt::LeftButton, {}, plot->pointOfTime(12 * 2001 + 6.5));
        QCOMPARE(panels.scene().time, 18.0);
        const auto* map = static_cast<ResultMap*>(panels.find("map"));
        QTRY_VERIFY(map->isSettled() && map->picture()->step == 18);
    }

    void aFormulaBecomesAVariableAndMapsASource() {
        Panels panels("sst");
        panels.choose("Calculator");
        panels.fill("Formula", "twice = 2 * sss");
        panels.result();
        QTest::mouseClick(panels.find("Add as variable"), Qt::LeftButton);
        QTRY_VERIFY(panels.studio().pool.source(0) &&
                    panels.studio().pool.source(0)->fields.back()->info().name == "twice");
        CHECK_NEAR(valueOf(*panels.studio().pool.source(0)->field("twice"), {122.1, 25}), 56.15, 1e-4);

        panels.choose("Trend");
        panels.result();
        QTest::mouseClick(panels.find("Save and show…"), Qt::LeftButton);
        auto* name = panels.find<QLineEdit>("fileNameEdit");
        name->setText(QString::fromStdString(scratchPath("trend.nc")));
        QTest::keyClick(name, Qt::Key_Return);
        QTRY_COMPARE_WITH_TIMEOUT(panels.scene().layers[0].variable, "slope", Driver::patienceMs);
        panels.settled("trend");
        CHECK_NEAR(valueOf(*panels.studio().pool.source(1)->field("slope"), {127, 30}), 0.5, 0.1);
    }

    void anInputsUnitsAreAskedForBesideIt() {
        Panels panels("pco2");
        panels.choose("Flux");
        panels.fill("Wind", "8");
        panels.fill(
            "pCO₂ air",
            QString::fromStdString(
                cellsOver({120, 20, 140, 40}, 5).variable("air", {"lat", "lon"}, all(40.53)).write()));
        auto* units = panels.find<QComboBox>("units", panels.tab());
        CHECK_CONTAINS(panels.tab()->findChild<Notice*>()->message().toStdString(), "has no units");
        units->setCurrentText("Pa");
        QTest::mouseClick(panels.find("apply", panels.tab()), Qt::LeftButton);
        QCOMPARE_LT(cell(panels.result(), "net_TgC_per_yr"), 0);
    }

    void aLongAnalysisIsCancelled() {
        Panels panels("doc");
        panels.choose("Advect");
        panels.fill("Step", "0.01");
        panels.fill("Count", "9000");
        QTest::qWait(50);
        QTest::mouseClick(panels.find("Cancel", panels.tab()), Qt::LeftButton);
        CHECK_CONTAINS(panels.tab()->findChild<Notice*>()->message().toStdString(), "cancelled");
    }

    void anIsosurfaceIsDrawn() {
        Panels panels("doc");
        panels.choose("3D box");
        panels.choose("Add isosurface");
        panels.studio().document.edit(
            [](Workspace& workspace) { workspace.scene.layers[0].visible = false; });
        panels.type("Value", "60");
        const QImage deep = panels.settled("isosurface");
        QCOMPARE(panels.studio().frame().layers.back().note, "");
        panels.type("Value", "900");
        const QImage bare = panels.settled();
        int covered = 0;
        for (int n = 0; n < deep.width() * deep.height(); ++n)
            covered += deep.pixel(n % deep.width(), n / deep.width()) !=
                               bare.pixel(n % deep.width(), n / deep.width())
                           ? 1
                           : 0;
        QCOMPARE_GT(covered, deep.width() * deep.height() / 40);
        CHECK_CONTAINS(panels.studio().frame().layers.back().note, "does not have this value");
    }
};

QTEST_MAIN(PanelsTest)
#include "panels_test.moc"
