#include "data/write/pack_metadata.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "data/zarr/packed_format.h"

namespace fluxscope {
namespace {

using nlohmann::json;

constexpr size_t chunkValues = size_t{1} << 18;  // 1 MiB: about a round trip's worth of a 100 Mbit/s link
constexpr size_t mapTileSide = 512;
constexpr size_t seriesTileSide = 32;
constexpr size_t coarsestSide = 64;

const std::string recordKey = std::string(packed::group) + "/.zattrs";

size_t partsOf(size_t length, size_t part) { return (length + part - 1) / part; }

// Chunks at the edges are stored whole, so equal tiles waste the least.
size_t evenTile(size_t length, size_t most) { return partsOf(length, partsOf(length, most)); }

std::string coarseGroup(int factor) { return std::string(packed::group) + "/by" + std::to_string(factor); }

json toJson(const Attributes& attributes) {
    json object = json::object();
    for (const auto& [key, attribute] : attributes) {
        json numbers = json::array();
        for (const double number : attribute.numbers) {
            numbers.push_back(attribute.type == SampleType::Int32 ? json(static_cast<int>(number))
                                                                  : json(number));
        }
        object[key] = numbers.empty() ? json(attribute.text) : numbers.size() == 1 ? numbers[0] : numbers;
    }
    return object;
}

json encodingOf(SampleType type) {
    return {{"zarr_format", 2},
            {"dtype", type == SampleType::Float32 ? "<f4"
                      : type == SampleType::Int32 ? "<i4"
                                                  : "<f8"},
            {"fill_value", isReal(type) ? json("NaN") : json()},
            {"order", "C"},
            {"dimension_separator", "/"},
            {"filters", json::array({{{"id", "shuffle"}, {"elementsize", sampleBytes(type)}}})},
            {"compressor", {{"id", "zstd"}, {"level", 1}}}};
}

void addArray(json& documents, const std::string& path, const Variable& variable,
              const std::vector<size_t>& chunks) {
    json array = encodingOf(variable.type);
    json attributes = toJson(variable.attributes);
    array["chunks"] = chunks;
    array["shape"] = attributes["_ARRAY_DIMENSIONS"] = json::array();
    for (const Dimension& dimension : variable.dimensions) {
        array["shape"].push_back(dimension.length);
        attributes["_ARRAY_DIMENSIONS"].push_back(dimension.name);
    }
    documents[path + "/.zarray"] = array;
    documents[path + "/.zattrs"] = attributes;
}

// Cut along the first dimension only. Time has room to grow.
void addDescriptor(json& documents, const OutputVariable& output) {
    std::vector<size_t> chunks = shapeOf(output.variable);
    if (!chunks.empty()) {
        const size_t rows = std::max<size_t>(chunkValues / product(std::span(chunks).subspan(1)), 1);
        chunks[0] = output.followsTime ? 8192 : evenTile(chunks[0], rows);
    }
    addArray(documents, output.variable.name, output.variable, chunks);
}

std::array<size_t, 4> tiled(size_t ny, size_t nx, size_t side) {
    const size_t rows = evenTile(ny, side);
    return {1, 1, rows, evenTile(nx, ny == 1 ? side * side : side)};
}

// Small maps are stacked by depth, so that a coarse volume takes one request.
std::vector<size_t> mapChunks(const OutputVariable& output, size_t ny, size_t nx) {
    std::array<size_t, 4> chunk = tiled(ny, nx, mapTileSide);
    chunk[1] = evenTile(output.field->info().levelCount(), chunkValues / product(chunk));
    return output.along(chunk);
}

// Its length does not depend on the steps at hand, since more may be appended. It bounds the scratch file
// through which maps are turned into series.
std::vector<size_t> seriesChunks(const OutputVariable& output) {
    const Grid& grid = *output.field->info().grid;
    std::array<size_t, 4> chunk = tiled(grid.ny(), grid.nx(), seriesTileSide);
    chunk[0] = std::clamp<size_t>((size_t{1} << 28) / grid.cellCount(), 16, 256);
    return output.along(chunk);
}

// Returns the factors of its coarse levels.
std::vector<int> addField(json& documents, const OutputVariable& output, Chunking chunking) {
    const FieldInfo& info = output.field->info();
    size_t nx = info.grid->nx();
    size_t ny = info.grid->ny();
    const bool series = chunking == Chunking::Series && info.time;
    addArray(documents, output.variable.name, output.variable,
             series ? seriesChunks(output) : mapChunks(output, ny, nx));

    std::vector<int> factors;
    if (info.grid->kind() == Grid::Kind::Triangular) return factors;  // its cells make no blocks
    for (int factor = 2; std::max(nx, ny) > coarsestSide; factor *= 2) {
        nx = partsOf(nx, 2);
        ny = partsOf(ny, 2);
        Variable coarse = output.variable;
        std::erase_if(coarse.attributes, [](const auto& entry) { return entry.first != "units"; });
        // xarray's DataTree wants a dimension to have one length in a group and its parents.
        const auto plane = std::span(coarse.dimensions).last(2);
        plane[0] = {plane[0].name + "_by" + std::to_string(factor), ny};
        plane[1] = {plane[1].name + "_by" + std::to_string(factor), nx};
        documents[coarseGroup(factor) + "/.zgroup"] = {{"zarr_format", 2}};
        addArray(documents, coarseGroup(factor) + "/" + coarse.name, coarse, mapChunks(output, ny, nx));
        factors.push_back(factor);
    }
    return factors;
}

}  // namespace

json describeStore(const CfLayout& layout, const PackRecord& record) {
    json documents{{".zattrs", toJson(layout.attributes)}};
    documents[".zgroup"] = documents[std::string(packed::group) + "/.zgroup"] = {{"zarr_format", 2}};
    json factors = json::object();
    for (const OutputVariable& output : layout.variables) {
        if (output.field) {
            factors[output.variable.name] = addField(documents, output, record.chunking);
        } else {
            addDescriptor(documents, output);
        }
    }
    documents[recordKey] = {{packed::versionKey, packed::formatVersion},
                            {"variables", record.variables},
                            {"chunking", record.chunking == Chunking::Maps ? "maps" : "series"},
                            {"coarse_factors", factors},
                            {"job", record.job}};
    return documents;
}

PackRecord recordOf(const json& documents) {
    const json& record = documents.at(recordKey);
    return {record.at("variables"), record.at("chunking") == "series" ? Chunking::Series : Chunking::Maps,
            record.at("job")};
}

void describeAppend(json& documents, const CfLayout& layout, const std::string& job,
                    const std::string& command) {
    for (const OutputVariable& output : layout.variables) {
        const Variable& variable = output.variable;
        if (!output.followsTime) continue;
        if (!output.field) {
            addDescriptor(documents, output);  // time may have gained bounds
            continue;
        }
        for (const PackedArray& each : arraysOf(documents, variable.name)) {
            json& array = documents.at(each.path + "/.zarray");
            json ours = array;
            ours.update(encodingOf(variable.type));
            if (ours != array)
                throw Error("another program has rewritten " + each.path + " in the store", "pack it anew");
            array["shape"][0] = variable.dimensions[0].length;
        }
    }
    json& history = documents[".zattrs"]["history"];
    history = command + (history.is_string() ? "\n" + history.get<std::string>() : "");
    documents[recordKey]["job"] = job;
}

std::vector<PackedArray> arraysOf(const json& documents, const std::string& name) {
    const auto array = [&](const std::string& path, int factor) {
        return PackedArray{path, documents.at(path + "/.zarray").at("chunks"), factor};
    };
    std::vector<PackedArray> arrays{array(name, 1)};
    for (const int factor : documents.at(recordKey).at("coarse_factors").value(name, std::vector<int>())) {
        arrays.push_back(array(coarseGroup(factor) + "/" + name, factor));
    }
    return arrays;
}

}  // namespace fluxscope
