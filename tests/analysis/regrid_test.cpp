// Regridding, against polynomials, areas and totals.
#include <QTest>
#include <numeric>

#include "data/align/regridded.h"
#include "data/grid/grid_description.h"
#include "data/grid/node_grid.h"
#include "tests/analysis/made_fields.h"
#include "tests/support/property.h"

using namespace fluxscope;
using namespace fluxscope::test;
using enum Resampling;

namespace {

using GridPtr = std::shared_ptr<const Grid>;
const std::vector<std::string> axes = {"lat", "lon"};

FieldPtr fieldOn(const GridPtr& grid, const std::function<double(LonLat)>& valueAt) {
    std::vector<float> values(grid->cellCount());
    for (size_t cell = 0; cell < values.size(); ++cell)
        values[cell] = static_cast<float>(valueAt(centreOf(*grid, cell)));
    return fieldInMemory({.name = "made", .grid = grid}, values);
}

double totalOf(const Field& field) {
    double total = 0;
    for (size_t cell = 0; const float value : readAll(field))
        total += (std::isnan(value) ? 0 : value) * field.info().grid->cellAreasM2()[cell++];
    return total;
}

// The largest distance of the cells that have a value from `expected`; NaN if none has.
double worstOf(const Field& field, const std::function<double(LonLat)>& expected) {
    double worst = NAN;
    for (size_t cell = 0; const float value : readAll(field))
        worst = std::fmax(worst, std::abs(value - expected(centreOf(*field.info().grid, cell++))));
    return worst;
}

double patchy(LonLat at) {
    return std::sin(at.lon * 9) * std::cos(at.lat * 7) > 0.6 ? NAN : 2 + std::sin(at.lon * 3 + at.lat);
}

// Each lies about 10 E, 60 N.
GridPtr gridOfKind(int kind, int side) {
    if (kind == 0) return nodesFrom({5, 57, 15, 63}, {10.0 / side, 6.0 / side}).grid();
    if (kind == 1)
        return makeProjectedGrid({evenly(3e5, 5e5 / side, side),
                                  evenly(6.9e6, -5e5 / side, side),
                                  "m",
                                  {{"crs_wkt", {"EPSG:32632"}}}})
            .grid;
    GridCoordinates cells = {side, side};
    MeshCoordinates mesh = {.onTriangles = kind == 4};
    for (int j = 0; j < side; ++j) {
        for (int i = 0; i < side; ++i) {
            cells.lon.push_back(6 + (7.0 * i + 2.0 * j) / side),
                cells.lat.push_back(58 + (4.0 * j - 1.0 * i * i / side) / side);
            const int n = j * side + i;
            if (i > 0 && j > 0)
                mesh.triangles.insert(mesh.triangles.end(),
                                      {{n, n - 1, n - side}, {n - 1, n - side - 1, n - side}});
        }
    }
    mesh.lon = cells.lon, mesh.lat = cells.lat;
    return (kind == 2 ? makeCurvilinearGrid(cells) : makeTriangularGrid(mesh)).grid;
}

}  // namespace

class RegridTest : public QObject {
    Q_OBJECT

private slots:
    void aPolynomialOfItsDegreeComesBackExactly() {
        QVERIFY(holds([] {
            const int order = any(1, 5), count = any(order + 1, 14);
            GridCoordinates cells = {count, count, {178}, {any(0, 1) == 0 ? 10.0 : 30.0}};
            for (int k = 1; k < count; ++k)
                cells.lon.push_back(cells.lon.back() + any(2, 6) / 8.0),
                    cells.lat.push_back(cells.lat.back() + (20 - cells.lat[0]) * any(2, 6) / 80);
            const auto [south, north] = std::ranges::minmax(cells.lat);
            const auto polynomial = [&](LonLat at) {
                return -100 +
                       9 * std::pow((wrapLongitude(at.lon, 0) - 178) / (cells.lon.back() - 178), order) *
                           (1 + std::pow((at.lat - south) / (north - south), order));
            };
            const GridPtr to =
                nodesFrom(boxFrom(178, cells.lon.back() - 178, south, north), {any(5, 90) / 100.0, 0.13})
                    .grid();
            RC_ASSERT(worstOf(*regridded(fieldOn(makeRectilinearGrid(cells).grid, polynomial), to,
                                         {Lagrange, order, false, true}),
                              polynomial) < 2e-4);
        }));
    }

