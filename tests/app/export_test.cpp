// Figures and films as `fluxscope render` writes them, read back by other programs.
#include <QDir>
#include <QXmlStreamReader>
#include <csignal>

#include "app/workspace/workspace_file.h"
#include "data/core/text.h"
#include "render/scene/colour_map.h"
#include "tests/analysis/made_fields.h"
#include "tests/app/programs.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;

namespace {

using Words = std::vector<std::string>;

std::string gallery(const std::string& name) {
    return fs::path(demoWorkspace()).parent_path() / "gallery" / (name + ".fluxscope");
}

std::string rendered(Words words, const std::string& name) {
    const std::string file = scratchPath(name);
    words.insert(words.begin(), {"render", "-o", file});
    const Outcome outcome = runProgram(words);
    if (outcome.status != 0) throw std::runtime_error(outcome.errors);
    return file;
}

int distance(QColor a, QColor b) {
    return std::max(
        {std::abs(a.red() - b.red()), std::abs(a.green() - b.green()), std::abs(a.blue() - b.blue())});
}

// The share of the pixels that the eye would tell apart.
double difference(const QImage& a, const QImage& b) {
    if (a.isNull() || a.size() != b.size()) return 1;
    double count = 0;
    for (int y = 0; y < a.height(); ++y) {
        for (int x = 0; x < a.width(); ++x)
            count += distance(a.pixelColor(x, y), b.pixelColor(x, y)) > 24 ? 1 : 0;
    }
    return count / a.width() / a.height();
}

// The whole world with no land. Its value is the latitude plus ten for each month.
std::string world(const std::string& longName = "Level") {
    return monthly(cellsOver({0, -90, 360, 90}, 2), 3)
        .variable("level", mapAxes, [](At at) { return at["lat"] + 10 * at.index("time"); },
                  {{"long_name", longName}, {"units", "mmol C m-2 d-1"}})
        .write();
}

std::string saved(const Workspace& workspace) {
    const std::string file = scratchPath("w.fluxscope");
    saveWorkspace(workspace, file);
    return file;
}

Panel bareMap(const std::string& projection, double meridian) {
    return {.shading = {.colourMap = "viridis", .range = Range{-90, 110}},
            .map = {.projection = projection,
                    .centralLon = meridian,
                    .land = MapLook::Land::None,
                    .graticule = false}};
}

QColor colourOf(double value) { return colourAt(colourMap("viridis"), {-90, 110}, value); }

}  // namespace

class ExportTest : public QObject {
    Q_OBJECT

private slots:
    void theGalleryIsWhatItsWorkspacesDraw_data() {
        QTest::addColumn<int>("unused");
        for (const char* name : {"flux", "seasons", "currents", "section", "budget", "correlation"})
            QTest::newRow(name) << 0;
    }
    void theGalleryIsWhatItsWorkspacesDraw() {
        const std::string name = QTest::currentDataTag();
        const QImage now = imageIn(rendered({gallery(name), "--dpi", "150"}, "now.png"));
        QCOMPARE_LT(difference(now, imageIn(FLUXSCOPE_GALLERY "/" + name + ".png")), 0.004);
    }

    void theGallerysFilmIsWhatItsWorkspaceDraws() {
        const std::string film = rendered({gallery("film")}, "film.mp4");
        QCOMPARE(filmFacts(film), "h264,800,450,80");
        const std::string psnr =
            printedBy("ffmpeg -i \"$1\" -i '" FLUXSCOPE_GALLERY
                      "/film.mp4' -lavfi psnr -f null - 2>&1 | sed -n 's/.* min:\\([^ ]*\\).*/\\1/p'",
                      film);
        QCOMPARE_GT(std::stod(psnr), 32.0);
    }

    void aPdfHasItsWordsAsTextAndItsFieldAsOneImage() {
        const std::string pdf = rendered({world(), "--projection", "robinson", "--width", "89"}, "a.pdf");
        const std::string text = printedBy("pdftotext -layout \"$1\" -", pdf);
        for (const char* label : {"Level (mmol C m⁻² d⁻¹)", "60°N", "120°W", "2000-01"})
            CHECK_CONTAINS(text, label);
        CHECK_CONTAINS(printedBy("pdfinfo \"$1\"", pdf), " 252 x ");  // 89 mm in points
        QCOMPARE(printedBy("pdfimages -list \"$1\" | awk '$3 == \"image\" && $5 > 100' | wc -l", pdf), "1");
        const std::string page = rendered({gallery("seasons")}, "page.pdf");
        QCOMPARE_LT(fs::file_size(page), 2'000'000U);
        for (const char* label : {"(a)", "(d)", "Dissolved organic carbon"})
            CHECK_CONTAINS(printedBy("pdftotext \"$1\" -", page), label);
    }

