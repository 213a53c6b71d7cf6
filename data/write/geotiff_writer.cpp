#include "data/write/geotiff_writer.h"

#include <cpl_string.h>
#include <gdal.h>
#include <ogr_spatialref.h>

#include <algorithm>
#include <cmath>

#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/field/derived.h"
#include "data/gdal/gdal_setup.h"
#include "data/gdal/projection.h"
#include "data/grid/grid_description.h"
#include "data/units/units.h"
#include "data/write/crs_wkt.h"

namespace fluxscope {
namespace {

using Options = std::initializer_list<const char*>;

constexpr int mostBands = 65535;
constexpr int stripRows = 16;
constexpr const char* useNetcdf = "write NetCDF instead, by ending the name with .nc";

// Pixel k is the grid's cell (k + shift) % count, counted from the far end if reversed.
struct PixelAxis {
    int count = 0;
    double edge = 0;
    double step = 0;
    bool reversed = false;
    int shift = 0;

    int cellOf(int pixel) const {
        const int k = (pixel + shift) % count;
        return reversed ? count - 1 - k : k;
    }
};

// `direction` is the sign that the step must have.
PixelAxis evenAxis(const std::vector<double>& centres, const std::vector<double>& bounds, int direction) {
    const int count = centres.size();
    const double step =
        count > 1 ? (centres.back() - centres.front()) / (count - 1) : bounds.at(1) - bounds.at(0);
    for (int k = 0; k < count; ++k) {
        // Coordinates in single precision stray this far.
        if (std::abs(centres[k] - centres[0] - k * step) <= 0.01 * std::abs(step)) continue;
        throw Error("GeoTIFF holds only evenly spaced grids, and this one is not", useNetcdf);
    }
    const bool reversed = step * direction < 0;
    const double own = reversed ? -step : step;
    return {count, (reversed ? centres.back() : centres.front()) - own / 2, own, reversed};
}

struct Placement {
    PixelAxis x;
    PixelAxis y;
    std::array<double, 6> toSystem{0, 1, 0, 0, 0, 1};  // from the axes' coordinates, in the order of GDAL's
    OGRSpatialReference system = OGRSpatialReference();

    std::array<double, 6> geoTransform() const {
        const auto [a, b, c, d, e, f] = toSystem;
        return {a + b * x.edge + c * y.edge, b * x.step, c * y.step,
                d + e * x.edge + f * y.edge, e * x.step, f * y.step};
    }
};

// A GIS shows -180..180, so a global grid is rolled to start there.
Placement placeLonLat(const GridCoordinates& cells, bool wraps) {
    Placement place{evenAxis(cells.lon, cells.lonBounds, 1), evenAxis(cells.lat, cells.latBounds, -1)};
    PixelAxis& x = place.x;
    const double first = wrapLongitude(x.edge + x.step / 2);
    if (wraps) x.shift = std::ceil((180 - first) / x.step - 0.01);
    x.edge = first - x.step / 2 + (wraps ? x.shift * x.step - 360 : 0);
    place.system.importFromEPSG(4326);
    return place;
}

Placement placeProjected(const ProjectedAxes& axes) {
    Placement place{evenAxis(axes.x, {}, 1), evenAxis(axes.y, {}, -1)};
    const std::string wkt = crsWkt(axes);
    const bool known = !wkt.empty() && place.system.importFromWkt(wkt.c_str()) == OGRERR_NONE;
    std::optional<double> factor = 1;
    if (known && place.system.IsProjected() && !axes.units.empty()) {
        factor = conversionFactor(axes.units, "m");
        if (factor) *factor /= place.system.GetLinearUnits();
    }
    if (!known || !factor || place.system.IsDerivedGeographic())
        throw Error("GeoTIFF cannot hold this projection", useNetcdf);
    const auto turn = axes.mapping.find(affineAttribute);
    if (turn != axes.mapping.end() && turn->second.numbers.size() == 6)
        std::ranges::copy(turn->second.numbers, place.toSystem.begin());
    for (double& term : place.toSystem) term *= *factor;
    return place;
}

Placement placementOf(const Grid& grid) {
    if (grid.kind() == Grid::Kind::Rectilinear) return placeLonLat(grid.description().cells, grid.wraps());
    if (grid.kind() == Grid::Kind::Projected) return placeProjected(*grid.description().projected);
    throw Error(std::string("GeoTIFF cannot hold a ") +
                    (grid.kind() == Grid::Kind::Triangular ? "mesh of triangles" : "curvilinear grid"),
                useNetcdf);
}

void describeBand(GDALRasterBandH band, const FieldInfo& info, int step, int level) {
    Attributes attributes = fieldAttributes(info);
    std::string name = info.name;
    if (info.depth) attributes["depth_m"] = {numberText(info.depth->depthsM[level], 7)};
    if (info.levelCount() > 1) name += " " + attributes["depth_m"].text + " m";
    if (info.time) attributes["time"] = {timeText(*info.time, info.time->steps[step].instant)};
    if (info.stepCount() > 1) name += " " + attributes["time"].text;
    GDALSetDescription(band, name.c_str());
    GDALSetRasterNoDataValue(band, NAN);
    GDALSetRasterUnitType(band, info.units.c_str());
    for (const auto& [key, value] : attributes)
        GDALSetMetadataItem(band, key.c_str(), value.text.c_str(), nullptr);
}

class TiffFile {
public:
    TiffFile(const std::string& file, std::string shownPath, Placement place, int bands,
             const Attributes& attributes, Options options, GDALDataType type = GDT_Float32)
        : path_(std::move(shownPath)), place_(std::move(place)), dataset_(nullptr, GDALClose) {
        dataset_.reset(GDALCreate(GDALGetDriverByName("GTiff"), gdalPath(file).c_str(), place_.x.count,
                                  place_.y.count, bands, type, CPLStringList(options).List()));
        check(dataset_ != nullptr);
        place_.system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
        GDALSetSpatialRef(dataset_.get(), OGRSpatialReference::ToHandle(&place_.system));
        GDALSetGeoTransform(dataset_.get(), place_.geoTransform().data());
        for (const auto& [key, value] : attributes)
            GDALSetMetadataItem(dataset_.get(), key.c_str(), value.text.c_str(), nullptr);
    }