    void seaNeverBecomesLand() {
        QVERIFY(holds([] {
            const GridPtr from = nodesFrom({0, 0, 7, 7}, {1, 1}).grid(),
                          to = nodesFrom({0, 0, 7, 7}, {0.25, 0.25}).grid();
            const FieldPtr relief = fieldOn(from, [](LonLat) {
                return std::array{-4000.F, -1.F, -2.F, -900.F, -0.5F, -30.F, 800.F, NAN}.at(
                    any(0, any(5, 7)));
            });
            const std::vector<float> made =
                                         readAll(*regridded(relief, to, {Lagrange, any(2, 5), false, true})),
                                     linear = readAll(*regridded(relief, to, {Bilinear}));
            for (size_t cell = 0; cell < made.size(); ++cell)
                RC_ASSERT(std::pair(made[cell] < 0, std::isnan(made[cell])) ==
                          std::pair(linear[cell] < 0, std::isnan(linear[cell])));
        }));
    }

    void theSeamAndThePolesAreAsAnywhere() {
        const auto smooth = [](LonLat at) {
            return 5 + std::cos(at.lat * radiansPerDegree) * std::sin(at.lon * radiansPerDegree + 1);
        };
        const FieldPtr world = fieldOn(nodesOver({}, {3, 3}, {21.5, 0}).grid(), smooth);
        const GridPtr to = nodesOver({}, {0.7, 0.9}, {}).grid();
        QVERIFY(to->wraps() && std::ranges::none_of(readAll(*regridded(world, to, {Lagrange})),
                                                    [](float value) { return std::isnan(value); }));
        CHECK_NEAR(worstOf(*regridded(world, to, {Lagrange}), smooth), 0, 2e-6);
        // Linear interpolation is off by an eighth of the step squared, on each axis.
        CHECK_NEAR(worstOf(*regridded(world, to, {Bilinear}), smooth),
                   2 * std::pow(3 * radiansPerDegree, 2) / 8, 4e-5);
    }

    void anyStepKeepsTheTotalOfTheWorld() {
        QVERIFY(holds([] {
            GridCoordinates cells =
                nodesOver({}, {360.0 / any(7, 90), 180.0 / any(5, 60)}, {any(0, 99) / 10.0, 0})
                    .grid()
                    ->description()
                    .cells;
            for (double& bound : cells.lonBounds) bound = static_cast<float>(bound);
            const FieldPtr flux = fieldOn(makeRectilinearGrid(cells).grid, patchy);
            const FieldPtr made =
                regridded(flux, nodesOver({}, {any(15, 400) / 10.0, any(15, 400) / 10.0}, {}).grid(),
                          {Conservative, 0, true});
            RC_ASSERT(std::abs(totalOf(*made) / totalOf(*flux) - 1) < 1e-6);
        }));
    }

    void gridsOfEveryKindKeepTotalsAndFollowAPlane() {
        const auto plane = [](LonLat at) { return at.lon + 2 * at.lat; };
        const GridPtr around = nodesFrom({0, 54, 20, 66}, {0.5, 0.3}).grid(),
                      within = nodesFrom({9, 59, 11, 60.5}, {0.17, 0.11}).grid();
        for (int kind = 0; kind < 5; ++kind) {
            const GridPtr grid = gridOfKind(kind, 40);
            const FieldPtr flux = fieldOn(grid, patchy), small = fieldOn(within, patchy);
            CHECK_NEAR(totalOf(*regridded(flux, around, {Conservative, 0, true})) / totalOf(*flux), 1, 1e-6);
            CHECK_NEAR(totalOf(*regridded(small, grid, {Conservative, 0, true})) / totalOf(*small), 1, 1e-6);
            // A constant stays one where cells are whole, but for the flattening of the Earth under a
            // projection.
            CHECK_NEAR(
                worstOf(*regridded(fieldOn(grid, [](LonLat) { return 1; }), within, {Conservative, 0, true}),
                        [](LonLat) { return 1; }),
                0, kind == 1 ? 7e-3 : 1e-4);
            for (const Resampling method : {Nearest, Bilinear, Conservative, Lagrange}) {
                const bool isSmooth = (method == Bilinear || method == Lagrange) && kind != 4;
                CHECK_NEAR(worstOf(*regridded(fieldOn(grid, plane), within, {method}), plane), 0,
                           isSmooth ? 2e-3 : 0.3);
            }
            CHECK_NEAR(worstOf(*regridded(fieldOn(around, plane), grid, {Lagrange}), plane), 0, 2e-3);
        }
    }

