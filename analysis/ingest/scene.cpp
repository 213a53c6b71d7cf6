#include "analysis/ingest/scene.h"

#include <format>
#include <fstream>
#include <regex>

#include "analysis/cluster/parts.h"
#include "analysis/ingest/pixel_table.h"
#include "analysis/operation/selection.h"
#include "analysis/operation/writing.h"
#include "analysis/regrid/methods.h"
#include "data/align/regridded.h"
#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/remote/disk_cache.h"
#include "data/remote/fetch.h"
#include "data/source/paths.h"
#include "data/table/dates.h"
#include "data/write/excerpt.h"
#include "data/write/geotiff_writer.h"
#include "data/write/places.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

// What any file system, bucket and SQL takes as it is.
std::string plainWord(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char letter) { return isalnum(letter) == 0 && letter != '-'; }, '_');
    return join(split(text, "_"), "_").substr(0, 120);
}

std::string stemOf(const std::string& path) {
    const std::string name =
        isAddress(path) ? Address(path).name() : (fs::path(path) / "").parent_path().filename().string();
    return fs::path(name.ends_with(".zip") ? fs::path(name).stem().string() : name).stem();
}

// A band that has no name is named by its file, less the dates and other numbers.
std::string layerOf(const FieldInfo& field, const Source& scene, const std::string& stem) {
    static const std::regex unnamed(R"(band\d+)"), numbers(R"([Av]?\d+(T\d+Z?)?)");
    if (!std::regex_match(field.name, unnamed)) return plainWord(field.name);
    std::vector<std::string> words = split(stem.substr(0, 200), "_-. ");
    std::erase_if(words, [](const std::string& word) { return std::regex_match(word, numbers); });
    if (scene.fields.size() > 1 || words.empty()) words.push_back(field.name);
    return plainWord(join(words, "_"));
}

std::map<std::string, FieldPtr> layersOf(const Source& scene, const std::string& stem,
                                         const Arguments& arguments) {
    std::map<std::string, FieldPtr> layers;
    const auto add = [&](const std::string& layer, const FieldPtr& field) {
        if (layer.empty() || !layers.emplace(layer, field).second)
            throw Error(field->info().name + " gives no name of its own to a layer",
                        "give one with --layer NAME=VARIABLE");
    };
    for (const std::string& text : arguments.list("layer")) {
        const size_t equals = text.find('=');
        add(plainWord(text.substr(0, equals)),
            scene.field(equals == std::string::npos ? arguments.text("var") : text.substr(equals + 1)));
    }
    if (!layers.empty()) return layers;
    for (const FieldPtr& field :
         arguments.has("var") || scene.fields.empty() ? chooseFields(scene, arguments) : scene.fields)
        add(layerOf(field->info(), scene, stem), field);
    return layers;
}

TimeAxis timeWithout(const std::string& stem, const Arguments& arguments) {
    static const std::regex day(R"((?:^|\D)((?:19|20)\d\d)-?([01]\d)-?([0-3]\d)(?:\D|$|\d{4}|\d{6}))"),
        dayOfYear(R"(\.A((?:19|20)\d\d)([0-3]\d\d)\.)");
    std::smatch found;
    std::optional<Interval> time;
    if (arguments.has("date")) {
        time = dateInTable(arguments.text("date"), DayOrder::Unknown);
    } else if (const std::string name = stem + "."; std::regex_search(name, found, dayOfYear)) {
        const double begin = monthStart(Calendar::Standard, std::stoi(found[1]), 1) +
                             (std::stoi(found[2]) - 1) * secondsPerDay;
        time = {begin, begin + secondsPerDay};
    } else if (std::regex_search(name, found, day)) {
        time = dateInTable(found.str(1) + found.str(2) + found.str(3), DayOrder::Unknown);
    }
    if (!time)
        throw Error(arguments.has("date") ? "--date cannot be '" + arguments.text("date") + "'"
                                          : "neither it nor its name has a date",
                    "give one such as --date 2019-07-23");
    return {.steps = {{(time->begin + time->end) / 2, time->begin, time->end}}};
}