    GDALRasterBandH band(int index) const { return GDALGetRasterBand(dataset_.get(), index + 1); }

    // Writes these rows of pixels, for some steps whose bands follow each other.
    void write(const Field& field, IndexRange steps, int level, IndexRange rows, int firstBand) const {
        const auto& [x, y] = std::tie(place_.x, place_.y);
        const int lowest = std::min(y.cellOf(rows.first), y.cellOf(rows.first + rows.count - 1));
        const Box box{steps, {level, 1}, {lowest, rows.count}, {0, x.count}};
        std::vector<float> values(box.size());
        field.read(box, values);
        std::vector<float> pixels(values.size() / steps.count);
        for (int step = 0; step < steps.count; ++step) {
            for (size_t row = 0; row < rows.count; ++row) {
                const float* cells =
                    &values[step * pixels.size() + size_t(y.cellOf(rows.first + row) - lowest) * x.count];
                for (int column = 0; column < x.count; ++column)
                    pixels[row * x.count + column] = cells[x.cellOf(column)];
            }
            check(GDALRasterIO(band(firstBand + step), GF_Write, 0, rows.first, x.count, rows.count,
                               pixels.data(), x.count, rows.count, GDT_Float32, 0, 0) == CE_None);
            // Left in GDAL's cache, a block could be written by any thread, and its failure go unseen.
            check(GDALFlushRasterCache(band(firstBand + step)) == CE_None);
        }
    }

    void copyAsCog(const std::string& file, Options options) const {
        const auto goesOn = [](double, const char*, void* stop) {
            return static_cast<std::stop_token*>(stop)->stop_requested() ? 0 : 1;
        };
        std::stop_token stop = currentErrand.stop;
        void* const copy = GDALCreateCopy(GDALGetDriverByName("COG"), gdalPath(file).c_str(), dataset_.get(),
                                          0, CPLStringList(options).List(), goesOn, &stop);
        const bool isWritten = copy && GDALClose(copy) == CE_None;
        Progress{stop}.throwIfCancelled();
        check(isWritten);
    }

    void close() { check(GDALClose(dataset_.release()) == CE_None); }

private:
    void check(bool succeeded) const {
        gdal_.check(succeeded, path_ + " cannot be written", "check its folder and the free space");
    }

