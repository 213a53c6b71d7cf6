// Areas, positions and covered fractions of rectilinear and curvilinear grids.
#include <QTest>
#include <numeric>

#include "data/grid/make_grid.h"
#include "data/grid/shape.h"
#include "data/grid/sphere.h"
#include "tests/support/netcdf_builder.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

using GridPtr = std::shared_ptr<const Grid>;

GridPtr rectilinear(const std::vector<double>& lon, const std::vector<double>& lat,
                    const std::vector<double>& lonBounds = {}, const std::vector<double>& latBounds = {}) {
    return makeRectilinearGrid(
               {static_cast<int>(lon.size()), static_cast<int>(lat.size()), lon, lat, lonBounds, latBounds})
        .grid;
}

PlacedGrid curvilinear(int nx, int ny, const std::function<LonLat(int i, int j)>& place) {
    GridCoordinates coordinates{nx, ny};
    for (int cell = 0; cell < nx * ny; ++cell) {
        coordinates.lon.push_back(place(cell % nx, cell / nx).lon);
        coordinates.lat.push_back(place(cell % nx, cell / nx).lat);
    }
    return makeCurvilinearGrid(coordinates);
}

// A place on a sphere whose pole has been tipped by 40 degrees.
LonLat tipped(LonLat place) {
    const sphere::Vector v = sphere::toVector(place);
    const double c = std::cos(40 * radiansPerDegree);
    const double s = std::sin(40 * radiansPerDegree);
    return sphere::toLonLat({c * v.x + s * v.z, v.y, c * v.z - s * v.x});
}

// Covers the whole sphere; `halo` columns repeat at each end.
PlacedGrid tippedGlobe(int halo) {
    return curvilinear(90 + 2 * halo, 45,
                       [=](int i, int j) { return tipped({4.0 * (i - halo), 4.0 * j - 88}); });
}

// A square with the North Pole inside.
GridPtr polarCap() {
    return curvilinear(30, 30,
                       [](int i, int j) { return sphere::toLonLat({(i - 12.3) / 40, (j - 16.1) / 40, 1}); })
        .grid;
}

double areaOf(const GeoBox& box) {
    return earthRadiusM * earthRadiusM * box.widthDegrees() * radiansPerDegree *
           (std::sin(box.north * radiansPerDegree) - std::sin(box.south * radiansPerDegree));
}

double areaWithin(const Grid& grid, const GeoBox& box = {}) {
    const std::vector<double> fractions = grid.coveredFractions(box);
    return std::inner_product(fractions.begin(), fractions.end(), grid.cellAreasM2().begin(), 0.0);
}

GeoBox anyBox() {
    const int south = any(-900, 800);
    return boxFrom(any(-1800, 1800) / 10.0, any(50, 3600) / 10.0, south / 10.0, any(south + 100, 900) / 10.0);
}

bool locatesItsOwnPoints(const Grid& grid) {
    const GridPoint point{any(-49, 100 * grid.nx() - 51) / 100.0, any(0, 100 * grid.ny() - 100) / 100.0};
    LonLat place = grid.position(point);
    place.lon += 360 * any(-1, 1);
    const auto found = grid.locate(place);
    return found && std::abs(found->i - point.i) < 1e-6 && std::abs(found->j - point.j) < 1e-6;
}

}  // namespace

class GridTest : public QObject {
    Q_OBJECT
private slots:
    void areasMatchGeographicLib() {
        // GeographicLib 2.1, on the sphere of radius 6371007.181 m.
        CHECK_NEAR(rectilinear({0.5, 1.5}, {30.5, 31.5})->cellAreasM2()[0], 10653340317.7, 100);
        const sphere::Quad quad{sphere::toVector({179.5, 30}), sphere::toVector({-179.4, 30.4}),
                                sphere::toVector({-179.8, 31.3}), sphere::toVector({179.1, 30.9})};
        CHECK_NEAR(sphere::area(quad) * earthRadiusM * earthRadiusM, 12232639382, 100);
    }

    void anyGlobalGridCoversAnyBoxExactly() {
        QVERIFY(holds([] {
            const int nx = any(3, 40);
            const int repeats = any(0, 2);
            const double step = (any(0, 1) == 0 ? 360.0 : -360.0) / nx;
            std::vector<double> lon = evenly(any(-3600, 3600) / 10.0, step, nx + repeats);
            if (any(0, 1) == 0)
                std::ranges::transform(lon, lon.begin(), [](double x) { return wrapLongitude(x); });
            const GridPtr grid = rectilinear(lon, any(0, 1) == 0 ? evenly(-90, 15, 13) : evenly(80, -20, 9));
            const GeoBox box = anyBox();
            RC_ASSERT(grid->wraps() && grid->nx() == nx);
            RC_ASSERT(std::abs(areaWithin(*grid, box) / areaOf(box) - 1) < 1e-9);
            RC_ASSERT(locatesItsOwnPoints(*grid));
            const int column = any(0, nx - 1);
            RC_ASSERT(*grid->cellAt({lon[column] + 0.49 * step, 0}) % nx == column);
        }));
    }