    void aClimatologyFollowsTheMonthAndAPageHasItsOwnTimeline() {
        const std::string years = monthly(cellsOver({0, 0, 10, 10}, 1), 36)
                                      .variable("v", mapAxes, [](At at) { return at["time"]; })
                                      .write();
        const Workspace workspace = {
            .sources = {{{years}}},
            .analyses = {{"climatology"}, {"climatology", 0, {{"by", "season"}}}, {"trend"}},
            .page = {
                .panels =
                    {{}, {.analysis = 0}, {.analysis = 1}, {.analysis = 0, .time = "all"}, {.analysis = 2}},
                .columns = 3}};
        const std::string text =
            printedBy("pdftotext \"$1\" -", rendered({saved(workspace), "--time", "2002-07"}, "a.pdf"));
        for (const char* title : {"(a) 2002-07", "(b) July", "(c) JJA", "(d) Mean year", "(e) 2000–2002"})
            CHECK_CONTAINS(text, title);
    }

    void arrowsOfCurrentsAlongAGridAreTurned() {
        const std::string arctic = realData("ocean4d/Arctic20_1to5Feb_2016.nc");
        if (arctic.empty()) QSKIP("The real files are not here.");
        const auto with = [&](const char* east, const char* north) {
            return imageIn(
                rendered({saved({.sources = {{{arctic}}},
                                 .page = {.panels = {{.east = east, .north = north}}, .dpi = 80}})},
                         "a.png"));
        };
        QCOMPARE(with("u", "v"), with("current_east", "current_north"));
    }