    void statedAreasCountInATotal() {
        GridCoordinates cells = gridOfKind(0, 20)->description().cells;
        for (int cell = 0; cell < cells.nx * cells.ny; ++cell) cells.areasM2.push_back(1e8 * (1 + cell % 7));
        const FieldPtr flux = fieldOn(makeRectilinearGrid(cells).grid, patchy),
                       small = fieldOn(nodesFrom({9, 59, 11, 60}, {0.2, 0.2}).grid(), patchy);
        CHECK_NEAR(totalOf(*regridded(flux, nodesOver({}, {2, 2}, {}).grid(), {Conservative, 0, true})) /
                       totalOf(*flux),
                   1, 1e-6);
        CHECK_NEAR(totalOf(*regridded(small, flux->info().grid, {Conservative, 0, true})) / totalOf(*small),
                   1, 1e-6);
    }

    void nearestKeepsEveryCornerOfAProjectedScene() {
        const GridPtr scene = gridOfKind(1, 300), to = nodesOver(scene->extent(), {0.02, 0.01}, {}).grid();
        std::vector<float> numbers(scene->cellCount());
        std::iota(numbers.begin(), numbers.end(), 0);
        const std::vector<float> made =
            readAll(*regridded(fieldInMemory({.grid = scene}, numbers), to, {Nearest}));
        size_t others = 0;
        for (size_t cell = 0; cell < made.size(); ++cell) {
            const std::optional<size_t> exact = scene->cellAt(centreOf(*to, cell));
            QCOMPARE(std::isnan(made[cell]), !exact);
            others += exact && made[cell] != *exact ? 1 : 0;
        }
        QCOMPARE_LT(others, made.size() / 500);
    }

    void tilesJoinWithoutSeams() {
        QVERIFY(holds([] {
            const FieldPtr field = fieldOn(gridOfKind(any(0, 3), 14), patchy);
            const FieldPtr made = regridded(field, gridOfKind(any(0, 2), 37), {Resampling(any(0, 3))});
            const std::vector<float> whole = readAll(*made);
            const IndexRange j = {any(0, 20), any(1, 16)}, i = {any(0, 20), any(1, 16)};
            for (int n = 0; const float value : valuesIn(*made, {{}, {}, j, i})) {
                const float same =
                    whole[(j.first + n / i.count) * made->info().grid->nx() + i.first + n % i.count];
                RC_ASSERT(value == same || (std::isnan(value) && std::isnan(same)));
                ++n;
            }
        }));
    }

