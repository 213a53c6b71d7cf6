#include "data/archive/mosaic.h"

#include <bit>
#include <mutex>
#include <ranges>

#include "data/align/regridded.h"
#include "data/core/text.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/grid/make_grid.h"
#include "data/remote/address.h"
#include "data/units/carbon_flux.h"
#include "data/units/units.h"

namespace fluxscope {
namespace {

using Rasters = std::vector<ArchivedRaster>;

GeoBox cellsOf(const NodeGrid& nodes) {
    return boxFrom(nodes.at(-0.5, 0).lon, nodes.nx * nodes.step.lon, nodes.at(0, -0.5).lat,
                   nodes.at(0, nodes.ny - 0.5).lat);
}

// It leaves out the widest stretch of longitudes that none of them has.
NodeGrid nodesUnder(const Rasters& rasters) {
    std::vector<GeoBox> boxes;  // whose east is not wrapped
    for (const ArchivedRaster& raster : rasters) {
        GeoBox& box = boxes.emplace_back(cellsOf(raster.nodes));
        box.east = box.west + box.widthDegrees();
    }
    std::ranges::sort(boxes, {}, &GeoBox::west);
    double west = -180, gap = 0, reached = std::ranges::max(boxes, {}, &GeoBox::east).east - 360;
    for (const GeoBox& box : boxes) {
        if (box.west - reached > gap + 1e-9) gap = box.west - reached, west = box.west;
        reached = std::max(reached, box.east);
    }
    const NodeGrid& finest = std::ranges::min_element(rasters, {}, [](const ArchivedRaster& each) {
                                 return each.nodes.step.lat;
                             })->nodes;
    return nodesOver(boxFrom(west, 360 - gap, std::ranges::min(boxes, {}, &GeoBox::south).south,
                             std::ranges::max(boxes, {}, &GeoBox::north).north),
                     finest.step, finest.first);
}

// Whether most of the smaller lies in the other.
bool areOfOnePlace(const NodeGrid& a, const NodeGrid& b) {
    const auto share = [](double apart, double one, double other) {
        return std::clamp(((one + other) / 2 - std::abs(apart)) / std::min(one, other), 0.0, 1.0);
    };
    const LonLat one = a.at((a.nx - 1) / 2.0, (a.ny - 1) / 2.0),
                 other = b.at((b.nx - 1) / 2.0, (b.ny - 1) / 2.0);
    return share(wrapLongitude(one.lon - other.lon), a.nx * a.step.lon, b.nx * b.step.lon) *
               share(one.lat - other.lat, a.ny * a.step.lat, b.ny * b.step.lat) >
           0.5;
}

using Step = std::pair<TimeStep, std::vector<size_t>>;

// Rasters of one time are one step. So are the brief looks of one day, unless a place was seen twice in any.
std::vector<Step> stepsOf(const Rasters& rasters) {
    const auto isBrief = [](const ArchivedRaster& each) { return each.time.durationSeconds() < 3600; };
    bool isByDay = true;
    for (size_t n = 0; n < rasters.size() && isByDay; ++n) {
        for (size_t later = n + 1;
             later < rasters.size() && rasters[later].time.instant < rasters[n].time.instant + secondsPerDay;
             ++later) {
            const ArchivedRaster &a = rasters[n], &b = rasters[later];
            isByDay &= !isBrief(a) || !isBrief(b) || a.date != b.date || a.time == b.time ||
                       !areOfOnePlace(a.nodes, b.nodes);
        }
    }
    std::map<std::tuple<std::string, double, double>, Step> all;
    for (size_t n = 0; n < rasters.size(); ++n) {
        const TimeStep& own = rasters[n].time;
        const bool joins = isByDay && isBrief(rasters[n]);
        auto& [time, members] =
            all.try_emplace({rasters[n].date, joins ? 0 : own.instant, joins ? 0 : own.end}, own,
                            std::vector<size_t>())
                .first->second;
        if (time != own)
            time = {(time.begin + std::max(time.end, own.end)) / 2, time.begin, std::max(time.end, own.end)};
        members.push_back(n);
    }
    std::vector<Step> steps;
    std::ranges::copy(all | std::views::values, std::back_inserter(steps));
    std::ranges::stable_sort(steps, {}, [](const Step& step) { return step.first.instant; });
    // A month and its middle day would have one instant.
    for (size_t n = 1; n < steps.size(); ++n)
        steps[n].first.instant = std::max(steps[n].first.instant, steps[n - 1].first.instant + 1);
    return steps;
}

// Which of a raster's pixels lie under the blocks of a box, along one axis.
struct Picks {
    std::vector<std::pair<int, int>> pairs;  // a block of the box, and one of the raster
    IndexRange range;