    void aRegionalGridAcrossTheDateline() {
        const GridPtr grid = rectilinear({170, 175, -179, -170}, {10, 0, -20});
        QVERIFY(!grid->wraps());
        QVERIFY(grid->extent() == (GeoBox{167.5, -30, -165.5, 15}));
        QCOMPARE(grid->locate({178, -10})->i, 1.5);
        QCOMPARE(grid->locate({178, -10})->j, 1.5);
        QCOMPARE(*grid->cellAt({-165.5, -30}), 11);
        QVERIFY(!grid->locate({0, 0}) && !grid->cellAt({167, 0}) && !grid->cellAt({175, 16}));
        QVERIFY(!grid->locate({NAN, 0}) && !grid->cellAt({175, NAN}));
    }

    void boundsOutrankMidpoints() {
        const GridPtr grid = rectilinear({1, 5}, {20, 5}, {0, 2, 2, 10}, {30, 8, 8, 0});
        QCOMPARE(grid->cellAreasM2()[1], areaOf({2, 8, 10, 30}));
        QCOMPARE(*grid->cellAt({2.5, 9}), 1);
        // Bounds that belong to other centres are not trusted.
        QCOMPARE(rectilinear({1, 5}, {0, 2}, {100, 102, 102, 110})->cellAreasM2()[0], areaOf({-1, -1, 3, 1}));
    }

    void impossibleCoordinatesAreRefused() {
        CHECK_CONTAINS(errorOf([] { rectilinear({0, 2, 1}, {0, 1}); }).what(), "neither rise nor fall");
        CHECK_CONTAINS(errorOf([] { rectilinear({0, 1}, {5}); }).what(), "no size");
        CHECK_CONTAINS(errorOf([] { curvilinear(3, 3, [](int, int) { return LonLat{-1, -1}; }); }).what(),
                       "the same position");
    }

    void curvilinearGridsLocateAcrossSeamAndPole() {
        QVERIFY(holds([] {
            static const GridPtr globe = tippedGlobe(0).grid;
            static const GridPtr cap = polarCap();
            RC_ASSERT(locatesItsOwnPoints(*globe));
            RC_ASSERT(locatesItsOwnPoints(*cap));
        }));
        QVERIFY(tippedGlobe(0).grid->extent() == GeoBox());
        const GridPtr cap = polarCap();
        QVERIFY(!cap->wraps());
        CHECK_NEAR(cap->locate({77, 90})->i, 12.3, 0.01);
        QCOMPARE(*cap->cellAt({0, 90}), 16 * 30 + 12);
        QVERIFY(!cap->locate({0, 50}) && !cap->locate({0, -90}) && !cap->locate({NAN, 80}));
        QCOMPARE(cap->extent().widthDegrees(), 360.0);
        QCOMPARE(cap->extent().north, 90.0);
    }

    void aCurvilinearExtentCrossesTheDateline() {
        const GridPtr grid =
            curvilinear(20, 10, [](int i, int j) { return LonLat{170.0 + i + j, 1.0 * j}; }).grid;
        CHECK_NEAR(grid->extent().west, 169, 0.01);
        CHECK_NEAR(grid->extent().east, -161, 0.01);
        CHECK_NEAR(grid->extent().north, 9.5, 0.01);
    }

    void curvilinearCellsCountByTheFractionCovered() {
        const PlacedGrid placed = tippedGlobe(1);
        const Grid& grid = *placed.grid;
        QVERIFY(grid.wraps());
        QCOMPARE(grid.nx(), 90);
        QCOMPARE(placed.firstColumn, 1);
        for (const GeoBox& box : {GeoBox{}, {150, -14, -80, 14}, {10, 20, 11, 20.5}, {-30, 80, 100, 90}}) {
            CHECK_NEAR(areaWithin(grid, box) / areaOf(box), 1, 5e-4);
        }
        const double parts = areaWithin(grid, {-180, -90, 180, 33}) + areaWithin(grid, {17, 33, -100, 90}) +
                             areaWithin(grid, {-100, 33, 17, 90});
        CHECK_NEAR(parts / areaWithin(grid), 1, 1e-9);
    }

    void aFoldedRowCountsOnce() {
        // The last row runs back along the one before it.
        const auto place = [](int i, int j) {
            return tipped({j < 4 ? 10.0 * i : 350.0 - 10 * i, 10.0 * std::min(j, 3)});
        };
        const GridPtr grid = curvilinear(36, 5, place).grid;
        QVERIFY(std::ranges::all_of(grid->cellAreasM2().last(36), [](double area) { return area == 0; }));
        QVERIFY(grid->cellAreasM2()[2 * 36] > 0);
    }
};

QTEST_APPLESS_MAIN(GridTest)
#include "grid_test.moc"
