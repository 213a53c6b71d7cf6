// Times frames as the window asks for them.
// Usage: window_benchmark demo | window_benchmark SOURCE VARIABLE CACHE_MB
#include <sys/resource.h>

#include <QGuiApplication>
#include <cstdio>
#include <semaphore>

#include "app/workspace/workspace_file.h"
#include "render/frame/renderer.h"
#include "render/scene/defaults.h"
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

// The seconds to the first picture and to play every step, the most bytes cached, and the most resident.
void timeStreaming(const std::string& path, const std::string& variable, size_t cacheBytes) {
    std::counting_semaphore arrivals(0);
    std::optional<Renderer> renderer;
    std::vector<SourcePtr> sources;
    Scene scene;
    size_t mostCached = 0;
    const auto show = [&](Quality quality) {
        while (!renderer->draw(scene, sources, {viewSize, 1, quality}).hasData) arrivals.acquire();
        mostCached = std::max(mostCached, renderer->cacheState().bytes);
    };
    const double first = secondsOf([&] {
        renderer.emplace(Renderer::Options{cacheBytes, [&] { arrivals.release(); }});
        sources = {openSource({{path}})};
        scene = defaultScene(*sources[0], 0, variable);
        show(Quality::Still);
    });
    const int last = sources[0]->field(variable)->info().stepCount() - 1;
    const double playing = secondsOf([&] {
        for (int frame = 1; frame <= 10 * last; ++frame) {
            scene.time = frame / 10.0;
            show(Quality::Playing);
        }
    });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%g %g %zu %ld", first, playing / (10 * last), mostCached, usage.ru_maxrss * 1024);
}

}  // namespace

int main(int argc, char** argv) try {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    argc == 4 ? timeStreaming(argv[1], argv[2], std::stoul(argv[3]) * 1'000'000) : timeDemo();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