    GdalScope gdal_;
    std::string path_;
    Placement place_;
    std::unique_ptr<void, decltype(&GDALClose)> dataset_;
};

void writeField(const TiffFile& tiff, const Field& field, int firstBand,
                const std::function<void(double bands)>& advance) {
    const FieldInfo& info = field.info();
    const int ny = info.grid->ny();
    const BlockShape block = readingBlock(info);
    const int rows = (block.rows + stripRows - 1) / stripRows * stripRows;
    for (int step = 0; step < info.stepCount(); step += block.steps) {
        const IndexRange steps{step, std::min(block.steps, info.stepCount() - step)};
        for (int level = 0; level < info.levelCount(); ++level) {
            for (int row = 0; row < ny; row += rows) {
                const IndexRange strip{row, std::min(rows, ny - row)};
                tiff.write(field, steps, level, strip, firstBand + level * info.stepCount() + step);
                advance(1.0 * steps.count * strip.count / ny);
            }
        }
    }
}

}  // namespace

void writeGeoTiff(std::span<const FieldPtr> fields, const std::string& path, const Provenance& provenance,
                  const Progress& progress) {
    const FieldInfo& first = fields.front()->info();
    double bands = 0;
    for (const FieldPtr& field : fields) {
        const FieldInfo& info = field->info();
        if (info.grid != first.grid)
            throw Error(first.name + " and " + info.name + " lie on different grids", useNetcdf);
        bands += 1.0 * info.stepCount() * info.levelCount();
    }
    if (bands > mostBands)
        throw Error("GeoTIFF holds at most 65,535 bands", "choose fewer steps with --time, or write .nc");
    const GdalScope gdal;
    const Placement place = placementOf(*first.grid);
    writeAtomically(path, [&](const std::string& temporary) {
        TiffFile tiff(temporary, path, place, bands, globalAttributes(provenance),
                      {"COMPRESS=DEFLATE", "ZLEVEL=1", "PREDICTOR=3", "INTERLEAVE=BAND", "BIGTIFF=IF_SAFER",
                       "NUM_THREADS=ALL_CPUS", ("BLOCKYSIZE=" + std::to_string(stripRows)).c_str()});
        int band = 0;
        for (const FieldPtr& field : fields) {
            const FieldInfo& info = field->info();
            for (int k = 0; k < info.stepCount() * info.levelCount(); ++k) {
                describeBand(tiff.band(band++), info, k % info.stepCount(), k / info.stepCount());
            }
        }
        band = 0;
        double done = 0;
        for (const FieldPtr& field : fields) {
            writeField(tiff, *field, band, [&](double more) { progress.advanceTo((done += more) / bands); });
            band += field->info().stepCount() * field->info().levelCount();
        }
        tiff.close();
    });
}

void writeCog(const FieldPtr& map, const std::string& path, const Provenance& provenance) {
    const FieldInfo& info = map->info();
    const bool holdsClasses = info.attributes.contains("flag_values");
    const FieldPtr stored =
        !holdsClasses ? map : cellwiseField(info, [&](const Box& box, std::span<float> values) {
            map->read(box, values);
            for (float& value : values) {
                if (std::abs(value) > 0x1p24)
                    throw Error(info.name + " has flags of over 24 bits, which are not read exactly",
                                "leave it out with --var");
                if (value - std::round(value) != 0 && !std::isnan(value))
                    throw Error(
                        info.name + " is taken for classes, but has the value " + numberText(value, 7),
                        "give its layer another name");
                value = std::isnan(value) ? INT32_MIN : value;
            }
        });
    Attributes attributes = globalAttributes(provenance);
    if (info.time && info.time->calendar <= Calendar::ProlepticGregorian) {
        attributes["time_coverage_start"] = {timeText(*info.time, info.time->steps[0].begin) + "Z"};
        attributes["time_coverage_end"] = {timeText(*info.time, info.time->steps[0].end) + "Z"};
    }
    const GdalScope gdal;
    // GDAL reads the whole map twice, so it is first written plainly.
    const TemporaryFolder folder(std::filesystem::absolute(path).parent_path());
    const TiffFile plain(folder / "plain.tif", path, placementOf(*info.grid), 1, attributes,
                         {"BIGTIFF=IF_NEEDED", ("BLOCKYSIZE=" + std::to_string(stripRows)).c_str()},
                         holdsClasses ? GDT_Int32 : GDT_Float32);
    describeBand(plain.band(0), info, 0, 0);
    if (holdsClasses) GDALSetRasterNoDataValue(plain.band(0), INT32_MIN);
    writeField(plain, *stored, 0, [](double) { Progress{currentErrand.stop}.throwIfCancelled(); });
    writeAtomically(path, [&](const std::string& temporary) {
        plain.copyAsCog(temporary,
                        {"COMPRESS=DEFLATE", "LEVEL=1", "PREDICTOR=YES", "BIGTIFF=IF_SAFER",
                         "NUM_THREADS=ALL_CPUS", holdsClasses ? "RESAMPLING=NEAREST" : "RESAMPLING=AVERAGE"});
    });
}

}  // namespace fluxscope
