// Whole frames, from files to pixels.
#include "render/frame/renderer.h"

#include <QTest>
#include <semaphore>

#include "render/scene/colour_map.h"
#include "render/scene/defaults.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;
using Quality = FrameRequest::Quality;

namespace {

const std::vector<std::string> allAxes = {"time", "depth", "lat", "lon"};
const FrameRequest finalFrame = {{640, 480}};

// Open Pacific across the dateline, with latitudes from north to south. "ramp" is 0 in the south-west, and
// gains 1 in the east, 2 in the north, 4 below 100 m and 8 for each step. The north-east is dry below 100 m,
// and the currents turn about the middle, faster with each step.
SourcePtr basin(int cells = 20, int steps = 4) {
    const double size = 20.0 / cells;
    const auto isEast = [](At at) { return at["lon"] > 180; };
    const auto isNorth = [](At at) { return at["lat"] > 30; };
    return openSource(
        {{NetcdfBuilder(scratchPath())
              .time(evenly(0, 10, steps))
              .depth({0, 50, 200, 400})
              .lat(evenly(40 - size / 2, -size, cells))
              .lon(evenly(170 + size / 2, size, cells))
              .variable("ramp", allAxes,
                        [=](At at) {
                            return isEast(at) && isNorth(at) && at["depth"] > 100
                                       ? NAN
                                       : isEast(at) + 2 * isNorth(at) + 4 * (at["depth"] > 100) +
                                             8.0 * at.index("time");
                        })
              .variable("void", allAxes, cells > 20 ? nullptr : NetcdfBuilder::Values([](At) { return NAN; }))
              .variable("u", allAxes, cells > 20 ? nullptr : NetcdfBuilder::Values([](At at) {
                            return (30 - at["lat"]) * (0.05 + at["time"] / 300);
                        }),
                        {{"units", "m/s"}, {"standard_name", "eastward_sea_water_velocity"}})
              .variable("v", allAxes, cells > 20 ? nullptr : NetcdfBuilder::Values([](At at) {
                            return (at["lon"] - 180) * 0.05;
                        }),
                        {{"units", "m/s"}, {"standard_name", "northward_sea_water_velocity"}})
              .write()}});
}

Scene rampScene(Layer::Kind kind, ViewKind view) {
    Scene scene = {
        .layers =
            {{.kind = kind, .variable = "ramp", .range = Range{0, 16}, .opacity = {{0, 1}}, .density = 100}},
        .view = view};
    scene.boxCamera = {.elevation = 90};
    scene.light.shadow = 0;
    return scene;
}

// What the colour bar says of the pixel at a place; NaN if it has none of the bar's colours.
double valueSeenAt(const Frame& frame, LonLat place) {
    const QColor seen = frame.image.pixelColor(frame.picker->pointOf(place).value().toPoint());
    const ColourMap& colours = colourMap("viridis");
    const auto distance = [&](QRgb colour) {
        return std::hypot(qRed(colour) - seen.red(), qGreen(colour) - seen.green(),
                          qBlue(colour) - seen.blue());
    };
    const auto* const nearest = std::ranges::min_element(colours, {}, distance);
    return distance(*nearest) < 4 ? (nearest - colours.begin()) * 16 / 255.0 : NAN;
}

constexpr LonLat southWest = {176.3, 26.3};
constexpr LonLat southEast = {-176.3, 26.3};
constexpr LonLat northEast = {-176.3, 33.7};

}  // namespace

class RendererTest : public QObject {
    Q_OBJECT

    std::optional<Renderer> renderer_;
    std::vector<SourcePtr> sources_;

    Frame drawn(const Scene& scene) { return renderer_->draw(scene, sources_, finalFrame); }

private slots:
    void initTestCase() {
        renderer_.emplace(Renderer::Options());
        sources_ = {basin()};
    }
    void cleanupTestCase() { renderer_.reset(); }

    void everyValueHasItsColourInItsPlace() {
        for (const Layer::Kind kind : {Layer::Kind::Slice, Layer::Kind::Volume}) {
            for (const ViewKind view : {ViewKind::Map, ViewKind::Globe, ViewKind::Box}) {
                const Frame frame = drawn(rampScene(kind, view));
                CHECK_NEAR(valueSeenAt(frame, southWest), 0, 0.15);
                CHECK_NEAR(valueSeenAt(frame, southEast), 1, 0.15);
                CHECK_NEAR(valueSeenAt(frame, northEast), 3, 0.15);
                QCOMPARE_LT(frame.picker->pointOf(southWest)->x(), frame.picker->pointOf(southEast)->x());
                QCOMPARE_LT(frame.picker->pointOf(northEast)->y(), frame.picker->pointOf(southEast)->y());
            }
        }
    }

    void timeBlendsBetweenSteps() {
        for (const Layer::Kind kind : {Layer::Kind::Slice, Layer::Kind::Volume}) {
            Scene scene = rampScene(kind, ViewKind::Box);
            scene.time = 1.25;
            CHECK_NEAR(valueSeenAt(drawn(scene), southEast), 11, 0.15);
        }
    }

    void aSliceAndAClipReachTheDeepWaterButNotThroughTheFloor() {
        Scene sliced = rampScene(Layer::Kind::Slice, ViewKind::Box);
        sliced.layers[0].depthM = 300;
        Scene clipped = rampScene(Layer::Kind::Volume, ViewKind::Box);
        clipped.clip.z.low = 0.85;
        for (const Scene& scene : {sliced, clipped}) {
            const Frame frame = drawn(scene);
            CHECK_NEAR(valueSeenAt(frame, southEast), 5, 0.15);
            QVERIFY(std::isnan(valueSeenAt(frame, northEast)));
        }
    }

