// Opens a source and plays it, as the window does: the empty view is drawn while the source opens.
// Usage: streaming_benchmark SOURCE VARIABLE MEMORY_MB first|refine|play [ZOOM]
// Prints, a line each as it gets there: the seconds to the first picture; to the refined one; and for "play"
// the seconds a frame and the longest wait, or else the seconds until the steps ahead are cached; the most
// resident bytes.

#include <QElapsedTimer>
#include <QGuiApplication>
#include <fstream>
#include <future>
#include <iostream>
#include <semaphore>

#include "data/core/memory.h"
#include "render/frame/renderer.h"
#include "render/scene/defaults.h"

using namespace fluxscope;
using Quality = FrameRequest::Quality;

namespace {

constexpr QSize viewSize(1280, 720);

class Viewer {
public:
    Viewer(const std::string& path, const std::string& variable) {
        auto opening =
            std::async(std::launch::async, [&] { return openSource({{path}}, {}, Purpose::FirstLook); });
        renderer_.emplace(Renderer::Options{.onArrival = [this] { arrivals_.release(); }});
        renderer_->draw({}, {}, {viewSize, 1, Quality::Still});
        sources_ = {opening.get()};
        scene = defaultScene(*sources_[0], 0, variable);
        lastStep = sources_[0]->field(variable)->info().stepCount() - 1;
    }

    void drawUntil(bool Frame::* reached, Quality quality) {
        while (true) {
            while (arrivals_.try_acquire()) {
            }
            const Frame frame = renderer_->draw(scene, sources_, {viewSize, 1, quality});
            if (frame.linkFault) throw Error(*frame.linkFault);
            if (frame.layers[0].error) throw Error(*frame.layers[0].error);
            if (frame.*reached) return;
            arrivals_.acquire();
        }
    }

    void awaitStep(int step) {
        while (!renderer_->cacheState().steps.at(step)) arrivals_.acquire();
    }

    Scene scene;
    int lastStep = 0;

private:
    std::counting_semaphore<> arrivals_{0};
    std::vector<SourcePtr> sources_;
    std::optional<Renderer> renderer_;
};

// Through all steps, up to 24, at two a second or as fast as ten frames to a step allow.
void play(Viewer& viewer) {
    const int frames = 10 * std::min(viewer.lastStep, 24);
    QElapsedTimer timer;
    double total = 0;
    double longest = 0;
    for (int frame = 1; frame <= frames; ++frame) {
        timer.start();
        viewer.scene.time = frame / 10.0;
        viewer.drawUntil(&Frame::hasData, Quality::Playing);
        const double seconds = timer.nsecsElapsed() * 1e-9;
        total += seconds;
        longest = std::max(longest, seconds);
        std::this_thread::sleep_for(std::chrono::duration<double>(0.05 - seconds));
    }
    std::cout << total / frames << ' ' << longest << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
    QElapsedTimer timer;
    timer.start();
    const auto lap = [&] { std::cout << timer.nsecsElapsed() * 1e-9 << '\n' << std::flush; };
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    if (argc < 5) return 2;
    const std::string_view goal = argv[4];
    setMemoryBudget(std::stoul(argv[3]) * 1'000'000);
    Viewer viewer(argv[1], argv[2]);
    if (argc > 5) viewer.scene.camera().zoom = std::stod(argv[5]);
    viewer.drawUntil(&Frame::hasData, Quality::Still);
    lap();
    if (goal == "first") return 0;
    viewer.drawUntil(&Frame::isFinal, Quality::Still);
    lap();
    if (goal == "play") {
        play(viewer);
    } else {
        viewer.awaitStep(viewer.scene.layers[0].kind == Layer::Kind::Volume ? 2
                                                                            : std::min(viewer.lastStep, 12));
        lap();
    }
    // getrusage() would count what the parent held when it started this.
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("VmHWM:")) std::cout << std::stol(line.substr(6)) * 1024 << '\n';
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
