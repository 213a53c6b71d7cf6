// The parts of figures and films: projections, isolines, colour scales and keyframes.
#include <QLineF>
#include <numbers>

#include "data/grid/make_grid.h"
#include "data/source/source.h"
#include "render/figure/colour_scale.h"
#include "render/figure/isolines.h"
#include "render/map/map_frame.h"
#include "render/scene/film.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

const Grid& world() {
    static const SourcePtr source = openSource({{NetcdfBuilder(scratchPath())
                                                     .lat(evenly(-85, 10, 18))
                                                     .lon(evenly(5, 10, 36))
                                                     .variable("f", {"lat", "lon"}, [](At) { return 1; })
                                                     .write()}});
    return *source->field("f")->info().grid;
}

QStringList labelsOf(const ColourScale& scale, int count) {
    QStringList labels;
    for (const Tick& tick : scale.ticks(count)) labels << tick.label;
    return labels;
}

}  // namespace

class FigureTest : public QObject {
    Q_OBJECT

private slots:
    void placesLieWhereTheirFormulasPutThem() {
        const MapFrame ortho({.projection = "orthographic", .centralLon = 100, .centralLat = 0}, world());
        CHECK_NEAR(ortho.unitOf({130, 0})->x(), 0.5 + 0.5 / 2, 2e-3);
        CHECK_NEAR(ortho.unitOf({100, 30})->y(), 0.5 - 0.5 / 2, 2e-3);
        QVERIFY(!ortho.unitOf({-80, 0}) && !ortho.placeAt({0.02, 0.02}));

        // A stereographic radius goes as the tangent of half the colatitude.
        const MapFrame polar({.projection = "north-polar"}, world());
        CHECK_NEAR(polar.unitOf({0, 70})->y(),
                   0.5 + 0.5 * std::tan(10 * radiansPerDegree) / std::tan(20 * radiansPerDegree), 2e-3);

        // Robinson's table: the parallel of 45° has 0.8962 of the equator's length, at 0.5571 of the pole's
        // height.
        const MapFrame robinson({.projection = "robinson", .centralLon = 150}, world());
        CHECK_NEAR(robinson.aspect(), 0.5072, 1e-3);
        CHECK_NEAR(robinson.unitOf({-120, 45})->x(), 0.5 + 0.25 * 0.8962, 1e-3);
        CHECK_NEAR(robinson.unitOf({-120, 45})->y(), 0.5 - 0.5 * 0.5571, 1e-3);
        CHECK_NEAR(MapFrame({.projection = "equal-earth"}, world()).aspect(), 1 / 2.05458, 1e-3);
    }

    void noLineJumpsAcrossAMapAndEveryPlaceComesBack() {
        QVERIFY(holds([] {
            const std::vector<std::string> presets = projectionPresets();
            const MapFrame frame(
                {.projection = presets[any(0, presets.size() - 1)], .centralLon = any(-180, 180)}, world());
            Path parallel;
            for (int lon = 0, lat = any(-85, 85); lon <= 360; lon += 10)
                parallel.push_back({1.0 * lon, 1.0 * lat});
            for (const QPolygonF& line : frame.traced(parallel)) {
                for (int n = 1; n < line.size(); ++n) RC_ASSERT(QLineF(line[n - 1], line[n]).length() < 0.02);
            }
            const QPointF unit(any(1, 99) / 100.0, any(1, 99) / 100.0);
            if (const auto place = frame.placeAt(unit))
                RC_ASSERT(QLineF(frame.unitOf(*place).value(), unit).length() < 2e-3);
        }));
    }

    void anIsolineOfAConeIsAClosedCircleUntilAGapOpensIt() {
        constexpr int side = 41;
        std::vector<float> cone(size_t{side} * side);
        for (int n = 0; float& value : cone)
            value = std::hypot(n % side - 20, std::floor(1.0 * n / side) - 20), ++n;
        const auto at = [&](QPoint node) { return cone[node.y() * side + node.x()]; };
        const auto crossing = [&](QPoint a, QPoint b) {
            return QLineF(a, b).pointAt((12.3 - at(a)) / (at(b) - at(a)));
        };
        const std::vector<QPolygonF> lines = isolines(cone, {side, side}, 12.3F, crossing);
        QCOMPARE(lines.size(), 1U);
        QVERIFY(lines[0].isClosed());
        double length = 0;
        for (int n = 1; n < lines[0].size(); ++n) length += QLineF(lines[0][n - 1], lines[0][n]).length();
        CHECK_NEAR(length, 2 * std::numbers::pi * 12.3, 0.1);
        cone[20 * side + 32] = NAN;
        const std::vector<QPolygonF> broken = isolines(cone, {side, side}, 12.3F, crossing);
        QVERIFY(broken.size() == 1 && !broken[0].isClosed());
    }

