// GRIB: its fields, gathered into variables with time and level dimensions.
#include <algorithm>
#include <limits>
#include <set>

#include "data/core/text.h"
#include "data/dataset/attributes.h"
#include "data/gdal/gdal_datasets.h"
#include "data/gdal/gdal_file.h"
#include "data/gdal/georeference.h"
#include "data/gdal/grib_meaning.h"
#include "data/gdal/grib_messages.h"

namespace fluxscope {
namespace {

using Vertical = GribMeaning::Vertical;
using Period = std::pair<double, double>;
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

struct Series {
    GribMeaning meaning;  // of the first field
    GribField first;
    std::map<std::pair<Period, double>, GribField> fields;  // by time and level
    bool repeats = false;                                   // the times and levels of an earlier one
};

// What GDAL's decoder puts where a bitmap has no value.
constexpr double bitmapMarker = 9999;

// If the stated marker lies within the range of the values, as 9999 does among pressures, the decoder marks
// with the highest value plus one instead, and GDAL does not pass that on.
double markerIn(std::span<const double> map, double stated) {
    if (std::ranges::count(map, stated) > 0) return stated;
    const auto [lowest, highest] = std::ranges::minmax(map);
    double next = lowest;
    for (const double value : map) next = value < highest ? std::max(next, value) : next;
    return lowest <= stated && stated <= next && highest == next + 1 ? highest : stated;
}

struct SeriesReader {
    std::shared_ptr<const GdalFile> file;
    std::map<std::pair<size_t, size_t>, GribField> fields;  // by step and level

    void operator()(const Slab& slab, std::span<std::byte> samples) const {
        const bool levels = slab.count.size() == 4;
        const size_t levelCount = levels ? slab.count[1] : 1;
        const size_t size = slab.count.end()[-2] * slab.count.back();
        for (size_t k = 0; k < slab.count[0] * levelCount; ++k) {
            const std::span map(reinterpret_cast<float*>(samples.data()) + k * size, size);
            const auto found =
                fields.find({slab.start[0] + k / levelCount, levels ? slab.start[1] + k % levelCount : 0});
            if (found == fields.end()) {
                std::ranges::fill(map, nan);
            } else {
                readMap(found->second, slab, map);
            }
        }
    }

    // The decoder always makes the whole map.
    void readMap(const GribField& field, const Slab& slab, std::span<float> part) const {
        std::vector<double> map;
        size_t nx = 0;
        std::optional<double> marker;
        file->usePart(field.offset, field.size, [&](GDALDataset& message) {
            GDALRasterBand* band = message.GetRasterBand(field.band);
            if (!band || band->ReadRaster(map) != CE_None) return false;
            nx = band->GetXSize();
            int hasMarker = 0;
            const double stated = band->GetNoDataValue(&hasMarker);
            if (hasMarker || field.hasBitmap) marker = hasMarker ? stated : bitmapMarker;
            return true;
        });
        if (marker) marker = markerIn(map, *marker);
        const size_t columns = slab.count.back();
        for (size_t row = 0; row < part.size() / columns; ++row) {
            const double* first = &map[(slab.start.end()[-2] + row) * nx + slab.start.back()];
            std::transform(first, first + columns, &part[row * columns],
                           [&](double value) { return value == marker ? nan : static_cast<float>(value); });
        }
    }
};

std::vector<Series> gather(const GdalFile& file) {
    const std::vector<GribField> fields = listGribFields(file.bytes());
    std::vector<Series> all;
    std::map<std::string, std::vector<size_t>> byName;
    const auto add = [&](const GribField& field, GribMeaning meaning) {
        const std::pair key{Period{meaning.start, meaning.end}, meaning.level};
        std::vector<size_t>& same = byName[meaning.name];
        const auto room = std::ranges::find_if(
            same, [&](size_t k) { return all[k].first.grid == field.grid && !all[k].fields.contains(key); });
        if (room != same.end()) {
            all[*room].fields[key] = field;
            return;
        }
        if (!same.empty()) meaning.name += "_" + std::to_string(same.size() + 1);
        same.push_back(all.size());
        all.push_back({std::move(meaning), field, {{key, field}}, same.size() > 1});
    };
    file.use([&](GDALDataset& raster) {
        if (raster.GetRasterCount() != fields.size()) return false;
        for (int k = 0; k < fields.size(); ++k) add(fields[k], gribMeaning(*raster.GetRasterBand(k + 1)));
        return true;
    });
    return all;
}

// Makes each axis and grid once, however many variables share it.
class Assembler {
public:
    Assembler(AssembledDataset& dataset, std::shared_ptr<const GdalFile> file)
        : dataset_(dataset), file_(std::move(file)) {}

