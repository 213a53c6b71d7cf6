// Half-angle slicing against a brute-force marcher, the analytic slab, and hand calculations.
#include <QTest>
#include <map>

#include "tests/gpu/reference_marcher.h"
#include "tests/kernels/every_backend.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

const Vec3 down = {0, 0, -1};

double redAt(const VolumeScene& scene, int x, int y) {
    return (draw(currentBackend(), scene)[y * scene.eye.width + x] >> 16 & 255) / 255.0;
}
double middleRed(const VolumeScene& scene) { return redAt(scene, scene.eye.width / 2, scene.eye.height / 2); }

// Wide, white and uniform, with an optical depth of 1.2 from top to bottom, seen in parallel projection.
VolumeScene slab(Vec3 view, Vec3 light) {
    VolumeScene scene = {.space = {.size = {4, 4, 0.3F}},
                         .shape = {8, 8, 24},
                         .transfer = std::vector(transferEntries, Quad{1, 1, 1, 4}),
                         .light = light};
    scene.values.assign(size_t{8} * 8 * 24, 0.5F);
    scene.eye = lookingAt(Vec3{0, 0, -0.15F} - view * 5, {0, 0, -0.15F}, 9, 9);
    scene.eye.perspective = false;
    scene.eye.pixelSize = 0.01F;
    return scene;
}

VolumeScene cloudScene(bool globe, bool backLit) {
    VolumeScene scene = {.shape = {37, 29, 13},
                         .transfer = rampTransfer(0.35F, 22),
                         .shadow = 0.9F,
                         .samplesPerVoxel = 1.5F,
                         .background = 0x302010};
    scene.space = globe ? Space{true, {1.4F, 1.1F, 0.25F}, 2.6F, -0.3F}
                        : Space{false, {1.3F, 1, 0.45F}};  // the globe's crosses the dateline
    scene.values = clouds(scene.shape, 7);
    scene.eye = globe ? lookingAt({-2.4F, -1.9F, 0.9F}, {-0.9F, -0.1F, 0.2F}, 67, 45)
                      : lookingAt({1.1F, -2, 1.1F}, {0, 0, -0.2F}, 67, 45);
    if (globe) scene.light = normalised(backLit ? Vec3{0.6F, -0.8F, -0.1F} : Vec3{0.9F, 0.2F, -0.4F});
    if (!globe) scene.light = normalised(backLit ? Vec3{0.2F, -0.8F, -0.5F} : Vec3{0.4F, 0.6F, -0.7F});
    return scene;
}

}  // namespace

class HalfAngleTest : public QObject {
    Q_OBJECT

    // The reference is slow, and the same for every back end.
    std::map<std::string, std::vector<uint32_t>> references_;

private slots:
    void initTestCase_data() { addBackendRows(); }

    void theHalfVectorFollowsTheSignOfViewDotLight() {
        // By hand: normalise(l + v), and normalise(l - v) when the light faces the viewer.
        CHECK_NEAR(halfVector(down, {0, -0.8F, -0.6F}).z, -0.894427191, 1e-6);
        CHECK_NEAR(halfVector(down, {0, -0.8F, 0.6F}).z, 0.894427191, 1e-6);
    }

    void picturesMatchTheBruteForceMarcher_data() {
        QTest::addColumn<bool>("globe");
        QTest::addColumn<bool>("backLit");
        QTest::addColumn<bool>("cut");
        QTest::newRow("box, front-lit") << false << false << false;
        QTest::newRow("box, back-lit") << false << true << false;
        QTest::newRow("box, clipped and behind a wall") << false << false << true;
        QTest::newRow("globe, front-lit") << true << false << false;
        QTest::newRow("globe, back-lit") << true << true << false;
        QTest::newRow("globe, clipped and behind a wall") << true << false << true;
    }

    void picturesMatchTheBruteForceMarcher() {
        QFETCH(bool, globe);
        QFETCH(bool, backLit);
        QFETCH(bool, cut);
        VolumeScene scene = cloudScene(globe, backLit);
        QCOMPARE(dot(scene.eye.forward, scene.light) < 0, backLit);
        if (cut) {
            scene.clip = {{0.2F, 0.1F, 0.15F}, {0.9F, 0.8F, 0.7F}};
            scene.wallDepth = 2.55F;
        }
        std::vector<uint32_t>& reference = references_[QTest::currentDataTag()];
        if (reference.empty()) reference = referencePicture(scene);
        const double decibels = psnr(draw(currentBackend(), scene), reference);
        QVERIFY2(decibels > 40, qPrintable(QString::number(decibels)));

        // The shadows are a large part of what matched.
        scene.shadow = 0;
        QCOMPARE_LT(psnr(draw(currentBackend(), scene), reference), decibels - 6);
    }

    void aSlabHasItsOpacityForAnySlicing() {
        for (const Vec3 view : {down, Vec3{0, 0.6F, -0.8F}}) {
            for (const Vec3 light : {down, Vec3{0, -0.8F, -0.6F}, Vec3{0.6F, 0, 0.8F}}) {
                for (const float samplesPerVoxel : {0.07F, 0.4F, 1.F, 3.3F}) {
                    VolumeScene scene = slab(view, light);
                    scene.shadow = 0;
                    scene.samplesPerVoxel = samplesPerVoxel;
                    CHECK_NEAR(middleRed(scene), 1 - std::exp(1.2 / view.z), 1 / 255.0);
                }
            }
        }
    }