    template <class PixelOf>
    Picks(IndexRange blocks, int cells, int stride, int pixels, int ownStride, const PixelOf& pixelOf) {
        for (int n = 0; n < blocks.count; ++n) {
            const double pixel = std::floor(pixelOf(middleCellOf(blocks.first + n, cells, stride)) + 0.5);
            if (pixel >= 0 && pixel < pixels) pairs.emplace_back(n, static_cast<int>(pixel) / ownStride);
        }
        if (pairs.empty()) return;
        const auto [least, most] = std::ranges::minmax(pairs | std::views::values);
        range = {least, most - least + 1};
    }
};

class Mosaic {
public:
    Mosaic(Archive archive, Rasters rasters)
        : archive_(std::move(archive)), rasters_(std::move(rasters)), nodes_(nodesUnder(rasters_)) {
        const ArchivedRaster& last = rasters_.back();
        info = {.name = last.layer,
                .longName = last.longName,
                .standardName = last.standardName,
                .units = last.units,
                .positive = last.positive,
                .grid = nodes_.grid(),
                .time = TimeAxis{last.calendar},
                .attributes = last.attributes,
                .block = {1, 512, 512},
                .isRemote = isAddress(archive_.placeOf("")),
                .hasQuickStrides = true};
        for (const ArchivedRaster& each : rasters_) checkAlike(each, last);
        for (const auto& [time, members] : stepsOf(rasters_))
            info.time->steps.push_back(time), ofStep_.push_back(members);
        isFlux_ = looksLikeCarbonFlux(info);
    }

    void read(const Box& box, std::span<float> values) const {
        std::ranges::fill(values, NAN);
        const size_t perStep = values.size() / box.step.count;
        forEachRead(info, box.step.count, {{}, {}, box.j, box.i, box.stride}, [&](int step) {
            const std::span<float> map = values.subspan(step * perStep, perStep);
            for (const size_t raster : ofStep_[box.step.first + step] | std::views::reverse)
                lay(raster, box, map);
        });
    }

    FieldInfo info;

private:
    // Those that it is read on. A flux whose pixels are not the layer's is spread onto these, which keeps its
    // total.
    NodeGrid nodesOf(const ArchivedRaster& raster) const {
        const NodeGrid& own = raster.nodes;
        if (!isFlux_) return own;
        const NodeGrid under = nodesOver(cellsOf(own), nodes_.step, nodes_.first);
        return under.nx == own.nx && under.ny == own.ny ? own : under;
    }

    FieldPtr opened(size_t raster) const {
        if (const std::scoped_lock lock(mutex_); open_.contains(raster)) return open_.at(raster);
        const ArchivedRaster& own = rasters_[raster];
        FieldPtr field = openSource({{archive_.placeOf(own.file())}}, {currentErrand.stop})->field("");
        if (field->info().grid->nx() != own.nodes.nx || field->info().grid->ny() != own.nodes.ny)
            throw Error(own.file() + " is not as the archive's index has it",
                        "open the archive again, or ingest its scene again");
        if (own.units != info.units)
            field = rescaled(field, *conversionFactor(own.units, info.units), 0, info.units);
        if (nodesOf(own) != own.nodes)
            field = regridded(field, nodesOf(own).grid(),
                              {.method = Resampling::Conservative, .keepsTotals = true});
        const std::scoped_lock lock(mutex_);
        if (open_.size() >= 256) open_.clear();
        return open_[raster] = field;
    }

