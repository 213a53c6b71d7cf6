// Nested grids for a tsunami model, which get finer toward coasts and islands.
#include <format>

#include "analysis/operation/parameters.h"
#include "analysis/operation/writing.h"
#include "analysis/regrid/methods.h"
#include "analysis/tsunami/nesting.h"
#include "data/core/atomic_file.h"
#include "data/core/text.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/write/field_file.h"

namespace fluxscope {
namespace {

namespace fs = std::filesystem;

constexpr size_t mostGrids = 50'000, mostInOneFile = 200;
constexpr double openOceanM = 4000;

struct Nest {
    NodeGrid nodes;
    int level = 0;
    size_t parent = 0;  // its number, from 1
};

std::vector<Nest> nestsOver(const NodeGrid& outer, const SeaFloor& floor, const NestRule& rule,
                            const Progress& progress) {
    std::vector<Nest> nests = {{outer}};
    const int levels = rule.levelsWithin(outer, floor);
    for (size_t first = 0, level = 1; level <= levels; ++level) {
        std::vector<std::vector<NodeGrid>> inner(nests.size() - first);
        parallelEach(inner.size(),
                     [&](int n) { inner[n] = nestsWithin(nests[first + n].nodes, floor, rule); });
        for (const std::vector<NodeGrid>& own : inner) {
            ++first;
            for (const NodeGrid& nodes : own) nests.push_back({nodes, static_cast<int>(level), first});
        }
        if (nests.size() > mostGrids)
            throw Error("there would be over 50,000 grids", "give fewer --levels or a smaller --region");
        progress.advanceTo(0.5 * level / levels);
    }
    return nests;
}

Table tableOf(std::span<const Nest> nests, const NestRule& rule) {
    Table table = {{"grid", "level", "parent", "west", "south", "east", "north", "step_degrees", "nx", "ny",
                    "shallowest_m"}};
    const auto tidy = [](double number, int digits = 12) { return *parseNumber(numberText(number, digits)); };
    for (const auto& [nodes, level, parent] : nests) {
        const GeoBox box = nodes.box();
        table.rows.push_back({table.rows.size() + 1.0, 1.0 * level, level > 0 ? 1.0 * parent : NAN,
                              tidy(box.west), tidy(box.south), tidy(box.east), tidy(box.north),
                              tidy(nodes.step.lat), 1.0 * nodes.nx, 1.0 * nodes.ny,
                              tidy(rule.shallowestM(nodes.step), 4)});
    }
    return table;
}

// The weights are found only if it is read, since there may be thousands.
FieldPtr reliefOn(const Nest& nest, size_t number, const std::shared_ptr<const SeaFloor>& floor) {
    FieldInfo info = floor->heights()->info();
    info.name = std::format("grid_{}", number);
    info.longName = std::format("relief of grid {}, level {}", number, nest.level);
    info.grid = nest.nodes.grid();
    info.block = {};
    return derivedField(info, [floor, nodes = nest.nodes](const Box& box, std::span<float> values) {
        floor->on(nodes)->read(box, values);
    });
}

void writeFolder(const Result& result, const Source& source, const Arguments& arguments,
                 const Progress& progress) {
    const fs::path folder = fs::absolute(arguments.text("output")).parent_path();
    const TemporaryFolder temporary(folder.parent_path());
    fs::create_directory(temporary / "grids");
    std::atomic<size_t> done = 0;
    parallelEach(result.maps.size(), [&](int n) {
        const FieldPtr& map = result.maps[n];
        writeFields({&map, 1},
                    temporary / std::format("grids/{}.{}", map->info().name, arguments.text("format")),
                    provenanceOf(source, arguments));
        progress.advanceTo(0.5 + 0.5 * ++done / result.maps.size());
    });
    saveResult(result, {.recordedAs = arguments.command()}, temporary / "grids/grids.csv");
    fs::rename(temporary / "grids", folder);
}

Plan planNest(const SourcePtr& source, const Arguments& arguments) {
    const std::string output = arguments.text("output");
    if (!output.ends_with('/')) checkOutput(*source, arguments);
    if (output.ends_with('/')) checkFolderOf(fs::absolute(output).parent_path());
    if (output.ends_with('/') && fs::exists(output) && !fs::is_empty(output))
        throw Error(output + " exists", "name a new folder");
    const auto floor = std::make_shared<const SeaFloor>(*source, arguments);
    const NestRule rule(arguments);
    const NodeGrid outer = floor->outerGrid(
        arguments, [&](LonLat step, double) { return rule.shallowestM(step) <= openOceanM; });
    if (outer.count() > 2e8)
        throw Error(std::format("the outermost grid would have {} by {} nodes, and the limit is 200 million",
                                outer.nx, outer.ny),
                    "give a longer --period, a larger --step or a smaller --region");
    const auto run = [=](const Progress& progress) {
        const std::vector<Nest> nests = nestsOver(outer, *floor, rule, progress);
        Result result = {tableOf(nests, rule)};
        for (const Nest& nest : nests) {
            result.maps.push_back(reliefOn(nest, result.maps.size() + 1, floor));
            if (!nest.nodes.wraps()) result.outlines.push_back(nest.nodes.box().outline());
        }
        result.notes = {std::format("{} on {}. The finest serve down to a depth of {} m.",
                                    counted(nests.size(), "grid"), counted(nests.back().level + 1, "level"),
                                    numberText(rule.shallowestM(nests.back().nodes.step), 3))};
        if (nests.back().nodes.step.lat < 0.9 * floor->step().lat)
            result.notes.emplace_back(
                "They are finer than the relief, so their detail is only interpolated.");
        if (output.empty()) return result;
        if (!output.ends_with('/') && nests.size() > mostInOneFile)
            throw Error(counted(nests.size(), "grid") + " are too many for one file", "name a FOLDER/");
        output.ends_with('/') ? writeFolder(result, *source, arguments, progress)
                              : void(written(result.maps, *source, arguments, {}, {progress.stop}));
        result.notes.push_back("Wrote " + output + ".");
        return result;
    };
    return {.bytesToRead = sizeof(float) * outer.count() *
                           std::max(std::pow(outer.step.lat / floor->step().lat, 2), 1.0),
            .whole = run};
}

const Registration registration({
    .name = "nest",
    .summary = "Nested grids of a relief for a tsunami model, which get finer toward coasts and islands",
    .parameters = {periodParameter(),
                   withHelp(regionParameter(),
                            "The box W,S,E,N of the outermost grid. Default: all of the relief"),
                   stepParameter("Its step, by default one that serves in 4,000 m of water"),
                   levelsParameter(),
                   numberParameter("per-wavelength", "The nodes that a wavelength needs", "", "20", 2, 200),
                   reliefParameter(),
                   choiceParameter("format", "That of the files in a folder", {"nc", "tif", "xyz"}),
                   {.name = "output",
                    .type = Parameter::Type::File,
                    .help = "Write the grids to one .nc file or a new FOLDER/, or their table to a .csv, "
                            ".xlsx, .json or .txt file. Default: the table, to standard output",
                    .choices = {".nc", ".nc4", "/"}}},
    .plan = planNest,
});

}  // namespace
}  // namespace fluxscope
