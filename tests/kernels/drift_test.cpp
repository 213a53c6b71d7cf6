// Advection against flows whose paths are known in closed form.
#include "analysis/advection/drift.h"

#include <QTest>

#include "data/grid/make_grid.h"
#include "tests/kernels/every_backend.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

constexpr double metresPerDegree = earthRadiusM * radiansPerDegree;
constexpr double day = secondsPerDay;

double cosine(double degrees) { return std::cos(degrees * radiansPerDegree); }
double sine(double degrees) { return std::sin(degrees * radiansPerDegree); }

using Formula = std::function<double(LonLat place, double depthM, double seconds)>;

class FormulaField : public Field {
public:
    FormulaField(FieldInfo info, Formula formula) : Field(std::move(info)), formula_(std::move(formula)) {}

    void read(const Box& box, std::span<float> values) const override {
        for (int j = 0, n = 0; j < box.j.count; ++j) {
            for (int i = 0; i < box.i.count; ++i) {
                values[n++] = formula_(info().grid->position({1.0 * box.i.first + i, 1.0 * box.j.first + j}),
                                       info().depth->depthsM[box.level.first],
                                       info().time->steps[box.step.first].instant);
            }
        }
    }

private:
    Formula formula_;
};

// On stretched levels, with steps at 0, 5 and 10 days.
Currents currentsOn(const PlacedGrid& placed, const Formula& east, const Formula& north,
                    const Formula& up = {}) {
    const FieldInfo info = {.grid = placed.grid,
                            .depth = DepthAxis{{0, 10, 50, 200, 600}, {0, 5, 30, 125, 400, 800}},
                            .time = TimeAxis{.steps = {{0}, {5 * day}, {10 * day}}}};
    const auto field = [&](const Formula& formula) {
        return formula ? std::make_shared<FormulaField>(info, formula) : nullptr;
    };
    return {field(east), field(north), field(up)};
}

PlacedGrid lonLatGrid(const std::vector<double>& lon, const std::vector<double>& lat) {
    return makeRectilinearGrid({static_cast<int>(lon.size()), static_cast<int>(lat.size()), lon, lat});
}

PlacedGrid globalGrid() { return lonLatGrid(evenly(0.5, 1, 360), evenly(89.5, -1, 180)); }

// A square of cells around the north pole, in polar stereographic projection.
PlacedGrid polarGrid() {
    GridCoordinates grid = {80, 80};
    for (int j = 0; j < 80; ++j) {
        for (int i = 0; i < 80; ++i) {
            grid.lon.push_back(std::atan2(j - 39.5, i - 39.5) / radiansPerDegree);
            grid.lat.push_back(90 - 2 * std::atan(std::hypot(j - 39.5, i - 39.5) * 0.004) / radiansPerDegree);
        }
    }
    return makeCurvilinearGrid(grid);
}

double still(LonLat /*place*/, double /*depthM*/, double /*seconds*/) { return 0; }

struct End {
    LonLat at;
    double depthM;
    bool adrift;
};

// Seventeen copies, so that packets are both full and partly filled; all must agree.
End drifted(const Currents& currents, LonLat from, double depthM, double days, double stepSeconds = 3600,
            double startDays = 0) {
    const Grid& grid = *currents.east->info().grid;
    Drift drift(currents, std::vector(17, Drift::Position{grid.locate(from).value(), depthM}),
                {currentBackend(), startDays * day, stepSeconds});
    drift.advanceTo((startDays + days) * day);
    const std::vector<Drift::Position> ends = drift.positions();
    if (ends.front().at.i != ends.back().at.i) return {{NAN, NAN}, NAN, false};
    return {grid.position(ends.back().at), ends.back().depthM, ends.back().adrift};
}

// Turns about the axis through 0°E on the equator, by `degreesPerDay`.
Currents tumbling(const PlacedGrid& grid, double degreesPerDay) {
    const double speed = degreesPerDay * metresPerDegree / day;
    return currentsOn(
        grid, [=](LonLat at, double, double) { return -speed * sine(at.lat) * cosine(at.lon); },
        [=](LonLat at, double, double) { return speed * sine(at.lon); });
}

LonLat tumbled(LonLat from, double degrees) {
    const double y = cosine(from.lat) * sine(from.lon);
    return {std::atan2(y * cosine(degrees) - sine(from.lat) * sine(degrees),
                       cosine(from.lat) * cosine(from.lon)) /
                radiansPerDegree,
            std::asin(y * sine(degrees) + sine(from.lat) * cosine(degrees)) / radiansPerDegree};
}

}  // namespace

class DriftTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }

    void anAcceleratingRotationCrossesTheSeamAndComesBack() {
        // 1 + t / (5 days) degrees a day makes 20 degrees in 10 days.
        const Currents currents = currentsOn(
            globalGrid(),
            [](LonLat at, double, double t) {
                return (1 + t / (5 * day)) * metresPerDegree / day * cosine(at.lat);
            },
            still);
        const End end = drifted(currents, {-8, 40.2}, 20, 10);
        CHECK_NEAR(end.at.lon, 12, 1e-4);
        CHECK_NEAR(end.at.lat, 40.2, 1e-5);
        QCOMPARE(end.depthM, 20.0);
        CHECK_NEAR(drifted(currents, {12, 40.2}, 20, -10, 3600, 10).at.lon, -8, 1e-4);
    }

    // It goes much further than the window that is first read.
    void aTiltedRotationFollowsItsCircleOnTheSphere() {
        const End end = drifted(tumbling(globalGrid(), 12), {50, -30}, 0, 10);
        CHECK_NEAR(end.at.lon, tumbled({50, -30}, 120).lon, 0.02);
        CHECK_NEAR(end.at.lat, tumbled({50, -30}, 120).lat, 0.02);
    }

    void aCurvilinearGridCarriesParticlesOverThePole() {
        const End end = drifted(tumbling(polarGrid(), 2), {88, 78}, 0, 10);
        CHECK_NEAR(end.at.lon, tumbled({88, 78}, 20).lon, 0.02);
        CHECK_NEAR(end.at.lat, tumbled({88, 78}, 20).lat, 0.005);
    }

    void unevenSpacingIsAllowedFor() {
        std::vector<double> lat = {-20};
        while (lat.back() < 20) lat.push_back(lat.back() + 0.2 + std::abs(lat.back()) / 25);
        const Currents currents =
            currentsOn(lonLatGrid(evenly(0, 1, 5), lat), still,
                       [](LonLat, double, double) { return 3 * metresPerDegree / day; });
        CHECK_NEAR(drifted(currents, {2, -15}, 0, 10).at.lat, 15, 0.02);
    }

    void verticalMotionAndShearWorkTogether() {
        // Depth grows as exp(t / 4 days), and the eastward speed is depth / 1000 s.
        const Currents currents = currentsOn(
            lonLatGrid(evenly(0, 0.5, 20), evenly(-1, 0.5, 5)),
            [](LonLat, double z, double) { return z / 1000; }, still,
            [](LonLat, double z, double) { return -z / (4 * day); });
        const End end = drifted(currents, {1, 0}, 8, 10);
        CHECK_NEAR(end.depthM, 8 * std::exp(2.5), 0.002);
        CHECK_NEAR(end.at.lon, 1 + 8 * 4 * day * (std::exp(2.5) - 1) / 1000 / metresPerDegree, 1e-5);
    }

    void theErrorIsOfFourthOrder() {
        const Currents currents = currentsOn(lonLatGrid(evenly(0, 1, 3), evenly(0, 1, 3)), still, still,
                                             [](LonLat, double z, double) { return -z / day; });
        const auto error = [&](double stepDays) {
            return std::abs(drifted(currents, {1, 1}, 2, 5, stepDays * day).depthM - 2 * std::exp(5.0));
        };
        CHECK_NEAR(std::log2(error(0.5) / error(0.25)), 4, 0.35);
    }

    void slowParticlesKeepTheirSmallStepsOnALargeGrid() {
        const Currents currents = currentsOn(
            lonLatGrid(evenly(0, 0.02, 18000), evenly(-0.02, 0.02, 3)),
            [](LonLat, double, double) { return 0.001; }, still);
        CHECK_NEAR(drifted(currents, {-10, 0}, 0, 10, 60).at.lon, -10 + 0.001 * 10 * day / metresPerDegree,
                   2e-5);
    }

    void particlesNeverEnterLandOrTheFloor() {
        const auto wet = [](double speed) {
            return [=](LonLat at, double z, double) { return at.lon > 5.5 || z > 100 ? NAN : speed; };
        };
        const Currents currents =
            currentsOn(lonLatGrid(evenly(0, 1, 10), evenly(0, 1, 3)), wet(3), wet(0), wet(-0.01));
        const End end = drifted(currents, {1, 1}, 0, 10);
        QVERIFY(end.adrift);
        CHECK_NEAR(end.at.lon, 5.45, 0.05);
        CHECK_NEAR(end.depthM, 112, 13);
    }

    // The variance is 2 K t along each axis. With 4,001 particles, its standard error is 2.2%.
    void aRandomWalkSpreadsAsDiffusionDoes() {
        const Currents currents =
            currentsOn(lonLatGrid(evenly(0, 0.1, 60), evenly(58, 0.1, 40)), still, still);
        const Grid& grid = *currents.east->info().grid;
        Drift drift(
            currents, std::vector(4001, Drift::Position{grid.locate({3, 60}).value(), 300}),
            {.backend = currentBackend(), .diffusivity = 200, .verticalDiffusivity = 1e-3, .seed = 7});
        drift.advanceTo(5 * day);
        std::array<double, 3> variances{};
        for (const Drift::Position& end : drift.positions()) {
            const LonLat at = grid.position(end.at);
            variances[0] += std::pow((at.lon - 3) * metresPerDegree * cosine(60), 2) / 4001;
            variances[1] += std::pow((at.lat - 60) * metresPerDegree, 2) / 4001;
            variances[2] += std::pow(end.depthM - 300, 2) / 4001;
        }
        CHECK_NEAR(variances[0] / (2 * 200 * 5 * day), 1, 0.08);
        CHECK_NEAR(variances[1] / (2 * 200 * 5 * day), 1, 0.08);
        CHECK_NEAR(variances[2] / (2 * 1e-3 * 5 * day), 1, 0.08);
    }

    void aParticleStopsAtTheEdgeOfTheGrid() {
        const End end = drifted(currentsOn(
                                    lonLatGrid(evenly(0, 1, 4), evenly(0, 1, 3)),
                                    [](LonLat, double, double) { return 2; }, still),
                                {1, 1}, 0, 10);
        QVERIFY(!end.adrift);
        CHECK_NEAR(end.at.lon, 3.46, 0.04);
    }
};

QTEST_GUILESS_MAIN(DriftTest)
#include "drift_test.moc"
