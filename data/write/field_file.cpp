#include "data/write/field_file.h"

#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/write/geotiff_writer.h"
#include "data/write/netcdf_writer.h"
#include "data/write/xyz_writer.h"

namespace fluxscope {

FieldFormat fieldFormatOf(const std::string& path) {
    const std::string extension = lowerCase(std::filesystem::path(path).extension().string());
    if (std::ranges::count(fieldEndings(), extension) == 0) {
        throw Error(path + " names no format for a field",
                    "end it with .nc, .tif or .xyz, or use `fluxscope pack` for Zarr");
    }
    checkFolderOf(path);
    return extension.starts_with(".nc") ? FieldFormat::Netcdf
           : extension == ".xyz"        ? FieldFormat::Xyz
                                        : FieldFormat::GeoTiff;
}

std::vector<std::string> writeFields(std::span<const FieldPtr> fields, const std::string& path,
                                     const Provenance& provenance, const Progress& progress) {
    if (const FieldFormat format = fieldFormatOf(path); format != FieldFormat::Netcdf) {
        (format == FieldFormat::Xyz ? writeXyz : writeGeoTiff)(fields, path, provenance, progress);
        return {};
    }
    const CfLayout layout = layOut(fields, provenance);
    writeNetcdf(layout, path, progress);
    return layout.notes;
}

}  // namespace fluxscope
