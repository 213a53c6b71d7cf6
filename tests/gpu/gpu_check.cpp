// Compares every kernel on the GPU with the host lane, on fresh random inputs of odd sizes.
// Usage: gpu_check [cpu]    With "cpu" it checks the SIMD back end instead. Exit status 77: no GPU.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>

#include "render/kernels/kernels.h"
#include "tests/gpu/scenes.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

std::vector<uint32_t> picture(Backend backend, bool globe, bool backLit, unsigned seed) {
    VolumeScene scene = {.shape = {61, 47, 19}, .transfer = rampTransfer(0.3F, 20)};
    scene.space = globe ? Space{true, {1.5F, 1.1F, 0.2F}, -0.7F, -0.4F} : Space{false, {1.3F, 1, 0.4F}};
    scene.values = clouds(scene.shape, seed);
    scene.dots = randomDots(scene.space, 5003, 0.008F, seed);
    scene.eye = globe ? lookingAt({3.5F, -1, 1}, {1, 0, 0}, 333, 211)
                      : lookingAt({1.2F, -2, 1.2F}, {0, 0, -0.2F}, 333, 211);
    scene.light = normalised(backLit ? Vec3{0.1F, -0.8F, -0.4F} : Vec3{-0.6F, 0.3F, -0.7F});
    return draw(backend, scene);
}

std::vector<float> drifted(Backend backend, unsigned seed) {
    Swirl swirl(backend, 53, 7, 4099, seed);
    swirl.advance(20);
    return swirl.positions();
}

std::vector<float> wandered(Backend backend, unsigned seed) {
    constexpr int side = 53;
    Swirl swirl(backend, side, 7, 4099, seed);
    const Array<Quad> cellsPerMetre(backend, std::vector(size_t{side} * side, Quad{1e-4F, 0, 0, 1e-4F}));
    swirl.advance(20, {cellsPerMetre.data(), 2000, 3, seed});
    return swirl.positions();
}

// The x, y and z of tracers and then of flux particles.
std::vector<float> emitted(Backend backend, unsigned seed) {
    constexpr int side = 37;
    constexpr int count = 1008;
    const Swirl swirl(backend, side, 5, count, seed);
    Array<Quad> points(backend, std::vector(size_t{count} * Trails::ringLength, Quad{0, 0, 0, -1}));
    const Array<Quad> release(backend,
                              std::vector<Quad>{{9.5F, 11.25F, 3}, {20.1F, 17.7F, 12}, {28.3F, 6.2F, 25}});
    const Trails trails = {points.data(), count};
    dispatch(backend, RenderKernel(MoveTracers{swirl.kernel().flow,
                                               swirl.kernel().drifters,
                                               trails,
                                               release.data(),
                                               3,
                                               seed,
                                               0,
                                               {tracerLife, 200, 0, 0.01F}}));

    std::vector<uint32_t> sums(size_t{side} * side);
    for (size_t cell = 0; cell < sums.size(); ++cell)
        sums[cell] = (cell + 1) * (size_t{1} << 31) / sums.size();
    const Array<uint32_t> cumulative(backend, sums);
    const Array<float> flux(backend, std::vector(sums.size(), -1.F));

    ParticleStore store(backend);
    store.resize(count * (trailLength + fluxStreakLength));
    Emission emission = {{true, {2, 1, 0.1F}},
                         {{0, 0, 0}, {1, 1, 1}},

                         0.01F,
                         store.from(0)};
    dispatch(backend,
             RenderKernel(EmitTracers{emission, trails, side, side, tracerLife, 0.4F, 1 / 32.F, true}));
    emission.particles = store.from(count * trailLength);
    const EmitFlux::Step step = {cumulative.data(), flux.data(), 0.7F};
    dispatch(backend,
             RenderKernel(EmitFlux{
                 emission, step, step, 3, 0.6F, side, side, 1, {1, 0, 0}, {0, 0, 1}, 0.5F, seed, count}));

    const Particles all = store.from(0);
    std::vector<float> result(size_t{3} * store.count());
    float* to = result.data();
    for (const float* axis : {all.x, all.y, all.z}) {
        copyOut(backend, to, axis, sizeof(float) * store.count());
        to += store.count();
    }
    return result;
}

// Rounding can tip a particle at a coast one way or the other, so a few may differ.
double shareWithin(const std::vector<float>& a, const std::vector<float>& b, float tolerance) {
    double close = 0;
    for (size_t n = 0; n < a.size(); ++n) close += std::abs(a[n] - b[n]) <= tolerance;
    return close / a.size();
}

int check(Backend backend, unsigned seed) {
    int failures = 0;
    const auto report = [&](const std::string& name, double value, double least) {
        failures += value >= least ? 0 : 1;
        std::printf("%-42s %9.4f  needs %g%s\n", name.c_str(), value, least,
                    value >= least ? "" : "  FAILED");
    };
    for (const bool globe : {false, true}) {
        for (const bool backLit : {false, true}) {
            report(std::string(globe ? "globe" : "box") + (backLit ? ", back-lit" : ", front-lit") + " (dB)",
                   psnr(picture(backend, globe, backLit, seed), picture(Backend::Host, globe, backLit, seed)),
                   50);
        }
    }
    report("advection (share within 0.001)",
           shareWithin(drifted(backend, seed), drifted(Backend::Host, seed), 1e-3F), 0.995);
    report("random walk (share within 0.001)",
           shareWithin(wandered(backend, seed), wandered(Backend::Host, seed), 1e-3F), 0.995);
    report("tracers and flux (share within 0.0001)",
           shareWithin(emitted(backend, seed), emitted(Backend::Host, seed), 1e-4F), 0.995);
    return failures == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** /*argv*/) try {
    const bool onCpu = argc > 1;
    const BackendChoice choice = onCpu ? cpuBackend("") : preferredBackend();
    const unsigned seed = onCpu ? 1 : std::random_device()();
    std::printf("%s, seed %u\n", choice.description.c_str(), seed);
    return onCpu || choice.backend == Backend::Cuda ? check(choice.backend, seed) : 77;
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
