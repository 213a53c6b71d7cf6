// Times frames of the demo as the window asks for them.
#include <QGuiApplication>
#include <cstdio>

#include "app/workspace/workspace_file.h"
#include "render/frame/renderer.h"
#include "tests/gpu/timing.h"

using namespace fluxscope;
using namespace fluxscope::test;
using Quality = FrameRequest::Quality;

namespace {

constexpr QSize viewSize(1280, 720);

// The seconds a frame of dragging, of playing and of a still picture.
void timeDemo() {
    const Workspace workspace = loadWorkspace(demoWorkspace());
    const std::vector<SourcePtr> sources = {openSource(workspace.sources[0])};
    Scene scene = workspace.scene;
    scene.layers[1].count = 7000;  // with the flux particles, over 200,000 are drawn
    scene.layers[2].count = 6000;
    Renderer renderer({});
    for (const Quality quality : {Quality::Dragging, Quality::Playing, Quality::Still}) {
        const auto frames = [&](int count) {
            for (int frame = 0; frame < count; ++frame) {
                scene.boxCamera.azimuth += quality == Quality::Playing ? 0 : 3;
                scene.time += quality == Quality::Playing ? 0.004 : 0;
                renderer.draw(scene, sources, {viewSize, 1, quality});
            }
        };
        renderer.draw(scene, sources, {viewSize});
        frames(quality == Quality::Still ? 2 : 40);
        std::printf("%g ", secondsOf([&] { frames(40); }) / 40);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    timeDemo();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
