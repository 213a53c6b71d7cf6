// HDF4: HDF-EOS grids, bare arrays, and the three ways in which their values are packed.
#include <mfhdf.h>

#include <QTest>
#include <filesystem>
#include <numeric>

#include "data/gdal/gdal_datasets.h"
#include "tests/data/probing.h"

using namespace fluxscope;
using namespace fluxscope::test;

namespace {

constexpr const char* degrees =
    "\t\tUpperLeftPointMtrs=(10030000.000000,50000000.000000)\n\t\tLowerRightMtrs=(14030000.000000,47000000."
    "000000)\n"
    "\t\tProjection=GCTP_GEO\n";  // packed as DDDMMMSSS, so from 10.5 degrees east
constexpr const char* sinusoidal =
    "\t\tUpperLeftPointMtrs=(0.000000,3000.000000)\n\t\tLowerRightMtrs=(4000.000000,0.000000)\n"
    "\t\tProjection=GCTP_SNSOID\n\t\tProjParams=(6371007.181000,0,0,0,0,0,0,0,0,0,0,0,0)\n\t\tSphereCode=-"
    "1\n";

void setText(int32 owner, const char* name, const std::string& text) {
    SDsetattr(owner, name, DFNT_CHAR8, text.size(), text.data());
}

std::string inventoryItem(const std::string& name, const std::string& value) {
    return "OBJECT = " + name + "\n NUM_VAL = 1\n VALUE = \"" + value + "\"\nEND_OBJECT = " + name + "\n";
}

void addGrid(int32 file, int32 arrays, int32 array, const std::string& placement) {
    setText(arrays, "HDFEOSVersion", "HDFEOS_V2.19");
    setText(arrays, "StructMetadata.0", eosGridText(placement, "DFNT_INT16"));
    setText(arrays, "CoreMetadata.0",
            inventoryItem("RANGEBEGINNINGDATE", "2021-03-01") +
                inventoryItem("RANGEBEGINNINGTIME", "06:00:00") +
                inventoryItem("RANGEENDINGDATE", "2021-03-08") + "END\n");
    SDsetdimname(SDgetdimid(array, 0), "YDim:Land");
    SDsetdimname(SDgetdimid(array, 1), "XDim:Land");
    const auto group = [&](const char* name, const char* kind) {
        const int32 id = Vattach(file, -1, "w");
        Vsetname(id, name);
        Vsetclass(id, kind);
        return id;
    };
    const std::array groups{group("Land", "GRID"), group("Data Fields", "GRID Vgroup"),
                            group("Grid Attributes", "GRID Vgroup")};
    Vinsert(groups[0], groups[1]);
    Vinsert(groups[0], groups[2]);
    Vaddtagref(groups[1], DFTAG_NDG, SDidtoref(array));
    for (const int32 id : groups) Vdetach(id);
}

// The cell numbered k holds 1000 + k, and the last is out of range.
std::string writeHdf4(const std::string& placement, double scale, double offset) {
    const std::string path = scratchPath("product.hdf");
    const int32 file = Hopen(path.c_str(), DFACC_CREATE, 0);
    Vstart(file);
    const int32 arrays = SDstart(path.c_str(), DFACC_RDWR);
    std::array<int32, 2> start{};
    std::array<int32, 2> shape{3, 4};
    const int32 array = SDcreate(arrays, "leaf index", DFNT_INT16, 2, shape.data());
    std::array<int16, 12> values{};
    std::iota(values.begin(), values.end(), 1000);
    SDwritedata(array, start.data(), nullptr, shape.data(), values.data());
    SDsetcal(array, scale, 0, offset, 0, DFNT_FLOAT32);
    SDsetrange(array, &values[10], values.data());
    if (!placement.empty()) addGrid(file, arrays, array, placement);
    SDendaccess(array);
    SDend(arrays);
    Vend(file);
    Hclose(file);
    return path;
}

}  // namespace

class Hdf4Test : public QObject {
    Q_OBJECT
private slots:
    void aSinusoidalGridWhoseScaleDivides() {
        const std::string path = writeHdf4(sinusoidal, 10000, 0);
        const FieldPtr field = fieldOf(path, "leaf index");
        const double kilometre = 1000 / earthRadiusM / radiansPerDegree;
        CHECK_NEAR(valueAt(*field, {2.5 * kilometre, 1.5 * kilometre}), 0.1006, 1e-7);
        QVERIFY(std::isnan(readAll(*field).back()));
        CHECK_CONTAINS(join(field->info().assumptions), "divide");
        const Attributes globals = openHdf4(std::make_shared<FileBytes>(path))->header().attributes;
        QCOMPARE(globals.at("time_coverage_start").text, "2021-03-01T06:00:00Z");
        QCOMPARE(globals.at("time_coverage_end").text, "2021-03-08T23:59:59Z");
    }

    void theOffsetIsSubtractedFirstUnlessItIsTooSmallForThat() {
        const auto valueWith = [](double scale, double offset) {
            return valueAt(*fieldOf(writeHdf4(degrees, scale, offset)), {12.6, 48.5});
        };
        CHECK_NEAR(valueWith(0.01, -15000), 160.06, 1e-4);
        CHECK_NEAR(valueWith(0.002, 0.49), 2.502, 1e-6);
        CHECK_NEAR(valueWith(25, 0), 25150, 0);
    }

    void aBareArrayHasNoCoordinates() {
        const auto dataset = openHdf4(std::make_shared<FileBytes>(writeHdf4("", 1, 0)));
        QCOMPARE(dataset->header().variables.size(), 1);
        QCOMPARE(samplesOf<int16_t>(*dataset, "leaf index")[6], 1006);
    }

    void aCutFileIsNamed() {
        const std::string path = writeHdf4(sinusoidal, 1, 0);
        std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
        CHECK_CONTAINS(errorOf([&] { readAll(*fieldOf(path)); }).cause, "product.hdf is truncated");
    }
};

QTEST_APPLESS_MAIN(Hdf4Test)
#include "hdf4_test.moc"