// A composite is filed under its first day.
std::string dateOf(Calendar calendar, const TimeStep& step) {
    const Date date =
        toDate(calendar, step.durationSeconds() > 1.5 * secondsPerDay ? step.begin : step.instant);
    return std::format("{:04}{:02}{:02}", date.year, date.month, date.day);
}

// 0 if it is not there.
uint64_t bytesIn(const std::string& place) {
    return isAddress(place)    ? fetch(Address(place), ByteRange{0, 1}).size
           : fs::exists(place) ? fs::file_size(place)
                               : 0;
}

// Folders count as the same: they are named by their product.
bool haveSameBytes(const std::string& one, const std::string& other) {
    std::ifstream a(one, std::ios::binary), b(other, std::ios::binary);
    using Bytes = std::istreambuf_iterator<char>;
    return fs::is_directory(one) || fs::is_directory(other) ||
           std::equal(Bytes(a), Bytes(), Bytes(b), Bytes());
}

class Scene {
public:
    Scene(const SourceSpec& spec, const Archive& archive, const Arguments& arguments,
          const Progress& progress)
        : archive_(archive),
          arguments_(arguments),
          source_(openSource(spec, {progress.stop})),
          stem_(stemOf(spec.paths[0])) {
        const std::string& path = spec.paths[0];
        making_ = isAddress(path) && schemeOf(path) != "ssh" ? fetch(Address(path), ByteRange{0, 1}).version
                                                             : stampOf(path);
        for (const char* name : {"step", "method", "depth", "classes"}) making_ += " " + arguments.text(name);
        for (const auto& [key, value] : spec.overrides) making_ += std::format(" {}={}", key, value);
    }

    std::vector<std::string> ingest(const RasterListener& tell, const Progress& progress) const {
        std::map<std::string, FieldPtr> layers = layersOf(*source_, stem_, arguments_);
        const bool hasTimes = std::ranges::any_of(
            source_->fields, [](const FieldPtr& field) { return field->info().time.has_value(); });
        std::vector<std::string> leftOut;
        std::erase_if(layers, [&](const auto& layer) {
            const FieldInfo& info = layer.second->info();
            const bool isLeftOut = !arguments_.has("var") && !arguments_.has("layer") &&
                                   ((hasTimes && !info.time) || followsItsGrid(info));
            if (isLeftOut) leftOut.push_back(info.name);
            return isLeftOut;
        });
        for (double done = 0; const auto& [layer, field] : layers) {
            const FieldPtr map = prepared(layer, field);
            parallelEach(map->info().stepCount(), [&](int step) {
                progress.throwIfCancelled();
                ingest(Excerpts().of(map, {step, 1}), field->info(), tell);
            });
            progress.advanceTo(++done / layers.size());
        }
        return leftOut;
    }

private:
    // Named as its layer, dated, and on longitudes and latitudes.
    FieldPtr prepared(const std::string& layer, const FieldPtr& field) const {
        FieldPtr map = mapAt(field, field->info().depth ? arguments_.numberIfGiven("depth") : std::nullopt);
        if (map->info().time && map->info().time->hasEpoch) map = chosenSteps(map, arguments_);
        FieldInfo info = map->info();
        if ((!info.time || arguments_.has("date")) && info.stepCount() == 1)
            info.time = timeWithout(stem_, arguments_);
        checkDated(info);
        if (arguments_.has("pixels") &&
            (info.time->calendar == Calendar::Day360 || info.time->calendar == Calendar::AllLeap))
            throw Error("its calendar has days that SQL does not", "leave out --pixels");
        const bool isClasses =
            arguments_.has("classes") || holdsClasses(info, *source_) || namesClasses(layer);
        info.name = layer;
        if (isClasses) info.attributes.try_emplace("flag_values", "");
        map = describedAs(map, info);
        if (!arguments_.has("step") && nodesOf(*info.grid)) return map;
        const double degrees =
            arguments_.has("step") ? degreesIn(arguments_, "step") : stepOf(*info.grid).lat;
        const auto grid =
            gridToWrite(nodesOver(info.grid->extent(), {degrees, degrees}, {degrees / 2, degrees / 2}));
        return regridded(
            map, grid,
            isClasses ? Regridding{Resampling::Nearest} : regriddingFor(info, *source_, *grid, arguments_));
    }

