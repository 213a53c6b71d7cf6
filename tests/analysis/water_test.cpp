// Inventories, transports and balances, on a plain grid and on a generated ROMS file.
#include <QTest>

#include "data/core/text.h"
#include "tests/analysis/made_fields.h"
#include "tests/support/property.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

constexpr double metresPerDegree = earthRadiusM * radiansPerDegree;
constexpr double tgPerYear = 0.3790383336;  // of 1 Sv at 1 mmol m⁻³

// Layers of 10, 30 and 60 m, with a shelf of 40 m east of 6°E. The current and the carbon rise and fall
// together.
const SourceSpec& shelf() {
    const auto wet = [](auto value) {
        return [=](At at) { return at["lon"] > 6 && at["depth"] > 40 ? NAN : value(at); };
    };
    const auto speed = [](const char* way) {
        return AttributeValues{{"units", "m/s"},
                               {"standard_name", std::string(way) + "ward_sea_water_velocity"}};
    };
    static const SourceSpec source = {
        {cellsOver({0, -5, 10, 5}, 0.5)
             .time({0.5, 1.5})
             .depth({5, 25, 70})
             .bounds("depth", {0, 10, 10, 40, 40, 100})
             .variable("u", volumeAxes, wet([](At at) { return at.index("time") == 0 ? 0.5 : -0.25; }),
                       speed("east"))
             .variable("v", volumeAxes, wet([](At) { return 0.0; }), speed("north"))
             .variable("doc", volumeAxes, wet([](At at) { return at.index("time") == 0 ? 80.0 : 40.0; }),
                       {{"units", "mmol m-3"}})
             .variable("sigma", volumeAxes, wet([](At at) { return 24.0 + at.index("depth"); }),
                       {{"units", "kg m-3"}})
             .write()}};
    return source;
}

// A grid turned by 30°, with an uneven floor, an island, a moving surface and stretched layers. In each layer
// the flow through a face is the difference of a stream function between its ends, so none diverges.
struct Roms {
    static constexpr int nx = 24, ny = 20, levels = 6;
    static constexpr double hc = 20;

    static bool isWet(double i, double j) { return std::abs(i - 12) > 1 || std::abs(j - 9) > 1; }
    static double floorM(double i, double j) { return 60 + 14 * i + 20 * std::sin(j / 3); }
    static double surfaceM(double i, double j, int step) { return 1.5 * std::sin(i / 4 + j / 5 + 2 * step); }
    static double perM(double i, double j) { return 1 / (9000 + 100 * i + 150 * j); }
    static double stretch(double s) { return -s * s; }
    static LonLat place(double i, double j) {
        return {120 + 0.1 * (0.866 * i - 0.5 * j), 0.1 * (0.5 * i + 0.866 * j)};
    }

    static double thicknessM(int i, int j, int level, int step) {
        const auto height = [&](double s) {
            return (surfaceM(i, j, step) + floorM(i, j)) * (hc * s + floorM(i, j) * stretch(s)) /
                   (hc + floorM(i, j));
        };
        return height((level + 1.0) / levels - 1) - height(1.0 * level / levels - 1);
    }

    // In m³/s, at the corner (i + 0.5, j + 0.5). It is level around the island.
    static double stream(int i, int j, int level, int step) {
        if (i >= 10 && i <= 13 && j >= 7 && j <= 10) return 0;
        return 4e4 * (1 + level + step) * std::sin(i / 3.0 + 0.3 * level) * std::cos(j / 4.0);
    }

    static double velocity(int i, int j, int axis, int level, int step) {
        const int i2 = i + 1 - axis, j2 = j + axis;
        const double flow = axis == 0 ? stream(i, j - 1, level, step) - stream(i, j, level, step)
                                      : stream(i, j, level, step) - stream(i - 1, j, level, step);
        return flow * (perM(i, j) + perM(i2, j2)) /
               (thicknessM(i, j, level, step) + thicknessM(i2, j2, level, step));
    }

    static std::string corner(int i, int j) {
        return numberText(place(i + 0.5, j + 0.5).lon) + "," + numberText(place(i + 0.5, j + 0.5).lat);
    }

