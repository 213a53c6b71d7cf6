#include "data/write/field_file.h"

#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/write/geotiff_writer.h"
#include "data/write/netcdf_writer.h"

namespace fluxscope {

FieldFormat fieldFormatOf(const std::string& path) {
    const std::string extension = lowerCase(std::filesystem::path(path).extension().string());
    const bool netcdf = extension == ".nc" || extension == ".nc4";
    if (!netcdf && extension != ".tif" && extension != ".tiff") {
        throw Error(path + " names no format for a field",
                    "end it with .nc or .tif, or use `fluxscope pack` for Zarr");
    }
    checkFolderOf(path);
    return netcdf ? FieldFormat::Netcdf : FieldFormat::GeoTiff;
}

std::vector<std::string> writeFields(std::span<const FieldPtr> fields, const std::string& path,
                                     const Provenance& provenance, const Progress& progress) {
    if (fieldFormatOf(path) == FieldFormat::GeoTiff) {
        writeGeoTiff(fields, path, provenance, progress);
        return {};
    }
    const CfLayout layout = layOut(fields, provenance);
    writeNetcdf(layout, path, progress);
    return layout.notes;
}

}  // namespace fluxscope
