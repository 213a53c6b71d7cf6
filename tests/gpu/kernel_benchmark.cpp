// Times the kernels alone on the best back end, at sizes that suit it. Prints CSV.
#include <cmath>
#include <cstdio>

#include "tests/gpu/scenes.h"
#include "tests/gpu/timing.h"

using namespace fluxscope;
using namespace fluxscope::test;

int main() try {
    const auto& [backend, description] = preferredBackend();
    const bool large = backend == Backend::Cuda;
    std::printf("# %s\nname,value,unit\n", description.c_str());

    VolumeScene scene = {.shape = {512, 512, large ? 512 : 64}, .transfer = rampTransfer(0.3F, 30)};
    scene.space.size = {1, 1, scene.shape.nz / 512.F};
    scene.values = clouds(scene.shape, 1);
    scene.dots = randomDots(scene.space, large ? 10'000'000 : 200'000, 0.0007F, 1);
    scene.light = normalised({0.5F, 0.3F, -0.8F});
    scene.eye = lookingAt({2, 0, 1}, {}, large ? 1920 : 1280, large ? 1080 : 720);
    Stage stage(backend, scene);
    stage.draw(scene.eye);
    constexpr int frames = 24;
    const double drawing = secondsOf([&] {
        for (int frame = 0; frame < frames; ++frame) {
            const Vec3 from =
                Vec3{std::cos(frame * 0.26F), std::sin(frame * 0.26F), 0.6F} * (large ? 2.2F : 1.5F);
            stage.draw(lookingAt(from, {0, 0, -scene.space.size.z / 2}, scene.eye.width, scene.eye.height));
        }
    });
    std::printf("volume and %zu particles,%.2f,ms a frame\n", scene.dots.size(), 1e3 * drawing / frames);

    const int particles = large ? 10'000'000 : 1'000'000;
    constexpr int steps = 24;
    Swirl swirl(backend, 512, 50, particles, 1);
    swirl.advance(1);
    const double advecting = secondsOf([&] { swirl.advance(steps); });
    std::printf("advection of %d particles,%.1f,million steps a second\n", particles,
                1e-6 * particles * steps / advecting);
    return 0;
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