    void aSurfaceFieldHasTimeAsItsHeight() {
        const std::vector sources = {openSource(
            {{NetcdfBuilder(scratchPath())
                  .time({0, 1, 2})
                  .lat(evenly(21, 2, 10))
                  .lon(evenly(171, 2, 10))
                  .variable("ramp", {"time", "lat", "lon"}, [](At at) { return 3 + 5 * at["time"]; })
                  .write()}})};
        Scene scene = rampScene(Layer::Kind::Volume, ViewKind::Box);
        CHECK_NEAR(valueSeenAt(renderer_->draw(scene, sources, finalFrame), southEast), 13, 0.15);
        scene.clip.z.low = 0.9;
        CHECK_NEAR(valueSeenAt(renderer_->draw(scene, sources, finalFrame), southEast), 3, 0.15);
    }

    void tracersAreTheSameHoweverTheTimelineGotThere() {
        Scene scene = {.layers = {{.kind = Layer::Kind::Tracers, .variable = "ramp", .count = 500}}};
        QImage earlier;
        for (int frame = 0; frame <= 20; ++frame) {
            scene.time = frame * 0.113;
            if (frame < 20) earlier = drawn(scene).image;
        }
        const Frame played = drawn(scene);
        CHECK_CONTAINS(played.layers[0].note, "tracers keep their depth");
        QCOMPARE_NE(played.image.copy(100, 100, 440, 280), earlier.copy(100, 100, 440, 280));
        QCOMPARE(Renderer({}).draw(scene, sources_, finalFrame).image, played.image);
    }

    void faultsStayWithTheirLayer() {
        Scene scene = rampScene(Layer::Kind::Slice, ViewKind::Map);
        scene.layers.push_back({.variable = "void"});
        scene.layers.push_back({.variable = "absent"});
        scene.layers.push_back({.kind = Layer::Kind::FluxParticles, .variable = "ramp"});
        scene.layers.push_back(scene.layers[0]);
        scene.layers[0].depthM = 5000;
        scene.view = ViewKind::Box;
        const auto next = [&] { return renderer_->draw(scene, sources_, {{640, 480}, 1, Quality::Still}); };
        QTRY_VERIFY(next().isFinal);
        const Frame frame = next();
        QVERIFY(frame.hasData && !frame.layers[4].error);
        CHECK_CONTAINS(frame.layers[1].error.value().cause, "every value of void is missing");
        CHECK_CONTAINS(frame.layers[2].error.value().cause, "absent");
        QCOMPARE(frame.layers[3].error.value().questions.back().attribute, "positive");
        CHECK_CONTAINS(frame.layers[0].error.value().cause, "5000 m");
        CHECK_CONTAINS(errorOf([&] { drawn(scene); }).cause, "absent");
    }

    void aLargeFieldComesCoarseFirstAndPlaysWithinItsBudget() {
        constexpr size_t budget = 120'000'000;
        const std::vector sources = {basin(270, 12)};
        std::counting_semaphore arrivals(0);
        std::counting_semaphore mayGoOn(0);
        std::atomic<bool> inStep = true;
        Renderer renderer({budget, [&] {
                               arrivals.release();
                               if (inStep) mayGoOn.acquire();
                           }});
        Scene scene = rampScene(Layer::Kind::Volume, ViewKind::Box);
        const auto next = [&] { return renderer.draw(scene, sources, {{320, 240}, 1, Quality::Still}); };
        std::vector<std::string> details;
        for (Frame frame = next(); !frame.isFinal; mayGoOn.release()) {
            arrivals.acquire();
            frame = next();
            if (details.empty() || details.back() != frame.detail) details.push_back(frame.detail);
        }
        inStep = false;
        mayGoOn.release();
        QCOMPARE(details, (std::vector<std::string>{"1/2 resolution", "Full resolution"}));

        for (int step = 0; step < 12; ++step) {
            scene.time = step;
            scene.layers[0].range = {8.0 * step, 8.0 * step + 16};
            QTRY_VERIFY(next().isFinal);
            CHECK_NEAR(valueSeenAt(next(), southEast), 1, 0.15);
            QVERIFY(renderer.cacheState().steps[step]);
            QCOMPARE_LE(renderer.cacheState().bytes, budget);
        }
        QCOMPARE_GT(std::ranges::count(renderer.cacheState().steps, false), 0);
    }

    void defaultsSuitTheVariable() {
        const SourcePtr fluxes =
            openSource({{NetcdfBuilder(scratchPath())
                             .lat(evenly(-60, 30, 5))
                             .lon(evenly(0, 30, 12))
                             .variable("other", {"lat", "lon"}, [](At) { return 1; })
                             .variable("f", {"lat", "lon"}, [](At at) { return at["lat"] / 10 + 3; },
                                       {{"units", "mol m-2 yr-1"},
                                        {"standard_name", "surface_upward_mole_flux_of_carbon_dioxide"}})
                             .write()}});
        const Scene scene = defaultScene(*fluxes, 0, "");
        QCOMPARE(scene.view, ViewKind::Globe);
        QCOMPARE(scene.layers.back().kind, Layer::Kind::FluxParticles);
        QVERIFY(renderer_->draw(scene, std::vector{fluxes}, finalFrame).layers[0].range == (Range{-9, 9}));
        QCOMPARE(defaultScene(*sources_[0], 0, "").layers[0].kind, Layer::Kind::Volume);
    }
};

QTEST_MAIN(RendererTest)
#include "renderer_test.moc"