    // Scenes of one name may be of other places or times.
    std::string nameOf(const Grid& grid, const TimeStep& time) const {
        const GeoBox box = grid.extent();
        return plainWord(stem_) + "-" +
               digestOf(std::format("{:.4f} {:.4f} {:.4f} {:.4f} {:.0f}", box.west, box.south, box.east,
                                    box.north, time.instant))
                   .substr(0, 6);
    }

    uint64_t bytesOf(const ArchivedRaster& raster) const {
        return bytesIn(archive_.placeOf(raster.file())) +
               (raster.hasPixels ? bytesIn(archive_.placeOf(raster.pixelsFile())) : 0);
    }

    void ingest(const FieldPtr& map, const FieldInfo& original, const RasterListener& tell) const {
        const FieldInfo& info = map->info();
        const TimeStep time = info.time->steps[0];
        ArchivedRaster raster = {.layer = info.name,
                                 .date = dateOf(info.time->calendar, time),
                                 .name = nameOf(*original.grid, time),
                                 .scene = arguments_.job().empty() ? absolutePath(source_->files[0]) : "",
                                 .making = digestOf(making_ + original.name),
                                 .hasPixels = arguments_.has("pixels"),
                                 .calendar = info.time->calendar,
                                 .time = time,
                                 .longName = info.longName,
                                 .standardName = info.standardName,
                                 .units = info.units,
                                 .positive = info.positive,
                                 .attributes = info.attributes};
        const std::optional<ArchivedRaster> old = archive_.recordOf(raster);
        if (old && old->making == raster.making && old->hasPixels >= raster.hasPixels &&
            bytesOf(*old) == old->bytes)
            return tell(*old, "skipped");
        // A copy is taken for the same scene.
        if (std::error_code error; old && !raster.scene.empty() && fs::exists(old->scene, error) &&
                                   !fs::equivalent(old->scene, raster.scene, error) &&
                                   !haveSameBytes(old->scene, raster.scene))
            throw Error(
                "the layer " + raster.layer + " has " + old->scene + ", of the same name, place and time",
                "give this one another --layer, or move that one away to replace it");
        archive_.admit(raster);
        raster.hasPixels |= old && old->hasPixels;
        const bool isInPlace = !isAddress(archive_.placeOf(""));
        const TemporaryFolder folder = isInPlace ? TemporaryFolder(archive_.placeOf("")) : TemporaryFolder();
        writeCog(map, folder / "map.tif", provenanceOf(*source_, arguments_));
        const FieldPtr stored = openSource({{folder / "map.tif"}})->field("");
        raster.nodes = nodesOf(*stored->info().grid).value();
        if (raster.hasPixels)
            writePixelTable(*stored,
                            toSeconds(Calendar::ProlepticGregorian, toDate(raster.calendar, time.instant)),
                            folder / "map.parquet", arguments_.command());
        for (const auto& [made, file] :
             {std::pair("map.tif", raster.file()), {"map.parquet", raster.pixelsFile()}}) {
            if (!fs::exists(folder / made)) continue;
            if (isInPlace) fs::create_directories(fs::path(archive_.placeOf(file)).parent_path());
            isInPlace ? fs::rename(folder / made, archive_.placeOf(file))
                      : upload(folder / made, archive_.placeOf(file));
        }
        raster.bytes = bytesOf(raster);
        archive_.record(raster);
        tell(raster, old ? "replaced" : "written");
    }

    const Archive& archive_;
    const Arguments& arguments_;
    SourcePtr source_;
    std::string stem_;
    std::string making_;
};

}  // namespace

std::vector<std::string> ingestScene(const SourceSpec& scene, const Archive& archive,
                                     const Arguments& arguments, const RasterListener& tell,
                                     const Progress& progress) {
    return Scene(scene, archive, arguments, progress).ingest(tell, progress);
}

}  // namespace fluxscope