    void aReliefOfBillionsIsReadOnlyWhereItIsNeeded() {
        std::atomic<size_t> read = 0, largest = 0;
        const FieldPtr relief = derivedField(
            {.name = "z", .grid = nodesOver({}, {1 / 240.0, 1 / 240.0}, {1 / 480.0, 1 / 480.0}).grid()},
            [&](const Box& box, std::span<float> values) {
                read += box.size(), largest = std::max<size_t>(largest, box.size());
                std::ranges::fill(values, -7.F);
            });
        QCOMPARE(relief->info().grid->cellCount(), size_t{86'400} * 43'200);
        const auto cellsRead = [&](const GridPtr& to, Resampling method) {
            read = 0;
            return worstOf(*regridded(relief, to, {method}), [](LonLat) { return -7; }) == 0 ? read.load()
                                                                                             : SIZE_MAX;
        };
        QCOMPARE(cellsRead(nodesFrom({179, 0, -179, 1}, {0.01, 0.01}).grid(), Lagrange), 484U * 244U);
        QCOMPARE_LE(cellsRead(nodesOver({}, {10, 10}, {}).grid(), Nearest), 36U * 19U);
        QCOMPARE(cellsRead(nodesFrom({0, 0, 30, 30}, {1, 1}).grid(), Conservative), 7440U * 7440U);
        QCOMPARE_LE(largest.load(), size_t{12} << 20);
    }

    void aFluxKeepsItsBudgetAndATemperatureItsMean() {
        const auto value = [](At at) { return patchy({at["lon"], at["lat"]}) + at["time"]; };
        const SourceSpec file = {
            {monthly(cellsOver({120, 20, 140, 36}, 0.25), 3)
                 .variable("flux", mapAxes, value, {{"units", "mol m-2 yr-1"}, {"positive", "down"}})
                 .variable("sst", mapAxes, [&](At at) { return 18 + 0 * value(at); }, {{"units", "degC"}})
                 .write()}};
        const SourceSpec made = writtenBy("regrid", file, {{"var", "flux,sst"}, {"step", "1.7"}});
        CHECK_NEAR(cell(run("budget", made), "net_TgC") / cell(run("budget", file), "net_TgC"), 1, 1e-6);
        CHECK_NEAR(worstOf(*openSource(writtenBy("regrid", made,
                                                 {{"var", "sst"}, {"time", "1"}, {"like", file.paths[0]}}))
                                ->field(""),
                           [](LonLat) { return 18; }),
                   0, 1e-5);
    }

    void nodesStartAtTheCornerInEveryFormat() {
        const SourceSpec file = {
            {cellsOver({170, 0, -170, 10}, 0.5)
                 .variable("z", axes, [](At at) { return at["lon"] - 100 * at["lat"]; }, {{"units", "m"}})
                 .write()}};
        const auto made = [&](const char* name, const Options& more) {
            const std::string path = scratchPath(name);
            run("regrid", file,
                plus({{"region", "179.5,2,-179.5,2.6"},
                      {"step", "30min"},
                      {"method", "bilinear"},
                      {"output", path}},
                     more));
            return path;
        };
        const std::string xyz = made("z.xyz", {});
        QCOMPARE(textIn(xyz).value(),
                 "179.5 2 -20.5\n180 2 -20\n180.5 2 -19.5\n179.5 2.5 -70.5\n180 2.5 -70\n180.5 2.5 -69.5\n");
        CHECK_CONTAINS(textIn(xyz + ".aux.xml").value(), "fluxscope regrid ");
        QCOMPARE(valueOf({{made("z.tif", {})}}, "z", {-179.5, 2.5}), -69.5);
        QVERIFY(openSource({{made("z.nc", {{"cells", "true"}})}})->field("")->info().grid->extent() ==
                (GeoBox{179.5, 2, -179.5, 3}));
    }

    void currentsAlongAModelsGridAreNotTakenForEastAndNorth() {
        const std::string model = realData("ocean4d/Nordic_subset.nc");
        if (model.empty()) QSKIP("the public files are not here");
        CHECK_CONTAINS(
            faultOf("regrid", {{model}}, {{"var", "u,v"}, {"step", "0.05"}, {"output", scratchPath()}}),
            "regrid current_east");
        NetcdfBuilder flow = cellsOver({5, 60, 25, 72}, 1);
        for (const std::string axis : {"x", "y"})
            flow.variable(axis + "flow", axes, all(axis == "x" ? 1 : 0),
                          {{"units", "m s-1"}, {"standard_name", "sea_water_" + axis + "_velocity"}});
        const SourceSpec made =
            writtenBy("regrid", {{flow.write()}}, {{"var", "xflow,yflow"}, {"like", model + ":h"}});
        CHECK_NEAR(worstOf(*openSource(made)->field("current_east"), [](LonLat) { return 1; }), 0, 1e-6);
    }

    void badInputIsRefusedWithItsCause() {
        const SourceSpec file = {
            {monthly(cellsOver({0, 0, 10, 10}, 1), 2)
                 .variable("kind", mapAxes, all(1), {{"flag_values", 1.0}, {"flag_meanings", "sea"}})
                 .write()}};
        for (const auto& [options, cause] : std::vector<std::pair<Options, std::string>>{
                 {{}, "either --step or --like"},
                 {{{"step", "0"}}, "--step cannot be '0'"},
                 {{{"step", "2km"}}, "minutes or seconds of arc"},
                 {{{"step", "1e-7"}}, "the limit is 4 million"},
                 {{{"step", "1e-4"}}, "the limit is 4.29 billion"},
                 {{{"step", "1"}, {"region", "50,50,60,60"}}, "lies outside"},
                 {{{"step", "1"}, {"method", "bilinear"}}, "holds classes"},
                 {{{"step", "1"}, {"output", scratchPath("a.xyz")}}, "holds one map"},
                 {{{"step", "1"}, {"output", file.paths[0]}}, "the source itself"}})
            CHECK_CONTAINS(faultOf("regrid", file, plus({{"output", scratchPath()}}, options)), cause);
    }
};

QTEST_GUILESS_MAIN(RegridTest)
#include "regrid_test.moc"
