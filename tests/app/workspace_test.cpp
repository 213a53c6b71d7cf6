// Workspace files, and `fluxscope render` as a user runs it.
#include <QDir>
#include <QImage>
#include <QProcess>
#include <QTest>

#include "app/workspace/workspace_file.h"
#include "data/core/atomic_file.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

struct Outcome {
    int status;
    std::string errors;
};

// With no display, and nothing else in its environment but `settings`.
Outcome runProgram(const std::vector<std::string>& words, const QStringList& settings = {}) {
    QProcess process;
    process.setEnvironment(QStringList("LANG=C.UTF-8") + settings);
    QStringList arguments;
    for (const std::string& word : words) arguments << QString::fromStdString(word);
    process.start(QCoreApplication::applicationDirPath() + "/../bin/fluxscope", arguments);
    process.waitForFinished(120'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardError().toStdString()};
}

QImage imageIn(const std::string& file) { return QImage(QString::fromStdString(file)); }

std::string faultOf(const std::string& text) {
    const std::string file = scratchPath("bad.fluxscope");
    writeTextAtomically(file, text);
    return errorOf([&] { loadWorkspace(file); }).what();
}

}  // namespace

class WorkspaceTest : public QObject {
    Q_OBJECT

private slots:
    void aWorkspaceComesBackWholeEvenWhenMoved() {
        const std::string folder = scratchPath("first");
        std::filesystem::create_directories(folder);
        Workspace saved = {{{{folder + "/data/é \"x\".nc", folder + "/*.nc"}, {{"f.units", "g C m-2 d-1"}}}},
                           {},
                           3,
                           {{"budget", 0, {{"region", "170,0,-170,5"}}}}};
        saved.scene = {{{Layer::Kind::Tracers,
                         0,
                         "f",
                         false,
                         "ice",
                         Range{-1, 0.1},
                         true,
                         {{0.2, 0.3}},
                         2,
                         40,
                         12.5,
                         77,
                         3,
                         9,
                         GeoBox{1, 2, 3, 4}},
                        {}},
                       ViewKind::Globe,
                       {1, 2, 3},
                       {4, 5, 6, LonLat{7, 8}},
                       {9, 10, 11},
                       {12, 13, 0.5},
                       1.75,
                       300,
                       DepthScale::Linear,
                       {{0.1, 0.2}, {0.3, 0.4}, {0.5, 0.6}},
                       {},
                       "caption",
                       false};
        saveWorkspace(saved, folder + "/a.fluxscope");
        QVERIFY(loadWorkspace(folder + "/a.fluxscope") == saved);

        const std::string moved = scratchPath("second");
        std::filesystem::rename(folder, moved);
        QCOMPARE(loadWorkspace(moved + "/a.fluxscope").sources[0].paths[1], moved + "/*.nc");
    }

    void aBadWorkspaceIsRefusedWithItsCause() {
        CHECK_CONTAINS(faultOf("{\"fluxscopeWorkspace\": 1, "), "bad.fluxscope is not a valid workspace");
        CHECK_CONTAINS(faultOf(R"({"fluxscopeWorkspace": 3})"), "newer Fluxscope");
        CHECK_CONTAINS(faultOf(R"({"fluxscopeWorkspace": 1, "scene": {"view": "cube"}})"), "map, globe, box");
        CHECK_CONTAINS(faultOf(R"({"fluxscopeWorkspace": 1, "scene": {"layers": [{"source": 3}]}})"),
                       "a layer's source is 3");
        CHECK_CONTAINS(
            faultOf(R"({"fluxscopeWorkspace": 1, "sources": [{}], "scene": {"layers": [{"count": -5}]}})"),
            "count is -5");
    }

    void theDemoIsDrawnWithNoDisplayAndWhenTheGpuFails() {
        const std::string plain = scratchPath("plain.png");
        QCOMPARE(runProgram({"render", demoWorkspace(), "--size", "501x333", "-o", plain},
                            {"FLUXSCOPE_BACKEND=cpu"})
                     .status,
                 0);
        QCOMPARE(imageIn(plain).size(), QSize(501, 333));
        CHECK_CONTAINS(imageIn(plain).text("Comment").toStdString(), "fluxscope render");

        // CUDA is demanded but has no device, so its first call fails as an allocation would on a full card.
        const std::string fallen = scratchPath("fallen.png");
        const Outcome outcome = runProgram({"render", demoWorkspace(), "--size", "501x333", "-o", fallen},
                                           {"FLUXSCOPE_BACKEND=cuda", "CUDA_VISIBLE_DEVICES="});
        QCOMPARE(outcome.status, 0);
        CHECK_CONTAINS(outcome.errors, "drawn on the CPU");
        QCOMPARE(imageIn(fallen), imageIn(plain));
    }

    void badInputGivesOneLineAndNoPicture() {
        const std::string file = NetcdfBuilder(scratchPath())
                                     .lat({0, 1})
                                     .lon({0, 1})
                                     .variable("void", {"lat", "lon"}, nullptr)
                                     .variable("sst", {"lat", "lon"}, [](At) { return 1; })
                                     .write();
        const std::string text = scratchPath("text.nc");
        writeTextAtomically(text, "not NetCDF");
        const std::string picture = scratchPath("never.png");
        const auto refuses = [&](std::vector<std::string> words, const std::string& cause,
                                 const QStringList& settings = {}) {
            words.insert(words.begin(), {"render", "-o", picture});
            const Outcome outcome = runProgram(words, settings);
            QCOMPARE(outcome.status, 1);
            CHECK_CONTAINS(outcome.errors, cause);
            QCOMPARE(std::ranges::count(outcome.errors, '\n'), 1);
            QVERIFY(!std::filesystem::exists(picture));
        };
        refuses({text}, "text.nc");
        refuses({file, "--var", "absent"}, "absent");
        refuses({file, "--var", "void"}, "every value of void is missing");
        refuses({file, "--var", "sst", "--view", "volume"}, "only one level and one step");
        refuses({file, "--var", "sst", "--time", "3"}, "time axis");
        refuses(
            {file, "--var", "sst"}, "no OpenGL",
            {"__EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent", "VTK_DEFAULT_OPENGL_WINDOW=vtkEGLRenderWindow"});
        CHECK_CONTAINS(runProgram({file}).errors, "no display");
    }
};

QTEST_GUILESS_MAIN(WorkspaceTest)
#include "workspace_test.moc"
