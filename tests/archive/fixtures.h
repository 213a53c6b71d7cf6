// Scenes for the tests of archives, written by GDAL.
#pragma once

#include <gdal_priv.h>
#include <ogr_spatialref.h>

#include "data/gdal/gdal_setup.h"
#include "tests/cluster/fixtures.h"

namespace fluxscope::test {

struct Tile {
    int epsg = 32632;
    double west = 500'000;
    double north = 5'100'000;
    double pixel = 10;
    int side = 60;
    GDALDataType type = GDT_UInt16;

    // A GeoTIFF, or by its name a JPEG 2000. 0 is missing.
    std::string write(const std::string& path, const std::function<double(int i, int j)>& valueAt) const {
        const GdalScope gdal;
        loadGdalDriver("JP2OpenJPEG");
        std::filesystem::create_directories(std::filesystem::path(path).parent_path());
        const GDALDatasetUniquePtr image(
            GetGDALDriverManager()->GetDriverByName("MEM")->Create("", side, side, 1, type, nullptr));
        OGRSpatialReference system;
        system.importFromEPSG(epsg);
        system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
        image->SetSpatialRef(&system);
        GDALSetGeoTransform(image.get(), std::array{west, pixel, 0.0, north, 0.0, -pixel}.data());
        std::vector<double> values;
        values.reserve(static_cast<size_t>(side) * side);
        for (int n = 0; n < side * side; ++n) values.push_back(valueAt(n % side, n / side));
        const bool isJpeg = path.ends_with(".jp2");
        if (!isJpeg) image->GetRasterBand(1)->SetNoDataValue(0);
        gdal.check(image->GetRasterBand(1)->RasterIO(GF_Write, 0, 0, side, side, values.data(), side, side,
                                                     GDT_Float64, 0, 0) == CE_None,
                   "no image");
        const CPLStringList options =
            isJpeg ? CPLStringList({"REVERSIBLE=YES", "QUALITY=100"}) : CPLStringList();
        GDALClose(GetGDALDriverManager()
                      ->GetDriverByName(isJpeg ? "JP2OpenJPEG" : "GTiff")
                      ->CreateCopy(path.c_str(), image.get(), 0, options.List(), nullptr, nullptr));
        return path;
    }
};

inline Tile degreesFrom(double west, double north, double pixel = 0.1, int side = 20) {
    return {4326, west, north, pixel, side, GDT_Float32};
}

inline auto everywhereThe(double value) {
    return [value](int, int) { return value; };
}

inline Result ingested(const std::vector<std::string>& scenes, const std::string& archive,
                       const Options& options = {}) {
    const Invocation invocation = {"ingest", {scenes}, plus(options, {{"output", archive}})};
    return runOperation(invocation, openSourceOf(invocation));
}

inline Result answerTo(const std::string& query, const std::string& archive) {
    return run("sql", {{archive}}, {{"query", query}});
}

}  // namespace fluxscope::test
