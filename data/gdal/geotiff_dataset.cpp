// GeoTIFF and COG: a variable for each band.
#include <cstring>
#include <limits>

#include "data/dataset/attributes.h"
#include "data/gdal/gdal_datasets.h"
#include "data/gdal/gdal_file.h"
#include "data/gdal/georeference.h"
#include "data/gdal/hdf_conventions.h"

namespace fluxscope {
namespace {

Attributes metadataOf(GDALMajorObject& object) {
    Attributes attributes;
    for (CSLConstList item = object.GetMetadata(); item && *item; ++item) {
        const std::string_view pair(*item);
        const size_t equals = pair.find('=');
        attributes[std::string(pair.substr(0, equals))] = textAttribute(pair.substr(equals + 1));
    }
    return attributes;
}

// 0 if there is none.
int alphaBandOf(GDALDataset& raster) {
    const int last = raster.GetRasterCount();
    return last > 1 && raster.GetRasterBand(last)->GetColorInterpretation() == GCI_AlphaBand ? last : 0;
}

struct BandReader {
    std::shared_ptr<const GdalFile> file;
    int number = 0;
    SampleType type = SampleType::Other;
    bool masked = false;  // by the file's mask band
    int alpha = 0;        // the band that masks this one

    void operator()(const Slab& slab, std::span<std::byte> samples) const {
        const auto read = [&](GDALRasterBand* band, void* into, GDALDataType as) {
            // Asked for fewer values than the window has cells, GDAL takes them from an overview.
            const int left = slab.start[1] * slab.factor;
            const int top = slab.start[0] * slab.factor;
            return band->RasterIO(GF_Read, left, top,
                                  std::min<int>(slab.count[1] * slab.factor, band->GetXSize() - left),
                                  std::min<int>(slab.count[0] * slab.factor, band->GetYSize() - top), into,
                                  slab.count[1], slab.count[0], as, 0, 0) == CE_None;
        };
        std::vector<uint8_t> shown(masked || alpha > 0 ? product(slab.count) : 0);
        file->use([&](GDALDataset& raster) {
            GDALRasterBand* band = raster.GetRasterBand(number);
            return read(band, samples.data(), gdalTypeOf(type)) &&
                   (shown.empty() ||
                    read(masked ? band->GetMaskBand() : raster.GetRasterBand(alpha), shown.data(), GDT_Byte));
        });
        withSampleType(type, [&](auto zero) {
            const auto nan = std::numeric_limits<decltype(zero)>::quiet_NaN();
            for (size_t k = 0; k < shown.size(); ++k) {
                if (shown[k] == 0) std::memcpy(&samples[k * sizeof nan], &nan, sizeof nan);
            }
        });
    }
};

// A band's metadata often come from the file that it was converted from, and describe that file's axes and
// packing. So only these are taken, and the band's own scale, offset and nodata outrank them.
Variable describeBand(GDALRasterBand& band, bool fromHdfEos) {
    Variable variable{.type = sampleTypeOf(band.GetRasterDataType())};
    Attributes& attributes = variable.attributes;
    const Attributes metadata = metadataOf(band);
    const auto take = [&](std::initializer_list<const char*> keys) {
        for (const char* key : keys) {
            if (metadata.contains(key)) attributes[key] = metadata.at(key);
        }
    };
    take({"long_name", "standard_name", "units", "positive", "flag_values", "flag_meanings"});
    if (!isReal(variable.type)) take({"scale_factor", "add_offset"});
    if (*band.GetUnitType() != 0) attributes["units"] = textAttribute(band.GetUnitType());
    if (band.GetScale() != 1 || band.GetOffset() != 0) {
        attributes["scale_factor"] = numberAttribute({band.GetScale()});
        attributes["add_offset"] = numberAttribute({band.GetOffset()});
    }
    if (fromHdfEos) restateAsCf(variable, {.eosGrid = true});

    int hasNodata = 0;
    const double nodata = band.GetNoDataValue(&hasNodata);
    if (hasNodata && (isReal(variable.type) || GDALIsValueExactAs(nodata, band.GetRasterDataType()))) {
        attributes["_FillValue"] = numberAttribute({nodata}, variable.type);
    }
    int blockColumns = 0;
    int blockRows = 0;
    band.GetBlockSize(&blockColumns, &blockRows);
    variable.chunkShape = {static_cast<size_t>(blockRows), static_cast<size_t>(blockColumns)};
    int narrowest = band.GetXSize();
    for (int k = 0; k < band.GetOverviewCount(); ++k)
        narrowest = std::min(narrowest, band.GetOverview(k)->GetXSize());
    for (int factor = 2; band.GetXSize() / factor >= std::max(narrowest - 1, 1); factor *= 2)
        variable.coarseFactors.push_back(factor);
    return variable;
}

void addBands(AssembledDataset& dataset, const std::shared_ptr<const GdalFile>& file, GDALDataset& raster) {
    const Georeference grid = addGeoreference(dataset, raster);
    std::map<std::string, int> uses;
    for (const Variable& coordinate : dataset.header().variables) ++uses[coordinate.name];
    for (GDALRasterBand* band : raster.GetBands()) ++uses[band->GetDescription()];
    for (int number = 1; number <= raster.GetRasterCount(); ++number) ++uses["band" + std::to_string(number)];

    const int alpha = alphaBandOf(raster);
    for (GDALRasterBand* band : raster.GetBands()) {
        const int number = band->GetBand();
        // The fourth of four is often near infrared that a writer has called alpha, so it stays in view.
        if (number == alpha && alpha != 4) continue;
        Variable variable = describeBand(*band, dataset.attributes().contains("HDFEOSVersion"));
        const std::string name = band->GetDescription();
        variable.name = !name.empty() && uses[name] == 1 ? name : "band" + std::to_string(number);
        if (!name.empty()) variable.attributes.emplace("long_name", textAttribute(name));
        grid.place(variable);

        BandReader reader{file, number};
        reader.masked =
            (band->GetMaskFlags() & (GMF_ALL_VALID | GMF_ALPHA)) == 0 && band->GetMaskFlags() != GMF_NODATA;
        reader.alpha = number == alpha ? 0 : alpha;
        // Integers become reals to hold a mask's NaN, and so that NetCDF's default fill is not taken for
        // missing.
        const bool needsReals = reader.masked || reader.alpha > 0 || !variable.attribute("_FillValue");
        if (needsReals && !isReal(variable.type) && variable.type != SampleType::Other) {
            variable.type = sampleBytes(variable.type) <= 2 ? SampleType::Float32 : SampleType::Float64;
        }
        reader.type = variable.type;
        dataset.add(std::move(variable), reader);
    }
}

}  // namespace

std::shared_ptr<const Dataset> openGeoTiff(const BytesPtr& bytes, const Sidecars& sidecars) {
    const auto file = std::make_shared<const GdalFile>(bytes, GdalFile::Driver::GeoTiff, sidecars);
    const auto dataset = std::make_shared<AssembledDataset>(*bytes);
    file->use([&](GDALDataset& raster) {
        dataset->attributes() = metadataOf(raster);
        addTimeCoverage(dataset->attributes());
        addBands(*dataset, file, raster);
        return true;
    });
    return dataset;
}

}  // namespace fluxscope
