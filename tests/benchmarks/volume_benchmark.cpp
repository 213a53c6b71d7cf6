// Draws the orbit that volume_row.py describes in a folder, with shadows.
// Prints the seconds a frame and the worst PSNR against the brute-force reference, and leaves ours.rgb: the
// first view without shadows, to compare with the peers'.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "tests/benchmarks/raw_file.h"
#include "tests/gpu/reference_marcher.h"
#include "tests/gpu/scenes.h"
#include "tests/gpu/timing.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

double psnrAgainstReference(VolumeScene& scene, Stage& stage, const View& view) {
    constexpr int stride = 211;
    scene.eye = view;
    const std::span<const uint32_t> image = stage.draw(view);
    std::vector<uint32_t> some;
    for (size_t pixel = 0; pixel < image.size(); pixel += stride) some.push_back(image[pixel]);
    return psnr(some, referencePicture(scene, stride));
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 7) throw Error("usage: volume_benchmark FOLDER NX NY NZ WIDTH HEIGHT");
    const std::filesystem::path folder = argv[1];
    VolumeScene scene = {.shape = {std::stoi(argv[2]), std::stoi(argv[3]), std::stoi(argv[4])},
                         .values = readRaw<float>(folder / "values.f32"),
                         .transfer = readRaw<Quad>(folder / "transfer.f32"),
                         .light = normalised({0.5F, 0.3F, -0.8F})};
    scene.space.size =
        Vec3{1.F * scene.shape.nx, 1.F * scene.shape.ny, 1.F * scene.shape.nz} * (1.F / scene.shape.nx);
    std::vector<View> views;
    for (const Vec3 from : readRaw<Vec3>(folder / "cameras.f32")) {
        views.push_back(
            lookingAt(from, {0, 0, -scene.space.size.z / 2}, std::stoi(argv[5]), std::stoi(argv[6])));
    }
    scene.eye = views.front();

    const Backend backend = cpuBackend("").backend;
    Stage stage(backend, scene);
    double seconds = INFINITY;
    for (int orbit = 0; orbit < 3; ++orbit) {
        seconds = std::min(seconds, secondsOf([&] {
                               for (const View& view : views) stage.draw(view);
                           }));
    }
    double worst = INFINITY;
    for (size_t view = 0; view < views.size(); view += views.size() / 4) {
        worst = std::min(worst, psnrAgainstReference(scene, stage, views[view]));
    }
    std::printf("%g %g\n", seconds / views.size(), worst);

    scene.eye = views.front();
    scene.shadow = 0;
    std::vector<uint8_t> picture;
    for (const uint32_t pixel : draw(backend, scene)) {
        for (const int shift : {16, 8, 0}) picture.push_back(static_cast<uint8_t>(pixel >> shift));
    }
    writeRaw(folder / "ours.rgb", picture);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
