#include "data/write/geo_picture.h"

#include <gdal_priv.h>

#include "data/core/atomic_file.h"
#include "data/core/error.h"
#include "data/gdal/gdal_setup.h"

namespace fluxscope {

void writeGeoPicture(const GeoPicture& picture, const std::string& path, const std::string& origin) {
    const auto& [rgba, width, height, projection, lowerLeft, upperRight] = picture;
    const GdalScope gdal;
    OGRSpatialReference system;
    system.SetFromUserInput(projection.c_str(), OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get());
    system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    writeAtomically(path, [&](const std::string& temporary) {
        // The format has no keys for Equal Earth, which goes into the text that ESRI's programs and GDAL
        // read.
        const std::array<const char*, 6> options = {
            "PHOTOMETRIC=RGB", "ALPHA=YES", "COMPRESS=DEFLATE", "TILED=YES",
            projection.find("eqearth") != std::string::npos ? "GEOTIFF_KEYS_FLAVOR=ESRI_PE" : nullptr};
        const GDALDatasetUniquePtr file(GetGDALDriverManager()->GetDriverByName("GTiff")->Create(
            gdalPath(temporary).c_str(), width, height, 4, GDT_Byte, options.data()));
        gdal.check(file != nullptr, path + " cannot be written", "check its folder");
        file->SetGeoTransform(GDALGeoTransform(lowerLeft.x, (upperRight.x - lowerLeft.x) / width, 0,
                                               upperRight.y, 0, (lowerLeft.y - upperRight.y) / height));
        file->SetSpatialRef(&system);
        file->SetMetadataItem("history", origin.c_str());
        const CPLErr written =
            file->RasterIO(GF_Write, 0, 0, width, height, const_cast<uint8_t*>(rgba.data()), width, height,
                           GDT_Byte, 4, nullptr, 4, 4LL * width, 1, nullptr);
        gdal.check(written == CE_None && file->Close() == CE_None, path + " cannot be written",
                   "check the free space");
        // With no sidecar, GDAL drops a projection that the format has no keys for.
        const GDALDatasetUniquePtr back(GDALDataset::Open(gdalPath(temporary).c_str(), GDAL_OF_RASTER));
        if (!back || !back->GetSpatialRef())
            throw Error("GeoTIFF cannot hold the projection " + projection, "choose another");
    });
}

}  // namespace fluxscope