    // Single scattering, with a = depth / cos(view) and b = depth / cos(light).
    void aShadowedSlabIsAsBrightAsTheorySays() {
        const double a = 1.2 / 0.8;
        const double b = 1.2 / 0.6;
        CHECK_NEAR(middleRed(slab({0, 0.6F, -0.8F}, {0.8F, 0, -0.6F})), a / (a + b) * (1 - std::exp(-a - b)),
                   0.006);
        CHECK_NEAR(middleRed(slab({0, 0.6F, -0.8F}, {0.8F, 0, 0.6F})),
                   a / (a - b) * (std::exp(-b) - std::exp(-a)), 0.006);
    }

    // By hand: opacities 0.5, 0.25 and 0.4 and colours 1, 0.8 and 0.5, listed from the light.
    void particlesShadowEachOtherInBothOrders() {
        VolumeScene scene = slab(down, down);
        scene.values.clear();
        scene.space.size = {1, 1, 0.3F};
        scene.dots = {{{0, 0, -0.25F}, 0.2F, 0x66808080},
                      {{0, 0, -0.05F}, 0.2F, 0x80ffffff},
                      {{0, 0, -0.15F}, 0.2F, 0x40cccccc}};
        CHECK_NEAR(middleRed(scene), 0.578125, 0.005);
        scene.eye = slab({0, 0, 1}, down).eye;
        CHECK_NEAR(middleRed(scene), 0.36, 0.005);
    }

    void particlesAndTheVolumeShadowEachOther() {
        // A white particle halfway down a black slab is dimmed on the light's way in, and again on its way
        // out.
        VolumeScene scene = slab(down, down);
        scene.transfer.assign(transferEntries, {0, 0, 0, 4});
        scene.dots = {{{0, 0, -0.15F}, 0.3F, 0xffffffff}};
        CHECK_NEAR(middleRed(scene), std::exp(-1.2), 0.02);

        // An opaque particle toward the light darkens the slab's lower half, which the eye sees past it.
        scene = slab(down, normalised({1, 0, -0.2F}));
        scene.transfer.assign(transferEntries, {1, 1, 1, 0.5F});
        const double lit = middleRed(scene);
        scene.dots = {{{-0.7F, 0, -0.01F}, 0.5F, 0xff000000}};
        QCOMPARE_LT(middleRed(scene), 0.3 * lit);
    }

    void opaqueSurfacesHideParticles() {
        VolumeScene scene = slab(down, down);
        scene.values.clear();
        scene.dots = {{{0, 0, -0.15F}, 0.2F, 0xffffffff}};
        scene.shadow = 0;
        scene.wallDepth = 5.01F;
        QCOMPARE(middleRed(scene), 1.0);
        scene.wallDepth = 4.99F;
        QCOMPARE(middleRed(scene), 0.0);
    }

    void missingCellsAreHolesThatTintNothing() {
        // All values are at the top of the range, which is blue. Anything lower would be red.
        VolumeScene scene = slab(down, down);
        scene.shadow = 0;
        scene.transfer.assign(transferEntries, {1, 0, 0, 100});
        scene.transfer.back() = {0, 0, 1, 100};
        for (size_t n = 0; n < scene.values.size(); ++n) scene.values[n] = n % 8 == 4 ? NAN : 1;
        scene.eye.width = 400;
        const std::vector<uint32_t> picture = draw(currentBackend(), scene);
        for (int x = 0; x < 400; ++x) QCOMPARE(picture[x] | 1, x >= 200 && x < 250 ? 0xff000001 : 0xff0000ff);
    }

    void skippingEmptySpaceLosesNothing() {
        VolumeScene scene = cloudScene(false, false);
        scene.shape = {90, 80, 70};
        scene.values.assign(size_t{90} * 80 * 70, 0);
        for (size_t n = 0; n < scene.values.size(); n += 41'017) scene.values[n] = 1;
        scene.transfer = rampTransfer(0.05F, 900);
        scene.eye = lookingAt({1.1F, -2, 1.1F}, {0, 0, -0.2F}, 301, 203);
        scene.background = 0;
        const std::vector<uint32_t> skipped = draw(currentBackend(), scene);
        QCOMPARE_GT(std::ranges::count_if(skipped, [](uint32_t pixel) { return pixel != 0xff000000; }), 30);
        for (Quad& entry : scene.transfer) entry.w = std::max(entry.w, 1e-9F);  // now no brick is empty
        QVERIFY(skipped == draw(currentBackend(), scene));
    }

    void manyParticlesMatchTheHostLane() {
        VolumeScene scene = cloudScene(false, true);
        scene.dots = randomDots(scene.space, 3001, 0.02F, 5);
        QCOMPARE_GT(psnr(draw(currentBackend(), scene), draw(Backend::Host, scene)), 55);
    }
};

QTEST_GUILESS_MAIN(HalfAngleTest)
#include "half_angle_test.moc"
