// Real files, against the results of CDO 2.5.0 with --double, and of NumPy where CDO has no such operator.
#include <QTest>

#include "tests/analysis/made_fields.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

const LonLat norwegianSea = {12.79464, 71.14409};
const LonLat northPacific = {-150, 30};

SourceSpec real(const std::string& name) { return {{realData(name)}}; }
SourceSpec arctic() { return real("ocean4d/Arctic20_1to5Feb_2016.nc"); }
SourceSpec takahashi() { return real("co2/takahashi09"); }

}  // namespace

class CdoTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (arctic().paths[0].empty()) QSKIP("the real data are not on this machine");
    }

    void trend() {
        const double perDay = -16.8338518 / 365.25;
        CHECK_NEAR(valueOf(writtenBy("trend", arctic(), {{"var", "zeta"}}), "slope", norwegianSea),
                   perDay * 366, 1e-5);
    }

    void timcor() {
        const SourceSpec maps =
            writtenBy("correlate", takahashi(), {{"var", "SST_t"}, {"with", "pCO2_sw"}, {"cycle", "keep"}});
        CHECK_NEAR(valueOf(maps, "correlation", northPacific), 0.958235627, 1e-6);
    }

    void yearmonmean() {
        const SourceSpec maps = writtenBy("composite", takahashi(), {{"var", "pCO2_sw"}, {"by", "year"}});
        CHECK_NEAR(valueOf(maps, "pCO2_sw", northPacific), 347.412227, 1e-4);
    }

    void ymonmeanAndYmonsub() {
        CHECK_NEAR(valueOf(writtenBy("climatology", arctic(), {{"var", "zeta"}}), "zeta", norwegianSea),
                   -0.233678229, 1e-7);
        CHECK_NEAR(valueOf(writtenBy("anomaly", arctic(), {{"var", "zeta"}}), "zeta", norwegianSea, 1),
                   0.132954855, 1e-7);
    }

    void expr() {
        const SourceSpec maps =
            writtenBy("calc", takahashi(), {{"expr", "x = pCO2_sw * exp(0.0423 * (15 - SST_t))"}});
        CHECK_NEAR(valueOf(maps, "x", northPacific), 269.681841, 1e-4);
    }

    void zonmean() {
        const Result result = run("zonal", {{realData("co2") + "/spco2_*.nc"}});
        CHECK_NEAR(cell(result, "lat", 49), -41, 1e-9);
        CHECK_NEAR(cell(result, "mean", 49), 203.121432, 1e-5);
    }

    // The model's own depth-mean current times its depth, along the line, gives 7.79, 9.41 and 11.23 Sv.
    void transportIntoTheBarentsSea() {
        const Result result = run("transport", arctic(), {{"line", "19,70.4,19,74.3"}});
        for (size_t step = 0; const double expected : {7.79, 9.41, 11.23})
            CHECK_NEAR(cell(result, "volume_Sv", step++), expected, 0.25);
    }

    // NumPy's sum of h times area is 92,355 km³.
    void fixedLevelsEndAtTheFloor() {
        SourceSpec source = arctic();
        source.overrides = {{"c.formula", "0 * temperature + 80"}, {"c.units", "mmol m-3"}};
        CHECK_NEAR(cell(run("inventory", source, {{"var", "c"}, {"time", "0"}, {"region", "20,71,40,76"}}),
                        "volume_km3"),
                   92355, 1);
    }

    // The file has the deepest 3 of 32 layers. With the interfaces of all 32, they carry 1.248 Sv.
    void transportOfPartOfTheColumn() {
        const Result result = run("transport", real("ocean4d/croco_his.nc"),
                                  {{"line", "9.8333,-35,9.8333,-28"}, {"time", "1"}});
        CHECK_NEAR(cell(result, "volume_Sv"), 1.248, 0.03);
        CHECK_CONTAINS(notesOf(result), "do not reach the surface");
    }
};

QTEST_GUILESS_MAIN(CdoTest)
#include "cdo_test.moc"