    static SourceSpec write() {
        NetcdfBuilder file(scratchPath("roms.nc"));
        const Storage wide = {SampleType::Float64};
        file.time({0, 1})
            .axis("s_rho", evenly(0.5 / levels - 1, 1.0 / levels, levels),
                  {{"standard_name", "ocean_s_coordinate_g2"}, {"positive", "up"}})
            .axis("s_w", evenly(-1, 1.0 / levels, levels + 1),
                  {{"standard_name", "ocean_s_coordinate_g2"}, {"positive", "up"}})
            .variable(
                "Cs_r", {"s_rho"}, [](At at) { return stretch(at["s_rho"]); }, {}, wide)
            .variable(
                "Cs_w", {"s_w"}, [](At at) { return stretch(at["s_w"]); }, {}, wide)
            .variable("hc", {}, all(hc));
        for (const std::string points : {"rho", "u", "v"}) {
            const std::string x = "xi_" + points, y = "eta_" + points;
            const int di = points == "u" ? 1 : 0, dj = points == "v" ? 1 : 0;
            const AttributeValues placed = {
                {"coordinates", join(std::array{"lon_" + points, "lat_" + points}, " ")}};
            const auto in = [&](const char* units) {
                AttributeValues attributes = placed;
                attributes["units"] = units;
                return attributes;
            };
            file.dimension(y, ny - dj)
                .dimension(x, nx - di)
                .variable(
                    "lon_" + points, {y, x},
                    [=](At at) { return place(at[x] + di / 2.0, at[y] + dj / 2.0).lon; },
                    {{"units", "degree_east"}}, wide)
                .variable(
                    "lat_" + points, {y, x},
                    [=](At at) { return place(at[x] + di / 2.0, at[y] + dj / 2.0).lat; },
                    {{"units", "degree_north"}}, wide)
                .variable(
                    "mask_" + points, {y, x},
                    [=](At at) { return isWet(at[x], at[y]) && isWet(at[x] + di, at[y] + dj) ? 1 : 0; },
                    placed);
            if (points != "rho") {
                file.variable(
                    points, {"time", "s_rho", y, x},
                    [=](At at) {
                        return velocity(at.index(x), at.index(y), dj, at.index("s_rho"), at.index("time"));
                    },
                    in("meter second-1"));
                continue;
            }
            for (const char* name : {"pm", "pn"})
                file.variable(name, {y, x}, [=](At at) { return perM(at[x], at[y]); }, in("meter-1"));
            file.variable(
                    "h", {y, x}, [=](At at) { return floorM(at[x], at[y]); }, in("meter"))
                .variable(
                    "zeta", {"time", y, x}, [=](At at) { return surfaceM(at[x], at[y], at.index("time")); },
                    in("meter"))
                .variable("doc", {"time", "s_rho", y, x}, all(70), in("mmol m-3"));
        }
        return {{file.write()}};
    }

    static const SourceSpec& source() {
        static const SourceSpec made = write();
        return made;
    }
};

}  // namespace

class WaterTest : public QObject {
    Q_OBJECT

private slots:
    void anInventoryIsConcentrationTimesVolume() {
        const double volumeM3 = 100 * areaM2({0, -5, 6, 5}) + 40 * areaM2({6, -5, 10, 5});
        const Result whole = run("inventory", shelf());
        CHECK_NEAR(cell(whole, "carbon_TgC", 1) / (40 * volumeM3 * 12.011e-15), 1, 1e-6);
        CHECK_NEAR(cell(whole, "volume_km3") / volumeM3, 1e-9, 1e-15);
        CHECK_NEAR(cell(run("inventory", shelf(), {{"region", "1,0,2,1"}, {"top", "7"}, {"bottom", "50"}}),
                        "carbon_TgC") /
                       (80 * 43 * areaM2({1, 0, 2, 1}) * 12.011e-15),
                   1, 1e-6);
        CHECK_NEAR(valueOf(writtenBy("inventory", shelf(), {}), "inventory", {8, 0}), 80 * 40 * 0.012011,
                   1e-4);
        SourceSpec other = shelf();
        other.overrides["doc.units"] = "umol/kg";
        CHECK_NEAR(cell(run("inventory", other), "mean_mmol_per_m3"), 82, 1e-4);
        other.overrides["doc.units"] = "degC";
        CHECK_CONTAINS(faultOf("inventory", other, {{"var", "doc"}}), "not a concentration of carbon");
    }

