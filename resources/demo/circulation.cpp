#include "resources/demo/circulation.h"

#include <random>

#include "data/device/parallel.h"

namespace fluxscope::demo {
namespace {

struct Course {
    std::vector<Point> lonLats;
    float width;  // in cells
    float meanSpeed;
    float summerSpeed;
    float depthM;
};

const std::vector<Course> courses = {
    // The Kuroshio: past Taiwan, along the shelf break, out through the Tokara Strait.
    {{{122.4, 19},
      {121.7, 22},
      {122.2, 24.2},
      {122.8, 25.5},
      {124.4, 25.7},
      {126, 26.8},
      {127.1, 28.2},
      {127.8, 29.7},
      {129, 30.3},
      {130.3, 29.6},
      {131.6, 30.3},
      {132.4, 31.9},
      {133.8, 32.5},
      {137, 33.2}},
     5.5,
     1.15,
     0.15,
     480},
    // The Taiwan Strait inflow, which crosses the shelf to the Korea Strait.
    {{{116, 21.2},
      {118.8, 23.2},
      {120.2, 24.8},
      {121.6, 26.4},
      {122.9, 28},
      {124.2, 29.6},
      {126, 31.2},
      {127.6, 32.9},
      {129, 34.2},
      {131.5, 37}},
     5,
     0.26,
     0.14,
     150},
    // The Tsushima Current's branch off the Kuroshio.
    {{{127.2, 29}, {127.5, 31}, {128.1, 32.8}, {129.4, 34}, {131.5, 35.1}, {136, 36.6}}, 4, 0.28, 0.05, 200},
    // The Changjiang's plume, which turns toward Jeju in summer.
    {{{121.8, 31.4},
      {122.6, 31.1},
      {123.4, 31.7},
      {124.6, 32.4},
      {125.8, 33.3},
      {126.6, 33.9},
      {128.3, 34.3}},
     8,
     0.3,
     0.3,
     30},
    // The coastal current that takes it south in winter.
    {{{120.6, 35}, {122.2, 32.6}, {122.6, 30.6}, {122.2, 28.8}, {120.8, 26.9}, {119.6, 25.2}, {117.5, 23.3}},
     3.5,
     0.2,
     -0.22,
     45},
    // The Yellow Sea Warm Current.
    {{{127, 32}, {125.4, 33}, {124.2, 34.3}, {123.6, 37}}, 5, 0.08, -0.08, 120},
};

// Chaikin's corner cutting.
std::vector<Point> roundedPath(const Course& course) {
    std::vector<Point> path;
    path.reserve(course.lonLats.size());
    for (const Point place : course.lonLats) path.push_back(pointAt(place.x, place.y));
    for (int pass = 0; pass < 5; ++pass) {
        std::vector<Point> cut = {path.front()};
        for (size_t n = 1; n < path.size(); ++n) {
            for (const float share : {0.25F, 0.75F})
                cut.push_back(
                    {std::lerp(path[n - 1].x, path[n].x, share), std::lerp(path[n - 1].y, path[n].y, share)});
        }
        path = cut;
    }
    return path;
}

// Takes away a gradient, so that the flow has no divergence and none goes through a coast.
void keepOffCoasts(Velocity& flow, const Map& reliefM) {
    const auto isSea = [&](int cell) { return reliefM[cell] < 0; };
    Map potential(cellCount);
    // Out of a cell, through its face toward a neighbour.
    const auto outflow = [&](int cell, int step) {
        const Map& along = std::abs(step) == 1 ? flow.east : flow.north;
        const float speed = (along[cell] + along[cell + step]) / 2 * (step > 0 ? 1.F : -1.F);
        return isSea(cell + step) ? speed - potential[cell + step] + potential[cell] : 0;
    };
    const auto forInnerSea = [&](auto visit) {
        for (int j = 1; j < ny - 1; ++j) {
            for (int cell = j * nx + 1; cell < (j + 1) * nx - 1; ++cell) {
                if (isSea(cell)) visit(cell);
            }
        }
    };
    for (int sweep = 0; sweep < 400; ++sweep) {
        forInnerSea([&](int cell) {
            potential[cell] -=
                1.93F / 4 * (outflow(cell, 1) + outflow(cell, -1) + outflow(cell, nx) + outflow(cell, -nx));
        });
    }
    Velocity free = flow;
    forInnerSea([&](int cell) {
        free.east[cell] = (outflow(cell, 1) - outflow(cell, -1)) / 2;
        free.north[cell] = (outflow(cell, nx) - outflow(cell, -nx)) / 2;
    });
    flow = free;
}

}  // namespace

Circulation::Circulation(const Map& reliefM) : jets_(courses.size()) {
    parallelEach(static_cast<int>(courses.size()), [&](int n) {
        const Course& course = courses[n];
        Jet& jet = jets_[n] = {{}, Map(cellCount), course.meanSpeed, course.summerSpeed, course.depthM};
        const std::vector<Point> path = roundedPath(course);
        for (int cell = 0; cell < cellCount; ++cell) {
            if (reliefM[cell] >= 0) continue;
            const float norm = 1 / (course.width * std::sqrt(std::numbers::pi_v<float>));
            for (size_t k = 1; k < path.size(); ++k) {
                const float weight = bell(pointOf(cell), path[k], course.width) * norm;
                jet.flow.east[cell] += weight * (path[k].x - path[k - 1].x);
                jet.flow.north[cell] += weight * (path[k].y - path[k - 1].y);
            }
            jet.core[cell] = std::hypot(jet.flow.east[cell], jet.flow.north[cell]);
        }
        keepOffCoasts(jet.flow, reliefM);
    });

    Map sea(cellCount);
    std::ranges::transform(reliefM, sea.begin(), [](float height) {
        return height >= 0 ? -0.6F : 0.3F + 0.7F * std::min(-height / 1500, 1.F);
    });
    offshore_ = smoothed(sea, 30);
    for (float& share : offshore_) share = std::max(share, 0.F);

    std::mt19937 engine(11);  // NOLINT(bugprone-random-generator-seed): every build makes the same demo
    const auto uniform = [&] { return static_cast<float>(engine()) * 0x1p-32F; };
    for (int j = 0; j < 8; ++j) {
        for (int i = 0; i < 10; ++i) {
            const Point centre = {(i + 0.1F + 0.8F * uniform()) * nx / 10,
                                  (j + 0.1F + 0.8F * uniform()) * ny / 8};
            eddies_.push_back({centre, 7 + 5 * uniform(),
                               ((i + j) % 2 == 0 ? 1.F : -1.F) * (0.5F + 0.6F * uniform()),
                               6.28F * uniform()});
        }
    }
}

Map Circulation::eddyHeight(float day) const {
    Map height(cellCount);
    for (const Eddy& eddy : eddies_) {
        // Each wanders round a loop in a year, so that December leads back to January.
        const float turn = eddy.phase + day * 2 * std::numbers::pi_v<float> / 365;
        const Point centre = {eddy.centre.x + 9 * std::cos(turn), eddy.centre.y + 6 * std::sin(turn)};
        for (int cell = 0; cell < cellCount; ++cell) {
            if (std::abs(pointOf(cell).y - centre.y) < 3 * eddy.radius)
                height[cell] += eddy.height * bell(pointOf(cell), centre, eddy.radius) * offshore_[cell];
        }
    }
    return height;
}

Velocity Circulation::at(float day, float depthM) const {
    Velocity flow;
    for (const Jet& jet : jets_) {
        const float speed = (jet.meanSpeed + jet.summerSpeed * summer(day)) * std::exp(-depthM / jet.depthM);
        for (int cell = 0; cell < cellCount; ++cell) {
            flow.east[cell] += speed * jet.flow.east[cell];
            flow.north[cell] += speed * jet.flow.north[cell];
        }
    }
    const Map height = eddyHeight(day);
    const float gain = 2.1F * std::exp(-depthM / 700);
    for (int cell = 0; cell < cellCount; ++cell) {
        const auto [x, y] = pointOf(cell);
        flow.east[cell] -= gain * (sample(height, {x, y + 1}) - sample(height, {x, y - 1}));
        flow.north[cell] += gain * (sample(height, {x + 1, y}) - sample(height, {x - 1, y}));
    }
    return flow;
}

}  // namespace fluxscope::demo