    void add(const Series& series) {
        std::set<Period> periodSet;
        std::set<double> levelSet;
        for (const auto& [key, field] : series.fields) {
            periodSet.insert(key.first);
            levelSet.insert(key.second);
        }
        const std::vector periods(periodSet.begin(), periodSet.end());
        const std::vector levels(levelSet.begin(), levelSet.end());
        SeriesReader reader{file_};
        for (const auto& [key, field] : series.fields) {
            reader.fields[{std::ranges::lower_bound(periods, key.first) - periods.begin(),
                           std::ranges::lower_bound(levels, key.second) - levels.begin()}] = field;
        }

        const GribMeaning& meaning = series.meaning;
        Variable variable{
            .name = meaning.name, .type = SampleType::Float32, .attributes = meaning.attributes};
        variable.dimensions.push_back(timeAxis(periods));
        if (meaning.vertical != Vertical::None)
            variable.dimensions.push_back(levelAxis(meaning.vertical, levels));
        const Georeference& grid = gridOf(series.first);
        grid.place(variable);
        variable.chunkShape.assign(variable.dimensions.size() - 2, 1);
        variable.chunkShape.insert(variable.chunkShape.end(), {grid.y.length, grid.x.length});
        // On other grids the components may follow the grid or the compass, and GDAL does not say which.
        if (grid.lonLat && (meaning.name.starts_with("UOGRD_") || meaning.name.starts_with("VOGRD_"))) {
            const std::string way = meaning.name[0] == 'U' ? "eastward" : "northward";
            variable.attributes["standard_name"] = textAttribute(way + "_sea_water_velocity");
        }

        std::vector<std::string> notes;
        if (series.repeats)
            notes.emplace_back(
                "It is set apart from earlier fields of this name, whose grid differs or whose times it "
                "repeats.");
        if (const size_t absent = periods.size() * levels.size() - series.fields.size(); absent > 0) {
            notes.push_back("The file lacks " + counted(absent, "map") +
                            " of its times and levels, read as missing.");
        }
        if (series.first.gaussian)
            notes.emplace_back("Its Gaussian latitudes are taken to be evenly spaced.");
        if (!notes.empty()) variable.attributes[assumptionAttribute] = textAttribute(join(notes, " "));
        dataset_.add(std::move(variable), std::move(reader));
    }

private:
    static std::string suffix(size_t earlier) { return earlier == 0 ? "" : std::to_string(earlier + 1); }

    Dimension timeAxis(const std::vector<Period>& periods) {
        if (times_.contains(periods)) return times_[periods];
        const Dimension dimension{"time" + suffix(times_.size()), periods.size()};
        Variable time{.name = dimension.name, .dimensions = {dimension}};
        time.attributes = {{"standard_name", textAttribute("time")},
                           {"units", textAttribute("seconds since 1970-01-01")}};
        if (std::ranges::all_of(periods, [](Period period) { return period.first < period.second; })) {
            time.attributes["bounds"] = textAttribute(time.name + "_bounds");
            dataset_.addComputed(
                {.name = time.name + "_bounds", .dimensions = {dimension, {"bounds", 2}}},
                [periods](size_t k) { return k % 2 == 0 ? periods[k / 2].first : periods[k / 2].second; });
        }
        dataset_.addComputed(std::move(time), [periods](size_t k) { return periods[k].second; });
        return times_[periods] = dimension;
    }

    Dimension levelAxis(Vertical vertical, const std::vector<double>& levels) {
        auto& known = levels_[vertical];
        if (known.contains(levels)) return known[levels];
        const bool pressure = vertical == Vertical::Pressure;
        const Dimension dimension{(pressure ? "pressure" : "depth") + suffix(known.size()), levels.size()};
        const Attributes attributes{{"standard_name", textAttribute(pressure ? "air_pressure" : "depth")},
                                    {"units", textAttribute(pressure ? "Pa" : "m")},
                                    {"positive", textAttribute("down")}};
        dataset_.addComputed({.name = dimension.name, .dimensions = {dimension}, .attributes = attributes},
                             [levels](size_t k) { return levels[k]; });
        return known[levels] = dimension;
    }

    const Georeference& gridOf(const GribField& field) {
        if (!grids_.contains(field.grid)) {
            file_->usePart(field.offset, field.size, [&](GDALDataset& message) {
                grids_.emplace(field.grid, addGeoreference(dataset_, message, suffix(grids_.size())));
                return true;
            });
        }
        return grids_[field.grid];
    }

    AssembledDataset& dataset_;
    std::shared_ptr<const GdalFile> file_;
    std::map<std::vector<Period>, Dimension> times_;
    std::map<Vertical, std::map<std::vector<double>, Dimension>> levels_;
    std::map<size_t, Georeference> grids_;
};

}  // namespace

std::shared_ptr<const Dataset> openGrib(const BytesPtr& bytes) {
    const auto file = std::make_shared<const GdalFile>(bytes, GdalFile::Driver::Grib);
    const auto dataset = std::make_shared<AssembledDataset>(*bytes);
    Assembler assembler(*dataset, file);
    for (const Series& series : gather(*file)) assembler.add(series);
    return dataset;
}

}  // namespace fluxscope