    void aPdfLooksLikeThePng() {
        const std::string pdf = rendered({gallery("flux")}, "a.pdf");
        const QImage png = imageIn(rendered({gallery("flux")}, "a.png"));
        printedBy("pdftoppm -r 300 -png -singlefile \"$1\" \"$1\"", pdf);
        const auto small = [](const QImage& image) {
            return image.scaled(100, 100, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
        };
        QCOMPARE_LT(difference(small(imageIn(pdf + ".png").copy(png.rect())), small(png)), 0.03);
    }

    void markupInANameStaysTextInSvg() {
        const char* name = "<script>alert(1)</script> & \"co\"";
        QFile file(QString::fromStdString(rendered({world(name)}, "a.svg")));
        QVERIFY(file.open(QIODevice::ReadOnly));
        QXmlStreamReader xml(&file);
        std::string text;
        while (!xml.atEnd()) {
            xml.readNext();
            QCOMPARE_NE(xml.name(), u"script");
            text += xml.text().toString().toStdString();
        }
        QVERIFY(!xml.hasError());
        CHECK_CONTAINS(text, name);
    }

    void aGeoTiffHasEachColourAtItsPlace_data() {
        QTest::addColumn<double>("meridian");
        QTest::newRow("robinson") << 150.0;
        QTest::newRow("equal-earth") << -100.0;
        QTest::newRow("plate-carree") << 170.0;
        QTest::newRow("north-polar") << -45.0;
        QTest::newRow("orthographic") << 10.0;
    }
    void aGeoTiffHasEachColourAtItsPlace() {
        QFETCH(const double, meridian);
        Workspace workspace = {.sources = {{{world()}}},
                               .page = {.panels = {bareMap(QTest::currentDataTag(), meridian)}, .dpi = 150}};
        const std::string tiff = rendered({saved(workspace)}, "a.tif");
        // The grid's own seam is at 0°, and its cells' centres are at odd latitudes.
        for (const LonLat place : {LonLat{meridian + 20, 53}, {0, 61}, {meridian - 30, 71}}) {
            const auto rgba = split(printedBy(QString("PROJ_DATA=" FLUXSCOPE_TOOLS
                                                      "/../share/proj gdallocationinfo -valonly -l_srs "
                                                      "'+proj=longlat +R=6371000' \"$1\" %1 %2")
                                                  .arg(place.lon)
                                                  .arg(place.lat),
                                              tiff),
                                    "\n");
            QCOMPARE(rgba.size(), 4U);
            QCOMPARE_LE(
                distance({std::stoi(rgba[0]), std::stoi(rgba[1]), std::stoi(rgba[2])}, colourOf(place.lat)),
                1);
        }
    }

    void noSeamOrPoleLeavesAStreak() {
        for (const char* projection : {"robinson", "mollweide", "north-polar", "south-polar"}) {
            Panel panel = bareMap(projection, 137);
            panel.shading.smooth = true;
            const QImage map = imageIn(rendered(
                {saved({.sources = {{{world()}}}, .page = {.panels = {panel}, .dpi = 100}})}, "a.png"));
            // Through the middle of the map, neighbours differ little, and none is the paper's white.
            for (int y = map.height() * 0.25; y < map.height() * 0.65; ++y) {
                for (int x = map.width() * 0.2; x < map.width() * 0.8; ++x)
                    QVERIFY2(distance(map.pixelColor(x, y), map.pixelColor(x + 1, y + 1)) < 10 &&
                                 map.pixelColor(x, y) != Qt::white,
                             projection);
            }
        }
    }

    void aPngHasItsSizeOnPaperAndMayBeSeenThrough() {
        const QImage large =
            imageIn(rendered({world(), "--width", "254", "--dpi", "500", "--transparent"}, "a.png"));
        QCOMPARE(large.width(), 5000);
        CHECK_NEAR(large.dotsPerMeterX() * 0.0254, 500, 0.1);
        QCOMPARE(large.pixelColor(0, large.height() - 1).alpha(), 0);
        QCOMPARE(large.pixelColor(large.rect().center()).alpha(), 255);
    }

    void aFilmHasItsSizeAndFrames() {
        const Words options = {world(), "--size", "321x181", "--seconds", "0.5", "--fps", "12"};
        QCOMPARE(filmFacts(rendered(options, "50% of: it.mp4")), "h264,322,182,6");
        QCOMPARE(filmFacts(rendered(options, "a.gif")), "gif,321,181,6");
        QCOMPARE(QDir(rendered(options, "frames/").c_str()).entryList(QDir::Files).size(), 6);
    }

    void aFilmBlendsStepsUnderOneScale() {
        Panel panel = bareMap("plate-carree", 0);
        Workspace workspace = {
            .sources = {{{world()}}},
            .scene = {.layers = {{.kind = Layer::Kind::Slice, .variable = "level"}}},
            .page = {{panel}},
            .film = {.seconds = 1, .framesPerSecond = 5, .width = 640, .height = 400, .showsPage = true}};
        const auto frames = [&] {
            const std::string folder = rendered({saved(workspace)}, "frames/");
            std::vector<QImage> images(5);
            for (int n = 0; QImage& image : images)
                image = imageIn(folder + std::format("frame_{:05}.png", n++));
            return images;
        };
        const std::vector<QImage> fixed = frames();
        const QPoint point(320, 120);
        int lat = -89;
        for (int each = lat; each < 90; each += 2)
            lat = distance(fixed[0].pixelColor(point), colourOf(each)) <
                          distance(fixed[0].pixelColor(point), colourOf(lat))
                      ? each
                      : lat;
        for (int n = 0; n < 5; ++n)
            QCOMPARE_LE(distance(fixed[n].pixelColor(point), colourOf(lat + 5 * n)), 1);

        workspace.page.panels[0].shading.range.reset();
        const std::vector<QImage> automatic = frames();
        const QRect bar(0, 365, 640, 35);
        QCOMPARE(automatic[0].copy(bar), automatic[4].copy(bar));
        QCOMPARE_GT(distance(automatic[0].pixelColor(point), automatic[4].pixelColor(point)), 10);
    }

    void aFrameWithParticlesIsTheSameInAnyFilm() {
        const auto lastFrame = [](const std::string& fps) {
            const QDir folder(
                rendered({gallery("film"), "--size", "320x200", "--seconds", "1", "--fps", fps}, "f/")
                    .c_str());
            return QImage(folder.entryInfoList(QDir::Files, QDir::Name).back().filePath());
        };
        QCOMPARE(lastFrame("3"), lastFrame("5"));
    }

    void anInterruptedFilmLeavesTheOldOne() {
        const fs::path film = textFile("old", "film.mp4");
        QProcess process;
        startProgram(process, {"render", gallery("film"), "--seconds", "500", "-o", film});
        QTRY_COMPARE_WITH_TIMEOUT(std::distance(fs::directory_iterator(film.parent_path()), {}), 2, 30'000);
        // Twice, as `timeout` does.
        for (int n = 0; n < 2; ++n) kill(static_cast<pid_t>(process.processId()), SIGINT);
        QVERIFY(process.waitForFinished());
        QCOMPARE_NE(process.exitCode(), 0);
        QCOMPARE(fs::file_size(film), 3U);
        QCOMPARE(std::distance(fs::directory_iterator(film.parent_path()), {}), 1);
    }

    void mistakesAreRefusedWithTheirCause() {
        const std::string file = world(),
                          full = fs::path(textFile("mine", "frame_3_annotated.png")).parent_path().string() +
                                 "/";
        for (const auto& [words, cause] : std::vector<std::pair<Words, std::string>>{
                 {{"-o", scratchPath("a.jpeg")}, "names no format"},
                 {{"-o", scratchPath("a.pdf"), "--projection", "pancake"}, "pancake"},
                 {{"-o", scratchPath("a.pdf"), "--log", "--range", "0,1"}, "cannot reach zero"},
                 {{"-o", scratchPath("a.tif"), "--view", "globe"}, "no projection"},
                 {{"-o", scratchPath("a.png"), "--seconds", "3"}, "only a film"},
                 {{"-o", scratchPath("a.mp4"), "--projection", "robinson", "--orbit", "90"},
                  "can be orbited"},
                 {{"-o", full}, "holds more than frames"}}) {
            Words all = {"render", file};
            all.insert(all.end(), words.begin(), words.end());
            const Outcome outcome = runProgram(all);
            QCOMPARE(outcome.status, 1);
            CHECK_CONTAINS(outcome.errors, cause);
        }
    }
};

QTEST_GUILESS_MAIN(ExportTest)
#include "export_test.moc"
