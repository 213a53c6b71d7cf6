// Flux particles, the sorting of particles, and the blending of steps.
#include <QTest>
#include <random>

#include "render/kernels/binning.h"
#include "render/kernels/kernels.h"
#include "tests/gpu/scenes.h"
#include "tests/kernels/every_backend.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

constexpr int slotCount = 40'000;

// The heads of the streaks over four cells with fluxes 1, 0, -3 and missing.
std::vector<Dot> fluxHeads(int step, float share, float birthChance, float upward = 1) {
    const Backend backend = currentBackend();
    const Array<float> values(backend, std::vector<float>{1, 0, -3, NAN});
    const Array<uint32_t> sums(backend, std::vector<uint32_t>{1U << 29, 1U << 29, 1U << 31, 1U << 31});
    ParticleStore store(backend);
    store.resize(slotCount * fluxStreakLength);
    const Particles all = store.from(0);
    const EmitFlux::Step flux = {sums.data(), values.data(), birthChance};
    dispatch(backend, RenderKernel(EmitFlux{{{false, {4, 1, 1}}, {{0, 0, 0}, {1, 1, 1}}, 1, all},
                                            flux,
                                            flux,
                                            step,
                                            share,
                                            4,
                                            1,
                                            upward,
                                            {1, 0, 0},
                                            {0, 0, 1},
                                            1,
                                            9,
                                            slotCount}));
    std::vector<float> x(slotCount), z(slotCount);
    std::vector<uint32_t> colours(slotCount);
    copyOut(backend, x.data(), all.x, sizeof(float) * slotCount);
    copyOut(backend, z.data(), all.z, sizeof(float) * slotCount);
    copyOut(backend, colours.data(), all.colour, sizeof(uint32_t) * slotCount);
    std::vector<Dot> heads(slotCount);
    for (int n = 0; n < slotCount; ++n) heads[n] = {{x[n] + 2, 0, z[n]}, 1, colours[n]};
    return heads;
}

bool shows(const Dot& dot) { return dot.colour >> 24 > 0; }

}  // namespace

class ParticlesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void fluxParticlesAreBornInProportionToTheFlux() {
        std::array<double, 4> shares{};
        for (const Dot& head : fluxHeads(2, 0.3F, 0.6F))
            shares.at(static_cast<int>(head.at.x)) += shows(head) ? 1.0 / slotCount : 0;
        CHECK_NEAR(shares[0], 0.6 / 4, 0.008);
        CHECK_NEAR(shares[2], 0.6 * 3 / 4, 0.008);
        QCOMPARE(shares[1] + shares[3], 0.0);
    }

    void theyRiseWhereCarbonLeavesTheSeaAndSinkWhereItEnters() {
        for (const float upward : {1.F, -1.F}) {
            // From one step into the next, which must not disturb those in flight.
            const std::vector<Dot> before = fluxHeads(2, 0.98F, 1, upward);
            const std::vector<Dot> after = fluxHeads(3, 0.03F, 1, upward);
            int followed = 0;
            for (int n = 0; n < slotCount; ++n) {
                if (before[n].at.x != after[n].at.x) continue;
                const float way = before[n].at.x < 1 ? upward : -upward;
                CHECK_NEAR(after[n].at.z - before[n].at.z, way * 0.05 / fluxParticleLife, 1e-4);
                QCOMPARE(after[n].colour & 0xffffff, way > 0 ? 0xff0000U : 0x0000ffU);
                ++followed;
            }
            CHECK_NEAR(followed, 0.9 * slotCount, 0.01 * slotCount);
        }
    }

    void eachTileListsItsParticlesBySliceAndThenByNumber() {
        const Backend backend = currentBackend();
        std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
        std::uniform_real_distribution<float> any(0, 1);
        std::vector<Quad> footprints(700);
        std::vector<uint32_t> slices(700);
        for (size_t n = 0; n < slices.size(); ++n) {
            footprints[n] = {any(random) * 70 - 10, any(random) * 50 - 10, 1 + 5 * any(random),
                             n % 9 == 0 ? 0.F : 1.F};
            slices[n] = n % 9 == 0 ? 20 : random() % 20;
        }
        const Array<Quad> onBackend(backend, footprints);
        const Array<uint32_t> slicesOnBackend(backend, slices);
        for (const bool descending : {false, true}) {
            Bins bins(backend);
            dispatch(backend, BinParticles{onBackend.data(), slicesOnBackend.data(), 700, 20, descending, 49,
                                           30, &bins});
            const std::vector<uint32_t> starts = bins.tileStarts.toVector();
            const std::vector<uint32_t> entries = bins.entries.toVector();
            for (int pixel = 0; pixel < 49 * 30; ++pixel) {
                const int x = pixel % 49;
                const int y = pixel / 49;
                const int tile = y / 4 * 13 + x / 4;
                const std::span list(entries.begin() + starts[tile], entries.begin() + starts[tile + 1]);
                QVERIFY(std::ranges::is_sorted(list, {}, [&](uint32_t n) {
                    return std::pair(descending ? 20 - slices[n] : slices[n], n);
                }));
                for (uint32_t n = 0; n < 700; ++n) {
                    const Quad& disc = footprints[n];
                    if (disc.w == 0 || std::hypot(disc.x - x, disc.y - y) < disc.z)
                        QCOMPARE(std::ranges::count(list, n), disc.w == 0 ? 0 : 1);
                }
            }
        }
    }

    void stepsBlendLinearlyAndAGapFollowsTheNearerStep() {
        const Backend backend = currentBackend();
        const auto stepOf = [](std::vector<float> values, double low, double high) {
            return makeVoxelStep({4, 1, 1}, low, high, false, [&](int, int, std::span<float> row) {
                std::ranges::copy(values, row.begin());
            });
        };
        const VoxelStep before = stepOf({0, 100, NAN, 900}, -500, 1000);
        const VoxelStep after = stepOf({200, NAN, 50, 900}, 0, 900);
        const Array<uint16_t> beforeCodes(backend, before.codes.span());
        const Array<uint16_t> afterCodes(backend, after.codes.span());
        LiveVolume volume(backend);
        const auto shadesAt = [&](float share) {
            volume.blend({&before, beforeCodes.data()}, {&after, afterCodes.data()}, share, 0,
                         254);  // so a shade is the value plus 1
            std::vector<uint32_t> shades(4);
            copyOut(backend, shades.data(), volume.voxels().corners + before.shape.indexOf(0, 0, 0),
                    4 * sizeof(uint32_t));
            for (uint32_t& corners : shades) corners &= 255;
            return shades;
        };
        QCOMPARE(shadesAt(0.25F), (std::vector<uint32_t>{51, 101, 0, 255}));
        QCOMPARE(shadesAt(0.75F), (std::vector<uint32_t>{151, 0, 51, 255}));
    }
};

QTEST_GUILESS_MAIN(ParticlesTest)
#include "particles_test.moc"
