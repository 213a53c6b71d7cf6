// Batches of scenes, into an archive.
#include <format>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/ingest/scene.h"
#include "analysis/operation/parameters.h"
#include "analysis/regrid/methods.h"
#include "data/core/text.h"
#include "data/remote/address.h"
#include "data/source/paths.h"

namespace fluxscope {
namespace {

using nlohmann::json;
using Type = Parameter::Type;

// A scene that fails does not hold up the others, but a link that fails would fail them all.
json outcomeOf(const SourceSpec& scene, const Archive& archive, const Arguments& arguments,
               const Progress& progress) {
    json outcome = {
        {"scene", withoutSecrets(scene.paths[0])}, {"rasters", json::array()}, {"leftOut", json::array()}};
    std::mutex mutex;
    const auto tell = [&](const ArchivedRaster& raster, const std::string& word) {
        const std::scoped_lock lock(mutex);
        outcome["rasters"].push_back({raster.layer, raster.date, word, raster.file(), keyOf(raster)});
    };
    try {
        const std::vector<std::string> leftOut = ingestScene(scene, archive, arguments, tell, progress);
        outcome["leftOut"] = leftOut;
    } catch (const LinkFailure& failure) {
        if (failure.error.recovery != Recovery::None) throw;
        outcome["fault"] = failure.what();
    } catch (const Error& error) {
        outcome["fault"] = error.what();
    }
    std::sort(outcome["rasters"].begin(), outcome["rasters"].end());
    return outcome;
}

Result indexed(const Archive& archive, std::span<const json> outcomes) {
    Result result = {{{"scene", "layer", "date", "outcome", "file"}}};
    std::map<std::string, std::vector<std::string>> changed;
    std::vector<std::string> faults;
    std::map<std::string, std::string> makers;  // of each file
    std::set<std::string> leftOut;
    for (const json& outcome : outcomes) {
        const std::string scene = outcome.at("scene");
        std::string fault = outcome.value("fault", "");
        for (const std::vector<std::string> raster : outcome.at("rasters")) {
            result.table.rows.push_back({scene, raster[0], raster[1], raster[2], raster[3]});
            changed[raster[0]].push_back(raster[4]);
            if (const std::string& maker = makers.emplace(raster[3], scene).first->second; maker != scene)
                fault = maker +
                        " is of the same name, place and time, so the archive has only one of them; give "
                        "each its own --layer";
        }
        if (!fault.empty())
            faults.push_back(contains(fault, scene) ? fault : std::format("{}: {}", scene, fault));
        leftOut.merge(outcome.at("leftOut").get<std::set<std::string>>());
    }
    for (const auto& [layer, keys] : changed) archive.index(layer, keys);
    if (faults.size() == 1 && outcomes.size() == 1) throw Error(faults[0]);
    if (!faults.empty())
        throw Error(
            std::format("{} of {} scenes could not be ingested, and the archive has the others:\n  {}",
                        faults.size(), outcomes.size(), join(faults, "\n  ")));
    const size_t skipped =
        std::ranges::count(result.table.rows, Cell("skipped"), [](const auto& row) { return row[3]; });
    result.notes.push_back(std::format("Wrote {}, and skipped {} that the archive had.",
                                       counted(result.table.rows.size() - skipped, "raster"), skipped));
    if (!leftOut.empty())
        result.notes.push_back("Left out what has no time, or runs along a model's grid: " +
                               join(std::vector(leftOut.begin(), leftOut.end())) + ".");
    return result;
}

// A path that names nothing is a scene that fails, unless all are such.
std::vector<std::string> scenesIn(std::span<const std::string> paths) {
    std::vector<std::string> sound, others;
    for (const std::string& path : paths) {
        std::error_code error;
        (isAddress(path) || path.find_first_of("*?[{~") != std::string::npos ||
                 std::filesystem::exists(path, error)
             ? sound
             : others)
            .push_back(path);
    }
    std::vector<std::string> scenes = expandPaths(sound.empty() ? others : sound);
    scenes.insert(scenes.end(), others.begin(), others.end());
    return scenes;
}

Plan planIngest(const SourcePtr& source, const Arguments& arguments) {
    if (arguments.has("step")) degreesIn(arguments, "step");
    if (std::ranges::count(source->spec.paths, "ssh", schemeOf) > 0)
        throw Error("scenes on an SSH host are ingested there", "give --on PROFILE");
    const auto scenes = std::make_shared<const std::vector<std::string>>(scenesIn(source->spec.paths));
    const Archive archive = Archive::made(arguments.text("output"));
    return {.partCount = static_cast<int>(scenes->size()),
            .runPart =
                [=](int part, const Progress& progress) {
                    return outcomeOf({{scenes->at(part)}, source->spec.overrides}, archive, arguments,
                                     progress);
                },
            .merge = std::bind_front(indexed, archive),
            .partsAreLong = true};
}

const Registration registration({
    .name = "ingest",
    .summary = "Adds scenes to an archive, as cloud-optimised GeoTIFFs in longitude and latitude",
    .parameters =
        {{.name = "output",
          .type = Type::File,
          .help = "The archive: a folder or an address in a bucket, which is made if need be",
          .required = true,
          .alias = "into"},
         withHelp(variableParameter(), "The variables, with commas between them. Default: all"),
         {.name = "layer",
          .help = "Instead, one variable under a name of yours, as NAME=VARIABLE",
          .repeats = true},
         {.name = "pixels", .type = Type::Flag, .help = "Also write Parquet tables of the pixels, for sql"},
         {.name = "classes",
          .type = Type::Flag,
          .help = "The variables hold classes, though neither their flags nor their names say so"},
         {.name = "date",
          .help = "That of scenes with one step. Default: their own, or else the one in their name"},
         stepParameter("The size of a pixel, by default the scene's own"),
         methodParameter("bilinear, or conservative for a flux or larger pixels. Classes are always nearest"),
         timeParameter(),
         depthParameter()},
    .plan = planIngest,
    .reads = Operation::Reads::Files,
});

}  // namespace
}  // namespace fluxscope