    void aLineHasTheEddiesInItsMean() {
        const double perSpeed = 100 * 4 * metresPerDegree / 1e6;
        const Options line = {{"line", "1.1,-2,3.3,0.5,2.2,2"}};
        CHECK_NEAR(cell(run("transport", shelf(), line), "volume_Sv"), 0.5 * perSpeed, 1e-5);
        CHECK_NEAR(cell(run("transport", shelf(), {{"line", "2,2,2,-2"}}), "volume_Sv"), -0.5 * perSpeed,
                   1e-5);
        CHECK_NEAR(cell(run("transport", shelf(), plus(line, {{"by", "all"}})), "carbon_TgC_per_yr"),
                   (0.5 * 80 - 0.25 * 40) / 2 * perSpeed * tgPerYear, 1e-3);
        CHECK_NEAR(cell(run("transport", shelf(), plus(line, {{"by", "depth"}})), "volume_Sv", 1),
                   0.125 * 0.3 * perSpeed, 1e-5);
        const Result along = run("transport", shelf(), plus(line, {{"by", "distance"}}));
        CHECK_NEAR(cell(along, "cumulative_Sv", along.table.rows.size() - 1), 0.125 * perSpeed, 1e-5);
        QCOMPARE(cell<std::string>(run("transport", shelf(), plus(line, {{"by", "mean-season"}})), "time"),
                 "DJF");
        CHECK_CONTAINS(faultOf("transport", shelf(), {{"line", "50,0,51,0"}}), "no water");
    }

    void anIsobathIsPositiveTowardTheShelf() {
        CHECK_NEAR(cell(run("transport", shelf(), {{"isobath", "60"}, {"region", "0,-1,10,2"}}), "volume_Sv"),
                   0.5 * 40 * 3 * metresPerDegree / 1e6, 1e-5);
        CHECK_CONTAINS(faultOf("transport", shelf(), {{"isobath", "500"}}), "does not cross");
    }

    void aMapOfTransport() {
        const SourceSpec maps = writtenBy("transport-map", shelf(), {});
        CHECK_NEAR(valueOf(maps, "transport_east", {2, 0}), 15 * 100 * 0.012011, 1e-4);
        CHECK_NEAR(valueOf(writtenBy("transport-map", shelf(), {{"by", "step"}}), "transport", {8, 0}, 1),
                   10 * 40 * 0.012011, 1e-4);
    }

    void aProfileFollowsTheDensity() {
        const Options profile = {{"surface", "80"},
                                 {"profile", "stratified"},
                                 {"density", "sigma"},
                                 {"deep", "50"},
                                 {"deep-density", "1025.5"}};
        const SourceSpec doc = writtenBy("doc", shelf(), profile);
        for (int level = 0; const double expected : {80, 60, 50})
            CHECK_NEAR(valueOf(doc, "doc", {2, 0}, 1, level++), expected, 1e-4);
        QVERIFY(std::isnan(valueOf(doc, "doc", {8, 0}, 0, 2)));
        CHECK_NEAR(cell(run("transport", shelf(), {{"line", "2,0,2,1"}, {"var", doc.paths[0]}}),
                        "carbon_TgC_per_yr"),
                   0.5 * (800 + 1800 + 3000) * metresPerDegree / 1e6 * tgPerYear, 1e-3);
        CHECK_CONTAINS(faultOf("doc", shelf(), plus(profile, {{"deep", ""}})), "no numbers of its own");
    }

    void riversJoinTheBalance() {
        const std::string rivers = textFile(
            "river,lon,lat,date,discharge,concentration (mg "
            "C/L)\nA,2,0,2000-01-01,30000,2\nA,2,0,2000-01-02,10000,4\nB,9,4,2000-01-01,5,5\n");
        const Result result =
            run("balance", shelf(), {{"region", "1,-1,3,1"}, {"rivers", rivers}, {"by", "all"}});
        CHECK_NEAR(cell(result, "in_Sv"), 0.375 * 100 * 2 * metresPerDegree / 1e6, 1e-5);
        CHECK_NEAR(cell(result, "net_Sv"), 0.02, 1e-8);
        CHECK_NEAR(cell(result, "net_TgC_per_yr"), 5e4 * 31'557'600 / 1e12, 1e-6);
        CHECK_CONTAINS(notesOf(result), "not B");
        CHECK_CONTAINS(
            faultOf("balance", shelf(),
                    {{"region", "1,-1,3,1"}, {"rivers", textFile("discharge,concentration\n5,5\n")}}),
            "no units");
    }

