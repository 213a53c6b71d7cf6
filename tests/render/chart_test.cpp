// Charts, picking and labels.
#include <QTest>

#include "data/grid/make_grid.h"
#include "render/chart/map_art.h"
#include "render/frame/viewpoint.h"
#include "render/scene/labels.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

// A sheared patch of cells around a place.
PlacedGrid patchAround(LonLat middle) {
    GridCoordinates grid = {9, 7};
    for (int j = -3; j <= 3; ++j) {
        for (int i = -4; i <= 4; ++i) {
            grid.lon.push_back(middle.lon + i + 0.3 * j);
            grid.lat.push_back(middle.lat + j - 0.3 * i);
        }
    }
    return makeCurvilinearGrid(grid);
}

bool isLand(const Chart& chart, const MapArt& art, LonLat place) {
    const QPointF unit = chart.unitOf(place);
    return art.texture.pixelColor(unit.x() * art.texture.width(), unit.y() * art.texture.height()).green() >
           128;
}

}  // namespace

class ChartTest : public QObject {
    Q_OBJECT

private slots:
    void aChartHoldsItsGridAndCanBeInverted() {
        QVERIFY(holds([] {
            const auto grid = patchAround({1.0 * any(-180, 180), 1.0 * any(-80, 80)}).grid;
            const Chart chart = Chart::around(*grid);
            const LonLat place = grid->position({1.0 * any(0, 8), 1.0 * any(0, 6)});
            RC_ASSERT(QRectF(0, 0, 1, 1).contains(chart.unitOf(place)));
            const LonLat back = chart.placeAt(chart.unitOf(place));
            RC_ASSERT(std::hypot(wrapLongitude(back.lon - place.lon), back.lat - place.lat) < 1e-8);
        }));
    }

    void pickingUndoesProjectionInEveryView() {
        QVERIFY(holds([] {
            const double west = any(-180, 180);
            const Chart chart({west, 10, wrapLongitude(west + 30), 40});
            const auto view = static_cast<ViewKind>(any(0, 2));
            const Space globe = {true,
                                 {30 * radiansPerDegree, 30 * radiansPerDegree, 0.05F},
                                 static_cast<float>(west * radiansPerDegree),
                                 10 * radiansPerDegree};
            const Viewpoint viewpoint(
                {view, chart, view == ViewKind::Globe ? globe : Space{false, {1, 1, 0.1F}}},
                {1.0 * any(-180, 180), 1.0 * any(45, 90)}, {801, 533});
            const LonLat place = {wrapLongitude(west + any(1, 29)), 1.0 * any(11, 39)};
            const LonLat back = viewpoint.placeAt(viewpoint.pointOf(place).value()).value();
            RC_ASSERT(std::hypot(wrapLongitude(back.lon - place.lon), back.lat - place.lat) < 2e-3);
        }));
    }

    void landIsWhereAnAtlasHasIt() {
        const Chart pacific({140, -50, -60, 70});
        const MapArt art = drawMapArt(pacific, Qt::green, Qt::blue);
        for (const LonLat land : {LonLat{145, -25}, {-100, 40}, {-175, 67}, {175, 67}})
            QVERIFY(isLand(pacific, art, land));
        for (const LonLat sea : {LonLat{180, 0}, {-90, 25}, {155, -20}}) QVERIFY(!isLand(pacific, art, sea));

        // Its antipode is on land, in China.
        const Chart chile = Chart::around(*patchAround({-72, -33}).grid);
        const MapArt projected = drawMapArt(chile, Qt::green, Qt::blue);
        QVERIFY(isLand(chile, projected, {-70, -33}));
        QVERIFY(!isLand(chile, projected, {-74, -33}));
    }

    void unitsAreTypeset() {
        QCOMPARE(typesetUnits("mmol C m-2 d-1"), "mmol C m⁻² d⁻¹");
        QCOMPARE(typesetUnits("g CO2/m^2/s"), "g CO₂/m²/s");
        QCOMPARE(typesetUnits("uatm"), "µatm");
        QCOMPARE(typesetUnits("degrees_C"), "°C");
        QCOMPARE(typesetUnits("1e-6 mol kg**-1"), "1e-6 mol kg⁻¹");
    }

    void datesAreAsPreciseAsTheSteps() {
        const auto axis = [](double days) {
            return TimeAxis{Calendar::Day360, {{0}, {days * secondsPerDay}}};
        };
        QCOMPARE(dateLabel(axis(30), 1), "1970-02");
        QCOMPARE(dateLabel(axis(8), 0.5), "1970-01-05");
        QCOMPARE(dateLabel(axis(1), 0.25), "1970-01-01 06:00");
    }
};

QTEST_GUILESS_MAIN(ChartTest)
#include "chart_test.moc"
