#include "tests/gpu/scenes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

namespace fluxscope::test {
namespace {

// A sum of plane waves over the unit cube, mostly within -1..1.
class Waves {
public:
    explicit Waves(unsigned seed) {
        std::mt19937 random(seed);
        std::uniform_real_distribution<float> any(-1, 1);
        for (Quad& wave : waves_)
            wave = {14 * any(random), 14 * any(random), 6 * any(random), 3 * any(random)};
    }

    float operator()(float x, float y, float z) const {
        float sum = 0;
        for (const Quad& wave : waves_) sum += std::sin(wave.x * x + wave.y * y + wave.z * z + wave.w);
        return sum / 3;
    }

private:
    std::array<Quad, 5> waves_;
};

constexpr float nearDepth = 0.05F;
constexpr float farDepth = 50;

}  // namespace

View lookingAt(Vec3 from, Vec3 target, int width, int height, float verticalDegrees) {
    const Vec3 forward = normalised(target - from);
    const Vec3 right = std::abs(forward.z) > 0.9999F ? Vec3{1, 0, 0} : normalised(cross(forward, {0, 0, 1}));
    const float pixelSize = 2 * std::tan(verticalDegrees * std::numbers::pi_v<float> / 360) / height;
    return {from, forward, right, cross(right, forward), true, pixelSize, width, height};
}

std::vector<float> clouds(VoxelShape shape, unsigned seed) {
    const Waves density(seed);
    const Waves floor(seed + 1);
    std::vector<float> values(static_cast<size_t>(shape.nx) * shape.ny * shape.nz);
    for (size_t n = 0; n < values.size(); ++n) {
        const size_t j = n / shape.nx % shape.ny;
        const size_t k = n / shape.nx / shape.ny;
        const Vec3 p = {static_cast<float>(n % shape.nx) / shape.nx, static_cast<float>(j) / shape.ny,
                        static_cast<float>(k) / shape.nz};
        const bool dry = p.z > 0.75F + 0.7F * floor(p.x, p.y, 0);
        values[n] = dry ? NAN : std::clamp(0.5F + 0.4F * density(p.x, p.y, p.z), 0.F, 1.F);
    }
    return values;
}

std::vector<Quad> rampTransfer(float threshold, float greatest) {
    std::vector<Quad> transfer;
    for (int entry = 0; entry < transferEntries; ++entry) {
        const float x = static_cast<float>(entry) / (transferEntries - 1);
        transfer.push_back({0.2F + 0.8F * x, 0.5F + 0.2F * x, 1 - 0.8F * x,
                            greatest * std::max(0.F, (x - threshold) / (1 - threshold))});
    }
    return transfer;
}

std::vector<Dot> randomDots(const Space& space, int count, float radius, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> any(0.01F, 0.99F);
    std::vector<Dot> dots(count);
    for (Dot& dot : dots) {
        dot = {worldPoint(space, {any(random), any(random), any(random)}), radius,
               static_cast<uint32_t>(random()) | 0x80808080U};
    }
    return dots;
}

Stage::Stage(Backend backend, const VolumeScene& scene)
    : volume_(backend), particles_(backend), pass_(backend) {
    shot_ = {.medium = {.space = scene.space},
             .lightDirection = scene.light,
             .shadow = scene.shadow,
             .samplesPerVoxel = scene.samplesPerVoxel};
    if (const VoxelShape shape = scene.shape; !scene.values.empty()) {
        const VoxelStep step = makeVoxelStep(shape, 0, 1, false, [&](int j, int k, std::span<float> row) {
            std::copy_n(&scene.values[(static_cast<size_t>(k) * shape.ny + j) * shape.nx], shape.nx,
                        row.begin());
        });
        const Array<uint16_t> codes(backend, step.codes.span());
        volume_.blend({&step, codes.data()}, {&step, codes.data()}, 0, 0, 1);
        shot_.medium = volume_.medium(scene.space, scene.clip, scene.transfer);
    }

    particles_.resize(static_cast<int>(scene.dots.size()));
    shot_.particles = particles_.from(0);
    shot_.particleCount = particles_.count();
    const auto fill = [&]<class T>(T* to, auto part) {
        std::vector<T> values(scene.dots.size());
        std::ranges::transform(scene.dots, values.begin(), part);
        copyIn(backend, to, values.data(), values.size() * sizeof(T));
    };
    fill(shot_.particles.x, [](const Dot& dot) { return dot.at.x; });
    fill(shot_.particles.y, [](const Dot& dot) { return dot.at.y; });
    fill(shot_.particles.z, [](const Dot& dot) { return dot.at.z; });
    fill(shot_.particles.radius, &Dot::radius);
    fill(shot_.particles.colour, &Dot::colour);

    const size_t pixels = static_cast<size_t>(scene.eye.width) * scene.eye.height;
    const float z = scene.eye.perspective
                        ? (1 / scene.wallDepth - 1 / nearDepth) / (1 / farDepth - 1 / nearDepth)
                        : (scene.wallDepth - nearDepth) / (farDepth - nearDepth);
    shot_.backdrop = {colour_.assign(std::vector(pixels, scene.background)),
                      zBuffer_.assign(std::vector(pixels, z)), nearDepth, farDepth};
    image_.resize(pixels);
}

std::span<const uint32_t> Stage::draw(const View& eye) {
    shot_.eye = eye;
    pass_.draw(shot_, image_.span());
    return image_.span();
}

std::vector<uint32_t> draw(Backend backend, const VolumeScene& scene) {
    Stage stage(backend, scene);
    const std::span<const uint32_t> image = stage.draw(scene.eye);
    return {image.begin(), image.end()};
}

double psnr(std::span<const uint32_t> a, std::span<const uint32_t> b) {
    double squares = 1e-9;
    for (size_t pixel = 0; pixel < a.size(); ++pixel) {
        for (const int shift : {0, 8, 16}) {
            squares += std::pow(static_cast<double>(a[pixel] >> shift & 255) - (b[pixel] >> shift & 255), 2);
        }
    }
    return 10 * std::log10(255.0 * 255 * 3 * a.size() / squares);
}

Swirl::Swirl(Backend backend, int side, int levels, int particles, unsigned seed)
    : nodes_(backend), depths_(backend), state_(backend) {
    const FlowWindow window = {0, 0, side, side};
    const Waves east(seed);
    const Waves north(seed + 1);
    const size_t perTime = static_cast<size_t>(window.nodesPerLevel()) * levels;
    std::vector<Quad> nodes(2 * perTime);
    for (size_t n = 0; n < nodes.size(); ++n) {
        const size_t j = n / (side + 2) % (side + 2);
        const size_t k = n / window.nodesPerLevel();
        const Vec3 p = {static_cast<float>(n % (side + 2)) / side, static_cast<float>(j) / side,
                        0.3F * static_cast<float>(k) / levels};
        const float u = east(p.x, p.y, p.z);
        if (east(p.y, p.x, 0) < 0.9F) nodes[n] = {1e-4F * u, 1e-4F * north(p.x, p.y, p.z), 1e-3F * u, 1};
    }
    std::vector<float> depths(levels);
    for (int k = 0; k < levels; ++k) depths[k] = 2.F * k * k;

    std::mt19937 random(seed);
    std::uniform_real_distribution<float> any(0, 1);
    const size_t pitch = particles + lanes::widestPacket;
    std::vector<float> state(6 * pitch, 1);
    for (int n = 0; n < particles; ++n) {
        for (const size_t axis : {0, 2}) {
            state[axis * pitch + n] = std::floor(any(random) * (side - 1));
            state[(axis + 1) * pitch + n] = any(random);
        }
        state[4 * pitch + n] = any(random) * depths.back();
    }
    float* const s = state_.assign(state);
    const Quad* const before = nodes_.assign(nodes);
    kernel_ = {{before, before + perTime, window, side, side, false, depths_.assign(depths), levels, 0,
                depths.back()},
               {s, s + pitch, s + 2 * pitch, s + 3 * pitch, s + 4 * pitch, s + 5 * pitch},
               particles};
}

void Swirl::advance(int steps, const Walk& walk) {
    kernel_.walk = walk;
    kernel_.stepping = {steps, 1800, 0, 1.F / steps};
    dispatch(state_.backend(), AnalysisKernel(kernel_));
    float last = 0;
    copyOut(state_.backend(), &last, state_.data(), sizeof last);  // waits for the GPU
}

std::vector<float> Swirl::positions() const {
    const std::vector<float> state = state_.toVector();
    const size_t pitch = state.size() / 6;
    const size_t count = kernel_.particleCount;
    std::vector<float> result(3 * count);
    for (size_t n = 0; n < count; ++n) {
        result[n] = state[n] + state[pitch + n];
        result[count + n] = state[2 * pitch + n] + state[3 * pitch + n];
        result[2 * count + n] = state[4 * pitch + n];
    }
    return result;
}

}  // namespace fluxscope::test