    // Into the cells that have no value yet. A stored raster's rows run from north to south.
    void lay(size_t raster, const Box& box, std::span<float> map) const {
        const NodeGrid own = nodesOf(rasters_[raster]);
        const bool isAsStored = own == rasters_[raster].nodes;
        const int stride =
            box.stride == 1
                ? 1
                : std::bit_floor(std::max(
                      static_cast<unsigned>(box.stride * nodes_.step.lat / own.step.lat + 0.01), 1U));
        const Picks rows(box.j, nodes_.ny, box.stride, own.ny, stride, [&](int j) {
            const double row = own.indexOf(nodes_.at(0, j)).j;
            return isAsStored ? own.ny - 1 - row : row;
        });
        if (rows.pairs.empty()) return;
        const Picks columns(box.i, nodes_.nx, box.stride, own.nx, stride,
                            [&](int i) { return own.indexOf(nodes_.at(i, 0)).i; });
        std::vector<float> pixels;
        for (const auto& [j, row] : rows.pairs) {
            for (const auto& [i, column] : columns.pairs) {
                float& value = map[static_cast<size_t>(j) * box.i.count + i];
                if (!std::isnan(value)) continue;
                if (pixels.empty())
                    pixels = valuesIn(*opened(raster), {{}, {}, rows.range, columns.range, stride});
                value = pixels[static_cast<size_t>(row - rows.range.first) * columns.range.count + column -
                               columns.range.first];
            }
        }
    }

    Archive archive_;
    Rasters rasters_;
    NodeGrid nodes_;
    bool isFlux_ = false;
    std::vector<std::vector<size_t>> ofStep_;
    mutable std::mutex mutex_;
    mutable std::map<size_t, FieldPtr> open_;
};

// What --set says of a layer holds for all of its scenes.
void applyOverrides(Rasters& rasters, const std::map<std::string, std::string>& overrides) {
    for (ArchivedRaster& raster : rasters) {
        if (const auto units = overrides.find(raster.layer + ".units"); units != overrides.end())
            raster.units = units->second;
        if (const auto sign = overrides.find(raster.layer + ".positive"); sign != overrides.end())
            raster.positive = sign->second == "up"     ? Positive::Up
                              : sign->second == "down" ? Positive::Down
                                                       : Positive::Unknown;
    }
}

}  // namespace

void addLayers(const Archive& archive, Source& source) {
    const std::vector<std::string> layers = archive.layers();
    for (const auto& [key, value] : source.spec.overrides) {
        const size_t dot = key.rfind('.');
        if (!key.ends_with(".formula") && !contains(key, ":") &&
            !source.spec.overrides.contains(key.substr(0, dot) + ".formula") &&
            (std::ranges::count(layers, key.substr(0, dot)) == 0 ||
             !isOneOf(key.substr(dot + 1), {"units", "positive"})))
            throw Error("--set " + key + " does not apply to an archive",
                        "set a layer's units or positive, or give it to ingest");
    }
    std::vector<Rasters> all(layers.size());
    overlapEach(layers.size(), 8, [&](int n) { all[n] = archive.rastersOf(layers[n]); });
    for (size_t n = 0; n < layers.size(); ++n) {
        try {
            if (all[n].empty()) throw Error("it has no index", "check its name, or run its ingest again");
            applyOverrides(all[n], source.spec.overrides);
            const auto mosaic = std::make_shared<Mosaic>(archive, std::move(all[n]));
            // A formula needs its layers on the very same grid.
            for (const FieldPtr& other : source.fields) {
                if (areAlike(*other->info().grid, *mosaic->info.grid)) mosaic->info.grid = other->info().grid;
            }
            source.fields.push_back(cellwiseField(mosaic->info, std::bind_front(&Mosaic::read, mosaic)));
        } catch (const Error& error) {
            source.skipped.push_back({layers[n], error});
        }
    }
}

}  // namespace fluxscope
