// Workspace files, and `fluxscope render` as a user runs it.
#include <QDir>
#include <QTest>
#include <nlohmann/json.hpp>

#include "app/workspace/workspace_file.h"
#include "app/workspace/workspace_paths.h"
#include "data/core/atomic_file.h"
#include "tests/app/programs.h"
#include "tests/remote/rig/proxy.h"
#include "tests/remote/rig/servers.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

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
        const Panel map = {Panel::Kind::Map,
                           "title",
                           2,
                           0.5,
                           0,
                           0,
                           "f",
                           "2000/2001",
                           10,
                           {"ice", true, Range{1, 2}, true, 5, {1, 2, 3}, true, "bar"},
                           {"robinson", 150, -20, GeoBox{1, 2, 3, 4}, MapLook::Land::Under, false},
                           "c",
                           {4, 5},
                           "u",
                           "v",
                           0.25,
                           "p",
                           {"East China Sea", "1,2,3,4"},
                           Range{6, 7},
                           Range{8, 9},
                           DepthScale::SquareRoot};
        saved.page = {{map, {.kind = Panel::Kind::View, .scene = saved.scene}},
                      89,
                      70,
                      2,
                      7,
                      "Arial",
                      false,
                      false,
                      true,
                      true,
                      600};
        saved.film = {Range{1, 2}, 3, 30, 641, 481, 90, false, false, true};
        addKeyframe(saved.film, saved.scene);
        saveWorkspace(saved, folder + "/a.fluxscope");
        QVERIFY(loadWorkspace(folder + "/a.fluxscope") == saved);

        const std::string moved = scratchPath("second");
        std::filesystem::rename(folder, moved);
        QCOMPARE(loadWorkspace(moved + "/a.fluxscope").sources[0].paths[1], moved + "/*.nc");
    }

    void aWorkspaceOfVersionOneOpensWhole() {
        const Workspace old = loadWorkspace(QFINDTESTDATA("samples/version1.fluxscope").toStdString());
        QVERIFY(old.sources.at(0).paths.at(0).ends_with("/samples/sea.nc"));
        QCOMPARE(old.sources[0].overrides.size(), 1U);
        QCOMPARE(old.scene.layers.size(), 3U);
        QCOMPARE(old.scene.layers[0].range.value().high, 120.0);
        QCOMPARE(old.scene.boxCamera.azimuth, -24.0);
        QCOMPARE(old.analyses.at(0).arguments.at("region"), "122,26,127,32");
        QVERIFY(old.page == Page() && old.film == Film());
    }

    void filesInOptionsMoveWithTheWorkspaceAndWithTheirSource() {
        const auto within = [](const std::string& folder) {
            return Workspace{
                .sources = {{{folder + "/sea.nc"}}},
                .analyses = {{"flux", 0, {{"wind", folder + "/wind.nc:u10"}, {"sst", "sst"}, {"ice", "0"}}},
                             {"budget", 0, {{"region", folder + "/seas.geojson:North"}}}},
                .page = {{{.regions = {folder + "/seas.geojson", "Yellow Sea"}}}}};
        };
        const std::string first = scratchPath("first"), second = scratchPath("second");
        std::filesystem::create_directory(first);
        for (const char* name : {"/sea.nc", "/wind.nc", "/seas.geojson"}) writeFile(first + name, "");
        saveWorkspace(within(first), first + "/a.fluxscope");
        QVERIFY(readFile(first + "/a.fluxscope").find(first) == std::string::npos);
        std::filesystem::rename(first, second);
        QVERIFY(loadWorkspace(second + "/a.fluxscope") == within(second));

        Workspace stale = within(first);
        relocate(stale, 0, {second + "/sea.nc"});
        QVERIFY(stale == within(second));
    }

    void noHostOfASentWorkspaceIsContactedWithoutConsent() {
        const std::string file = NetcdfBuilder(scratchPath("sea.nc"))
                                     .lat({0, 1})
                                     .lon({0, 1})
                                     .variable("sst", {"lat", "lon"}, [](At at) { return at["lon"]; })
                                     .write();
        const Nginx server(std::filesystem::path(file).parent_path());
        Proxy link(server.port());
        const std::string url = link.url("sea.nc"), sent = scratchPath("sent.fluxscope"),
                          picture = scratchPath("p.png");
        const Workspace local = {.sources = {{{file}}},
                                 .analyses = {{"calc", 0, {{"expr", "y = sst"}}}},
                                 .page = {{{.analysis = 0}}}};
        std::vector<Workspace> all(4, local);
        all[0].sources[0].paths = {url};
        all[1].analyses[0].arguments["expr"] = "y = \"" + url + ":sst\"";
        all[2].analyses[0].arguments["region"] = url + ":sst";
        all[3].page.panels[0].regions = {url};

        for (const Workspace& workspace : all) {
            saveWorkspace(workspace, sent);
            for (const char* command : {"render", "publish"}) {
                const Outcome outcome = runProgram({command, sent, "-o", picture});
                QCOMPARE(outcome.status, 1);
                CHECK_CONTAINS(outcome.errors, "would contact http://127.0.0.1");
            }
        }
        // Nor by the ways that GDAL and PROJ have of their own.
        std::vector<Workspace> hidden(8, local);
        hidden[0].sources[0].paths = {"/vsicurl/" + url};
        hidden[1].sources[0].paths = {"NETCDF:\"" + url + "\":sst"};
        hidden[2].page.panels[0].regions = {"/vsicurl/" + url};
        const nlohmann::json crs = {{"type", "link"}, {"properties", {{"href", url}}}};
        hidden[3].page.panels[0].regions = {nlohmann::json{
            {"type", "Polygon"}, {"crs", crs}, {"coordinates", {{{0, 0}, {1, 0}, {1, 1}, {0, 0}}}}}
                                                .dump()};
        hidden[4].page.panels[0].map.projection = url;
        hidden[5].page.panels[0].contours = url + ":sst";
        hidden[6].page.panels[0].map.projection = "+proj=merc +nadgrids=" + url;
        hidden[7].page.panels[0].regions = {"GeoJSON:" + url};
        for (const Workspace& workspace : hidden) {
            saveWorkspace(workspace, sent);
            runProgram({"render", sent, "--dpi", "50", "-o", picture});
            QVERIFY2(link.connections == 0, readFile(sent).c_str());
        }

        saveWorkspace(all[0], sent);
        QCOMPARE(runProgram({"render", sent, "--trust", "-o", picture}).status, 0);
        QCOMPARE_GT(link.connections.load(), 0);
    }

    void aSentWorkspaceWritesNoFileOfItsOwnChoosing() {
        const std::string victim = scratchPath("victim.nc"), sent = scratchPath("sent.fluxscope");
        writeFile(victim, "precious");
        Workspace workspace = loadWorkspace(demoWorkspace());
        workspace.page.panels = {{.analysis = 0}};
        workspace.analyses = {{"calc", 0, {{"expr", "y = 2 * flux"}, {"output", victim}}}};
        saveWorkspace(workspace, sent);
        QCOMPARE(runProgram({"render", sent, "--dpi", "50", "-o", scratchPath("p.png")}).status, 0);
        workspace.analyses = {{"pack", 0, {{"output", victim + ".zarr"}}}};
        saveWorkspace(workspace, sent);
        QCOMPARE(runProgram({"render", sent, "-o", scratchPath("p.png")}).status, 1);
        QCOMPARE(readFile(victim), "precious");
        QVERIFY(!std::filesystem::exists(victim + ".zarr"));
    }

    void aBadWorkspaceIsRefusedWithItsCause() {
        CHECK_CONTAINS(faultOf("{\"fluxscopeWorkspace\": 1, "), "bad.fluxscope is not a valid workspace");
        CHECK_CONTAINS(faultOf(R"({"fluxscopeWorkspace": 2, "page": {"panels": [{"varaible": "f"}]}})"),
                       "/page/panels/0/varaible is not one of");
        CHECK_CONTAINS(faultOf(R"({"fluxscopeWorkspace": 2, "page": {"panels": [{"time": 2021}]}})"),
                       "/page/panels/0/time");
        CHECK_CONTAINS(faultOf(R"({"fluxscopeWorkspace": 3})"), "newer Fluxscope");
        CHECK_CONTAINS(faultOf(R"({"fluxscopeWorkspace": 1, "scene": {"view": "cube"}})"), "map, globe, box");
        CHECK_CONTAINS(faultOf(R"({"fluxscopeWorkspace": 1, "scene": {"layers": [{"source": 3}]}})"),
                       "a layer's source is 3");
        CHECK_CONTAINS(
            faultOf(R"({"fluxscopeWorkspace": 1, "sources": [{}], "scene": {"layers": [{"count": -5}]}})"),
            "count is -5");
        CHECK_CONTAINS(
            faultOf(R"({"fluxscopeWorkspace": 2, "sources": [{}], "page": {"panels": [{"analysis": 0}]}})"),
            "analysis is 0");
        CHECK_CONTAINS(faultOf(R"({"fluxscopeWorkspace": 2, "film": {"width": 0}})"),
                       "a side of the film is 0");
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
