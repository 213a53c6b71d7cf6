// Pictures of large and remote fields: coarse first, then fine where the camera looks.
#include <gdal_priv.h>

#include <QTest>
#include <semaphore>

#include "data/gdal/gdal_setup.h"
#include "render/frame/renderer.h"
#include "render/scene/colour_map.h"
#include "render/scene/defaults.h"
#include "tests/remote/fixtures.h"

using namespace fluxscope;
using namespace fluxscope::test;
using Quality = FrameRequest::Quality;
namespace fs = std::filesystem;

namespace {

struct Viewer {
    explicit Viewer(const std::string& path, size_t cacheBytes = 0)
        : sources{openSource({{path}})},
          scene(defaultScene(*sources[0], 0, "")),
          renderer({cacheBytes, [this] { arrivals.release(); }}) {}

    Frame draw(Quality quality = Quality::Still) {
        return renderer.draw(scene, sources, {{480, 360}, 1, quality});
    }

    Frame drawUntil(bool Frame::* reached, Quality quality = Quality::Still) {
        while (true) {
            if (Frame frame = draw(quality); frame.*reached) return frame;
            if (!arrivals.try_acquire_for(std::chrono::seconds(20)))
                throw std::runtime_error("nothing more arrives");
        }
    }

    std::counting_semaphore<> arrivals{0};
    std::vector<SourcePtr> sources;
    Scene scene;
    Renderer renderer;
};

double noise(At at) { return (at.index("lon") * 7919U + at.index("lat") * 104729U) * 2654435761U * 0x1p-32; }

// In the world of 0.05 degrees, each cell is 0 or 1, as on a chessboard.
double chessboard(LonLat place) {
    return (static_cast<int>(wrapLongitude(place.lon, 0) * 20) + static_cast<int>((place.lat + 30) * 20)) % 2;
}

// The share of some cells around a place that are seen in their own colour.
double shareSeenRight(const Frame& frame, LonLat around) {
    const ColourMap& colours = colourMap("viridis");
    int right = 0;
    for (int n = 0; n < 100; ++n) {
        const int row = n / 10;
        const LonLat cell = {around.lon + (n % 10 - 4.5) * 0.05, around.lat + (row - 4.5) * 0.05};
        const QColor seen = frame.image.pixelColor(frame.picker->pointOf(cell).value().toPoint());
        const auto distance = [&](QRgb colour) {
            return std::hypot(qRed(colour) - seen.red(), qGreen(colour) - seen.green(),
                              qBlue(colour) - seen.blue());
        };
        right +=
            distance(colours[255 * chessboard(cell)]) < distance(colours[255 - 255 * chessboard(cell)]) - 30;
    }
    return right / 100.0;
}

}  // namespace

class StreamingTest : public QObject {
    Q_OBJECT

    std::string root_ = fs::path(scratchPath()).parent_path();
    std::optional<Nginx> nginx_;
    std::optional<Sshd> sshd_;
    std::optional<Proxy> web_;
    std::optional<Proxy> login_;

    int64_t bytesReceived() const { return web_->bytesReceived + login_->bytesReceived; }
    std::string remote(const std::string& name) const {
        return name.ends_with(".zarr") || name.ends_with(".tif") ? web_->url(name)
                                                                 : "ssh://cluster" + root_ + "/" + name;
    }

private slots:
    void initTestCase() {
        isolate(0.1);
        const auto board = [](At at) { return chessboard({at["lon"], at["lat"]}) + 0.01 * noise(at); };
        NetcdfBuilder(root_ + "/world.nc")
            .lat(evenly(-29.975, 0.05, 1200))
            .lon(evenly(0.025, 0.05, 7200))
            .variable("v", {"lat", "lon"}, board, {}, {.chunks = {300, 300}})
            .write();
        NetcdfBuilder(root_ + "/ocean.nc")
            .time(evenly(0, 1, 12))
            .depth({0, 100, 400, 1000})
            .lat(evenly(20.025, 0.05, 400))
            .lon(evenly(160.025, 0.05, 400))
            .variable("v", {"time", "depth", "lat", "lon"},
                      [&](At at) {
                          return at["depth"] > 100 * (at["lon"] - 158) ? NAN : board(at) + at["time"] / 100;
                      })
            .write();
        for (const std::string name : {"/world", "/ocean"})
            run("pack", {{root_ + name + ".nc"}}, {{"output", root_ + name + ".zarr"}});
        run("extract", {{root_ + "/world.nc"}}, {{"output", root_ + "/plain.tif"}});
        const GdalScope gdal;
        const GDALDatasetUniquePtr plain(GDALDataset::Open((root_ + "/plain.tif").c_str()));
        const std::array<const char*, 3> options = {"RESAMPLING=AVERAGE", "COMPRESS=ZSTD"};
        GDALClose(GDALCreateCopy(GDALGetDriverByName("COG"), (root_ + "/world.tif").c_str(), plain.get(), 0,
                                 options.data(), nullptr, nullptr));
        age(root_);
        const LinkShape shape = {0.01, 2e8};
        web_.emplace(nginx_.emplace(root_).port(), shape);
        sshd_.emplace();
        sshd_->addHost("cluster", login_.emplace(sshd_->port(), shape).port());
    }

    void init() { forgetDownloads(); }