    // As in NEMO: the lower of two layers is 50 m thick in the west, and 20 m in the east.
    void aPartialStepIsAsDeepAsItsShallowerCell() {
        const auto along = [](const char* axis) {
            return AttributeValues{{"units", "m/s"},
                                   {"standard_name", std::string("sea_water_") + axis + "_velocity"}};
        };
        const SourceSpec source = {
            {cellsOver({0, 0, 6, 6}, 1)
                 .depth({25, 75})
                 .axis("lon_u", evenly(1, 1, 6), {{"units", "degrees_east"}})
                 .axis("lat_v", evenly(1, 1, 6), {{"units", "degrees_north"}})
                 .variable("e3t", {"depth", "lat", "lon"},
                           [](At at) { return at["depth"] > 50 && at["lon"] > 3 ? 20 : 50; },
                           {{"units", "m"}})
                 .variable("uo", {"depth", "lat", "lon_u"}, all(1), along("x"))
                 .variable("vo", {"depth", "lat_v", "lon"}, all(0), along("y"))
                 .write()}};
        CHECK_NEAR(cell(run("transport", source, {{"line", "3,1,3,4"}}), "volume_Sv"),
                   70 * 3 * metresPerDegree / 1e6, 1e-3);
    }

    void onRomsAnyLineCarriesTheStreamFunction() {
        QVERIFY(holds([] {
            const std::array<int, 4> ends = {any(0, 22), any(0, 18), any(0, 22), any(0, 18)};
            RC_PRE(ends[0] != ends[2] || ends[1] != ends[3]);
            double expected = 0;
            for (int level = 0; level < Roms::levels; ++level)
                expected +=
                    (Roms::stream(ends[0], ends[1], level, 1) - Roms::stream(ends[2], ends[3], level, 1)) /
                    1e6;
            const std::string line = Roms::corner(ends[0], ends[1]) + "," + Roms::corner(3, 15) + "," +
                                     Roms::corner(ends[2], ends[3]);
            const Result result = run("transport", Roms::source(), {{"line", line}, {"time", "1"}});
            RC_ASSERT(std::abs(cell(result, "volume_Sv") - expected) < 1e-5);
            RC_ASSERT(std::abs(cell(result, "carbon_TgC_per_yr") - 70 * expected * tgPerYear) < 1e-3);
        }));
    }

    void onRomsAClosedRegionBalancesToRounding() {
        for (const char* region : {"120.2,0.8,121,1.7", "119.9,0.9,121.3,1.2,120.5,2.2", "110,-10,130,10"}) {
            const Result result = run("balance", Roms::source(), {{"region", region}});
            for (const size_t step : {0, 1}) {
                QCOMPARE_GT(cell(result, "in_Sv", step), 0.5);
                CHECK_NEAR(cell(result, "net_Sv", step) / cell(result, "in_Sv", step), 0, 1e-6);
                CHECK_NEAR(cell(result, "net_TgC_per_yr", step) / cell(result, "in_TgC_per_yr", step), 0,
                           1e-6);
            }
        }
    }

    void onRomsTheLayersFillTheWaterColumn() {
        const double column = Roms::floorM(5, 4) + Roms::surfaceM(5, 4, 1);
        CHECK_NEAR(valueOf(*run("inventory", Roms::source()).maps[0], Roms::place(5, 4), 1),
                   70 * 0.012011 * column, 1e-3);
        const Options line = {{"line", Roms::corner(2, 2) + "," + Roms::corner(20, 15)}, {"time", "0"}};
        const Result layers = run("transport", Roms::source(), plus(line, {{"by", "depth"}}));
        double sum = 0;
        for (size_t row = 0; row < layers.table.rows.size(); ++row) sum += cell(layers, "volume_Sv", row);
        CHECK_NEAR(sum, cell(run("transport", Roms::source(), line), "volume_Sv"), 1e-9);
        // A field that is made on its levels is carried as the model's own is.
        const SourceSpec doc = writtenBy("doc", Roms::source(), {{"surface", "70"}, {"profile", "uniform"}});
        CHECK_NEAR(cell(run("transport", Roms::source(), plus(line, {{"var", doc.paths[0] + ":doc"}})),
                        "carbon_TgC_per_yr"),
                   70 * sum * tgPerYear, 1e-4);
        CHECK_NEAR(valueOf(*run("inventory", doc, {{"var", "doc"}}).maps[0], Roms::place(5, 4), 1) /
                       (70 * 0.012011 * column),
                   1, 1e-5);
    }
};

QTEST_GUILESS_MAIN(WaterTest)
#include "water_test.moc"
