// Levels that are not plain depths. The expected depths are the formulas of CF's appendix D, of ROMS and of
// UNESCO's paper 44, worked out apart from this code.
#include <QTest>

#include "data/core/text.h"
#include "data/source/source.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

NetcdfBuilder::Values constant(double value) {
    return [value](At) { return value; };
}

NetcdfBuilder square() {
    NetcdfBuilder builder(scratchPath());
    builder.lat({0, 1}).lon({0, 1});
    return builder;
}

// A tracer that equals s, under a surface that is half a metre high.
NetcdfBuilder column(const std::vector<double>& s, const AttributeValues& attributes) {
    NetcdfBuilder builder = square();
    builder.time({0})
        .axis("s_rho", s, attributes)
        .variable("zeta", {"time", "lat", "lon"}, constant(0.5))
        .variable("v", {"time", "s_rho", "lat", "lon"}, [](At at) { return at["s_rho"]; });
    return builder;
}

NetcdfBuilder& addFloor(NetcdfBuilder& builder, double depthM) {
    return builder.variable("h", {"lat", "lon"}, constant(depthM), {{"units", "m"}})
        .variable("hc", {}, constant(20));
}

double storedDepth(const SourceSpec& spec, int level) {
    const FieldPtr field = openSource(spec)->field("v");
    return readAll(*field->nativeLevels()->depthsM).at(static_cast<size_t>(level) * 4);
}

DepthAxis levelsIn(const std::vector<double>& values, const std::string& units) {
    const std::string path = square()
                                 .axis("p", values, {{"units", units}, {"axis", "Z"}})
                                 .variable("v", {"p", "lat", "lon"}, constant(1))
                                 .write();
    return openSource({{path}})->field("v")->info().depth.value();
}

}  // namespace

class ModelLevelsTest : public QObject {
    Q_OBJECT

private slots:
    void theFormulasOfCf() {
        for (const auto& [name, depthM] : {std::pair("ocean_sigma_coordinate", 79.7),
                                           {"ocean_s_coordinate_g1", 34.5875},
                                           {"ocean_s_coordinate_g2", 34.1318181818}}) {
            NetcdfBuilder builder =
                column({-0.9, -0.4}, {{"standard_name", name},
                                      {"positive", "up"},
                                      {"formula_terms", "s: s_rho C: c eta: zeta depth: h depth_c: hc"}});
            addFloor(builder, 200).variable("c", {"s_rho"}, [](At at) {
                return at["s_rho"] < -0.5 ? -0.8 : -0.15;
            });
            CHECK_NEAR(storedDepth({{builder.write()}}, 0), depthM, 1e-4);
        }
    }

    void romsStretchingsWithASeparateGridFile() {
        struct Case {
            double transform, stretching, thetaS, thetaB, depthM;
        };
        const std::string history = column(evenly(-29.5 / 30, 1.0 / 30, 30), {{"positive", "up"}}).write();
        for (const Case& each :
             {Case{1, 1, 5, 0.4, 238.946081618}, {2, 2, 7, 2, 222.993131441}, {2, 4, 7, 2, 120.1946745}}) {
            NetcdfBuilder grid = square();
            addFloor(grid, 500)
                .variable("Vtransform", {}, constant(each.transform))
                .variable("Vstretching", {}, constant(each.stretching))
                .variable("theta_s", {}, constant(each.thetaS))
                .variable("theta_b", {}, constant(each.thetaB));
            CHECK_NEAR(storedDepth({{history, grid.write()}}, 20), each.depthM,
                       1e-3);  // the tenth from the floor
        }
        CHECK_CONTAINS(errorOf([&] { openSource({{history}})->field("v"); }).what(), "grid file");
    }

    void fixedDepthsAreInterpolatedAndEndAtTheFloor() {
        NetcdfBuilder builder = column(evenly(-0.05, -0.1, 10),
                                       {{"standard_name", "ocean_sigma_coordinate"}, {"positive", "up"}});
        builder.variable("h", {"lat", "lon"}, [](At at) { return at["lon"] == 0 ? 100 : 1000; });
        const FieldPtr field = openSource({{builder.write()}})->field("v");
        const std::vector<float> values = readAll(*field);
        int checked = 0;
        for (size_t level = 0; level < field->info().depth->depthsM.size(); ++level) {
            const double depthM = field->info().depth->depthsM[level];
            if (depthM > 101) QVERIFY(std::isnan(values[4 * level]));
            if (depthM < 50 || depthM > 940) continue;
            CHECK_NEAR(values[4 * level + 1], -(depthM + 0.5) / 1000.5, 1e-5);
            ++checked;
        }
        QCOMPARE_GT(checked, 5);
    }

    void pressureBecomesDepthOrHeight() {
        CHECK_NEAR(levelsIn({0, 10000}, "dbar").depthsM[1], 9712.653, 1e-3);
        CHECK_NEAR(levelsIn({1000, 500, 200}, "hPa").depthsM[1], -5574.4, 0.1);  // the standard atmosphere
        CHECK_NEAR(levelsIn({100000, 20000}, "Pa").depthsM[0], -11784, 1);
    }
};

QTEST_APPLESS_MAIN(ModelLevelsTest)
#include "model_levels_test.moc"
