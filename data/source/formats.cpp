#include "data/source/formats.h"

#include <algorithm>
#include <filesystem>

#include "data/chunks/byte_source.h"
#include "data/core/error.h"
#include "data/gdal/gdal_datasets.h"
#include "data/gdal/sentinel2.h"
#include "data/gdal/zip_store.h"
#include "data/netcdf/hdf5_dataset.h"
#include "data/netcdf/netcdf_dataset.h"
#include "data/zarr/zarr_dataset.h"

namespace fluxscope {
namespace {

using namespace std::string_view_literals;

// A bulletin's header may come first. The edition tells a message from the word in a text.
bool isGrib(std::string_view start) {
    const size_t at = start.find("GRIB");
    return at != std::string_view::npos && at + 7 < start.size() &&
           (start[at + 7] == 1 || start[at + 7] == 2);
}

// Where such a file's grids lie is told in a text of HDF-EOS's own, which GDAL reads.
bool isHdfEos(const Header& header) {
    return header.variable("HDFEOS INFORMATION/StructMetadata.0") &&
           std::ranges::any_of(header.variables, [](const Variable& variable) {
               return variable.name.starts_with("HDFEOS/GRIDS/") ||
                      variable.name.starts_with("HDFEOS/SWATHS/");
           });
}

}  // namespace

Format formatOf(const std::string& path) {
    std::error_code error;
    if (isSentinel2(path)) return Format::Sentinel2;
    if (std::filesystem::is_directory(path, error)) return isZarrStore(path) ? Format::Zarr : Format::Unknown;
    return formatOf(FileBytes(path));
}

Format formatOf(const ByteSource& file) {
    std::string start(std::min<uint64_t>(file.size(), 256), 0);
    file.read(0, std::as_writable_bytes(std::span(start)));
    const auto startsWithAny = [&](std::initializer_list<std::string_view> signatures) {
        return std::ranges::any_of(signatures,
                                   [&](std::string_view each) { return start.starts_with(each); });
    };
    if (startsWithAny({"CDF\1", "CDF\2", "CDF\5"})) return Format::ClassicNetcdf;
    if (startsWithAny({"\x0e\x03\x13\x01"})) return Format::Hdf4;
    if (startsWithAny({"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return Format::Tiff;
    if (startsWithAny({"PK\3\4"})) return Format::Zip;
    if (isGrib(start)) return Format::Grib;
    return isHdf5(file) ? Format::Hdf5 : Format::Unknown;
}

std::shared_ptr<const Dataset> openDataset(const std::string& path, Format format) {
    if (format == Format::Sentinel2) return openSentinel2(path);
    if (format == Format::Zarr) return openZarr(path);
    if (format == Format::Zip) return openZarr(zipStore(path));
    return openDataset(std::make_shared<FileBytes>(path), format);
}

std::shared_ptr<const Dataset> openDataset(const BytesPtr& file, Format format) {
    switch (format) {
        case Format::ClassicNetcdf:
            return openNetcdf(file);
        case Format::Hdf5: {
            auto dataset = openNetcdf(file);
            return isHdfEos(dataset->header()) ? openHdf5(file) : dataset;
        }
        case Format::Hdf4:
            return openHdf4(file);
        case Format::Tiff:
            return openGeoTiff(file);
        case Format::Grib:
            return openGrib(file);
        case Format::Zip:
            throw Error(file->name() + " is a zip archive, which is not read by byte ranges",
                        "unpack it on the server, or open it by ssh://");
        default:
            throw Error(file->name() + " is not a NetCDF file, nor HDF, GeoTIFF, GRIB or Zarr",
                        "unpack or convert it, or check that it came whole");
    }
}

}  // namespace fluxscope