    void theRefinedPictureEqualsTheLocalOne_data() {
        QTest::addColumn<std::string>("name");
        QTest::addColumn<double>("zoom");
        for (const char* name : {"ocean.nc", "ocean.zarr", "world.nc", "world.zarr", "world.tif"}) {
            for (const double zoom : {1, 30})
                QTest::addRow("%s at %g", name, zoom) << std::string(name) << zoom;
        }
    }
    void theRefinedPictureEqualsTheLocalOne() {
        QFETCH(std::string, name);
        QFETCH(double, zoom);
        const auto picture = [&](const std::string& path, Quality quality) {
            Viewer viewer(path);
            viewer.scene.camera().zoom = zoom;
            return viewer.drawUntil(&Frame::isFinal, quality).image;
        };
        const int64_t before = bytesReceived();
        QCOMPARE(picture(remote(name), Quality::Still), picture(root_ + "/" + name, Quality::Final));
        if (name.starts_with("world"))
            QCOMPARE_LT(bytesReceived() - before, fs::file_size(root_ + "/world.nc") / 5);
    }

    // Also across the seam of the chart, at 180°, and that of the file, at 0°.
    void zoomingInShowsEveryCell() {
        for (const std::string& path : {root_ + "/world.nc", remote("world.zarr"), remote("world.tif")}) {
            Viewer viewer(path, 60'000'000);
            viewer.scene.layers[0].range = Range{0, 1};
            QCOMPARE(viewer.draw(Quality::Final).detail, "1/4 resolution, as fine as the screen");
            for (const auto& [view, place] :
                 {std::pair(ViewKind::Globe, LonLat{180, 12}), std::pair(ViewKind::Map, LonLat{0, -22}),
                  std::pair(ViewKind::Globe, LonLat{-140, -25})}) {
                viewer.scene.view = view;
                viewer.scene.camera() = {.zoom = 150, .target = place};
                const Frame frame = viewer.drawUntil(&Frame::isFinal);
                QCOMPARE(frame.detail, "Full resolution");
                QCOMPARE(shareSeenRight(frame, place), 1.0);
            }
        }
    }

    void aVolumeBeyondTheBudgetIsRefinedWhereTheCameraLooks() {
        constexpr size_t budget = 60'000'000;  // a step at full resolution needs twice that
        Viewer viewer(remote("ocean.nc"), budget);
        viewer.scene.layers[0] = {.kind = Layer::Kind::Volume,
                                  .variable = "v",
                                  .range = Range{0, 1},
                                  .opacity = {{0, 1}},
                                  .density = 100};
        viewer.scene.light.shadow = 0;
        viewer.scene.exaggeration = 1;
        QVERIFY(viewer.drawUntil(&Frame::isFinal).isCoarse);
        for (const ViewKind view : {ViewKind::Box, ViewKind::Globe}) {
            const LonLat place = {176, 24};
            viewer.scene.view = view;
            viewer.scene.layers[0].density = 1000;
            viewer.scene.camera() = {.elevation = 90, .zoom = 20, .target = place};
            const Frame frame = viewer.drawUntil(&Frame::isFinal);
            QCOMPARE(frame.detail, "Full resolution");
            QCOMPARE(shareSeenRight(frame, place), 1.0);
            QCOMPARE_LE(viewer.renderer.cacheState().bytes, budget);
        }
    }

    void aCoarsePictureComesFirstAndPlaybackKeepsToIt_data() {
        QTest::addColumn<bool>("overSsh");
        QTest::newRow("http") << false;
        QTest::newRow("ssh") << true;
    }
    void aCoarsePictureComesFirstAndPlaybackKeepsToIt() {
        QFETCH(bool, overSsh);
        Proxy slow(overSsh ? sshd_->port() : nginx_->port(), {0.01, 4e6});  // a step takes over 2 s
        if (overSsh) sshd_->addHost("distant", slow.port());
        Viewer viewer(overSsh ? "ssh://distant" + root_ + "/ocean.nc" : slow.url("ocean.zarr"));
        QVERIFY(viewer.drawUntil(&Frame::hasData).isCoarse);
        for (int step = 1; step < 12; ++step) {
            viewer.scene.time = step - 0.5;
            QVERIFY(viewer.drawUntil(&Frame::hasData, Quality::Playing).isCoarse);
        }
        QCOMPARE_LT(slow.bytesReceived.load(), fs::file_size(root_ + "/ocean.nc") / 6);
    }

    void scrubbingCancelsWhatIsStale() {
        Viewer viewer(remote("ocean.zarr"));
        web_->inject({.kind = Fault::Stall, .times = 1000, .matching = "zarr/v/[1-8]/"});
        qputenv("FLUXSCOPE_PATIENCE", "100");
        for (int step = 0; step < 9; ++step) {
            viewer.scene.time = step;
            viewer.drawUntil(&Frame::hasData);
        }
        viewer.scene.time = 10;
        QCOMPARE(viewer.drawUntil(&Frame::isFinal).detail, "Full resolution");
        const std::vector<bool> cached = viewer.renderer.cacheState().steps;
        QVERIFY(cached.at(10) && !cached.at(8));
        qputenv("FLUXSCOPE_PATIENCE", "0.1");
        web_->inject({.times = 0});
    }

    void thePictureStaysThroughAnOutageAndThenRefines() {
        qputenv("FLUXSCOPE_PATIENCE", "0.02");
        Viewer viewer(remote("ocean.zarr"));
        web_->inject({.times = 100'000, .matching = "zarr/v/"});
        QTRY_VERIFY_WITH_TIMEOUT(viewer.draw().linkFault.has_value(), 20'000);
        const Frame waiting = viewer.draw();
        QVERIFY(waiting.hasData && waiting.isCoarse && !waiting.layers[0].error);
        CHECK_CONTAINS(errorOf([&] { viewer.draw(Quality::Final); }).what(), "answered 503");
        web_->inject({.times = 0});
        QVERIFY(!viewer.drawUntil(&Frame::isFinal).isCoarse);
    }
};

QTEST_MAIN(StreamingTest)
#include "streaming_test.moc"