    void scalesAreLinearLogarithmicOrStepped() {
        const std::vector<float> values = {0.05F, 1, 10, 100};
        const ColourScale linear({.colourMap = "viridis", .range = Range{0, 50}}, {}, values);
        QCOMPARE(linear.colourOf(0), qRgb(0x44, 0x01, 0x54));  // matplotlib's first
        QVERIFY(linear.extendsAbove() && !linear.extendsBelow());
        QCOMPARE(qAlpha(linear.colourOf(NAN)), 0);

        const ColourScale logarithmic(
            {.colourMap = "viridis", .range = Range{0.1, 1000}, .logarithmic = true}, {}, values);
        QCOMPARE(logarithmic.colourOf(1.001), linear.colourOf(12.505));
        QCOMPARE(labelsOf(logarithmic, 4), QStringList({"0.1", "1", "10", "100", "1000"}));
        QVERIFY(logarithmic.extendsBelow() && !logarithmic.extendsAbove());

        const ColourScale stepped({.levels = {-1, 0, 5, 20}}, {}, values);
        QCOMPARE(stepped.colourOf(0), stepped.colourOf(4.9));
        QCOMPARE_NE(stepped.colourOf(4.9), stepped.colourOf(5));
        QCOMPARE_NE(stepped.colourOf(20), stepped.colourOf(21));
        QCOMPARE(labelsOf(stepped, 5), QStringList({"−1", "0", "5", "20"}));
        QCOMPARE(tickLabel(2e-9, 4e-9), "2×10⁻⁹");
        CHECK_CONTAINS(errorOf([&] { ColourScale({.levels = {1, 1}}, {}, values); }).what(),
                       "do not increase");
    }

    void aDivergingMapKeepsItsMiddleAtZero() {
        const std::vector<float> values = {-20, 20};
        const auto isBlue = [](QRgb colour) { return qBlue(colour) > qRed(colour); };
        for (const Shading& shading : {Shading{.range = Range{-10, 2}},
                                       {.levels = {-10, -5, -2, -1, 0, 1, 2}},
                                       {.range = Range{-10, 2}, .steps = 6}}) {
            const ColourScale scale(shading, {.name = "anomaly"}, values);
            QVERIFY(isBlue(scale.colourOf(-1)) && !isBlue(scale.colourOf(0.9)));
        }
        QVERIFY(!isBlue(ColourScale({.logarithmic = true}, {.name = "anomaly"}, values).colourOf(0.1)));
        QVERIFY(isBlue(colourAt(colourMapOver("balance", {-10, 2}), {-10, 2}, -1)));
        QCOMPARE(labelsOf(ColourScale({.logarithmic = true, .levels = {-1, 0, 10}}, {}, values), 3),
                 QStringList({"−1", "0", "10"}));
    }

    void aCodeShowsWhatItIsMeantFor() {
        const MapFrame arctic({.projection = "EPSG:3413"}, world());
        CHECK_NEAR(arctic.unitOf({0, 90})->x(), 0.5, 1e-3);
        QVERIFY(arctic.unitOf({100, 61}) && !arctic.unitOf({100, 50}));
        const MapFrame plain({.projection = "EPSG:4326", .centralLon = 180}, world());
        QVERIFY(plain.unitOf({100, 0}) && plain.unitOf({-100, 0}));
    }

    void aZoomBeginsAtTheMiddle() {
        const Film film = {
            .seconds = 1,
            .framesPerSecond = 9,
            .keyframes = {{0, ViewKind::Map, {}}, {1, ViewKind::Map, {0, 90, 4, LonLat{20, 0}}}}};
        const auto cameraAt = [&](int frame) {
            return sceneOfFrame({.view = ViewKind::Map}, film, {0, 1}, frame, {10, 0}).mapCamera;
        };
        QVERIFY(!cameraAt(0).target);
        // Halfway, the view is half as wide: two thirds of the way from one to a quarter.
        CHECK_NEAR(cameraAt(4).target->lon, 10 + 10 * 2 / 3.0, 1e-9);
    }

    void keyframesAreMetAndBlendedTheShortWayRound() {
        Scene scene = {.layers = {{.opacity = {{0, 0}, {1, 1}}, .density = 1}},
                       .view = ViewKind::Box,
                       .boxCamera = {170, 20, 1}};
        Film film = {.seconds = 1, .framesPerSecond = 5};
        addKeyframe(film, scene);
        scene.time = 4, scene.boxCamera = {-170, 40, 4};
        scene.layers[0] = {.opacity = {{0, 1}, {0.5, 0}, {1, 0}}, .density = 3};
        addKeyframe(film, scene);
        addKeyframe(film, scene);
        QCOMPARE(film.keyframes.size(), 2U);

        const Scene middle = sceneOfFrame(scene, film, {0, 4}, 2, {});
        QCOMPARE(middle.time, 2.0);
        QVERIFY(middle.boxCamera == Camera(180, 30, 2));
        QCOMPARE(middle.layers[0].density, 2.0);
        QCOMPARE(opacityAt(middle.layers[0].opacity, 0.5), 0.25);
        QVERIFY(sceneOfFrame(scene, film, {0, 4}, 4, {}) == scene);
    }

    void anOrbitLoopsAndUnblendedStepsLastAlike() {
        const Film film = {.seconds = 1, .framesPerSecond = 6, .orbitDegrees = 360, .interpolates = false};
        for (int frame = 0; frame < 6; ++frame) {
            const Scene scene =
                sceneOfFrame({.view = ViewKind::Box, .boxCamera = {0}}, film, {1, 3}, frame, {});
            CHECK_NEAR(scene.boxCamera.azimuth, 60.0 * frame, 1e-9);
            QCOMPARE(scene.time, 1 + std::floor(frame / 2.0));
        }
    }
};

QTEST_GUILESS_MAIN(FigureTest)
#include "figure_test.moc"
