#include "data/zarr/zarr_dataset.h"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <format>
#include <set>

#include "data/core/error.h"
#include "data/core/text.h"
#include "data/zarr/packed_format.h"
#include "data/zarr/zarr_chunks.h"
#include "data/zarr/zarr_nodes.h"

namespace fluxscope {
namespace {

using nlohmann::json;

// JSON numbers have no width, so whole ones take that of their variable, as CF asks of them.
Attribute attributeOf(const json& value, SampleType variableType = SampleType::Other) {
    Attribute result;
    const json list = value.is_array() ? value : json::array({value});
    std::vector<std::string> words;
    if (std::ranges::all_of(list, [](const json& each) { return zarrNumber(each).has_value(); })) {
        for (const json& each : list)
            words.push_back(numberText(result.numbers.emplace_back(*zarrNumber(each))));
        const bool own = variableType != SampleType::Other && !isReal(variableType);
        result.type = !std::ranges::all_of(list, &json::is_number_integer) ? SampleType::Float64
                      : own                                                ? variableType
                                                                           : SampleType::Int64;
        result.text = join(words);
        return result;
    }
    for (const json& each : list) words.push_back(each.is_string() ? each.get<std::string>() : each.dump());
    result.text = trimmed(join(words, " "));
    result.numbers = parseNumbers(result.text);
    return result;
}

Attributes attributesOf(const json& object, SampleType variableType = SampleType::Other) {
    Attributes result;
    for (const auto& [key, value] : object.items()) {
        if (key != "_ARRAY_DIMENSIONS" && !value.is_null()) result[key] = attributeOf(value, variableType);
    }
    return result;
}

// In version 3, xarray writes a real _FillValue as the Base64 of a little-endian double.
std::optional<double> base64Double(std::string_view text) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (text.size() != 12 || text.find_first_not_of(digits) != 11 || text.back() != '=') return std::nullopt;
    uint64_t bits = 0;
    for (int bit = 0; bit < 64; ++bit) {
        bits |= (digits.find(text[bit / 6]) >> (5 - bit % 6) & 1) << (bit ^ 7);
    }
    return std::bit_cast<double>(bits);
}

// Version 2 has one value for unwritten chunks and for missing data. Version 3 may keep them apart, and then
// fills with 0; any other fill was chosen to mark what is missing.
void readMissingMarker(const json& array, Variable& variable) {
    std::optional<double> marker = base64Double(variable.text("_FillValue"));
    // Zarr's default fill is 0, which on an axis is the equator or the epoch.
    const bool axis =
        variable.dimensions.size() == 1 && ("/" + variable.name).ends_with("/" + variable.dimensions[0].name);
    const std::optional<double> fill = zarrNumber(array.value("fill_value", json()));
    if ((array["zarr_format"] == 2 || std::abs(fill.value_or(0)) > 0) && !axis &&
        !variable.attribute("_FillValue"))
        marker = fill;
    if (marker) variable.attributes["_FillValue"] = {numberText(*marker), {*marker}, variable.type};
}

// By their bare names. Unnamed ones are the same if they have the same place and length.
std::vector<Dimension> dimensionsOf(const ZarrNode& node, const std::vector<size_t>& shape) {
    json names = node.array.value("dimension_names", json());
    if (!names.is_array()) names = node.attributes.value("_ARRAY_DIMENSIONS", json());
    std::vector<Dimension> dimensions;
    for (size_t d = 0; d < shape.size(); ++d) {
        const bool named = names.is_array() && names.size() == shape.size() && names[d].is_string();
        dimensions.push_back(
            {named ? names[d].get<std::string>() : "dim" + std::to_string(d) + "_" + std::to_string(shape[d]),
             shape[d]});
    }
    return dimensions;
}

// "a/b/" for "a/b/c" and for "a/b/c/".
std::string parentPrefix(const std::string& path) {
    return path.size() < 2 ? "" : path.substr(0, path.rfind('/', path.size() - 2) + 1);
}

// Zarr declares no dimensions. One belongs to the nearest group that has an axis of its name and length.
// With no such axis, it is shared by the whole store if its name has one length throughout.
void qualifyDimensions(std::vector<Variable>& variables) {
    std::map<std::string, size_t> axes;
    std::map<std::string, std::set<size_t>> lengths;
    for (const Variable& variable : variables) {
        if (variable.dimensions.size() == 1) axes[variable.name] = variable.dimensions[0].length;
        for (const Dimension& dimension : variable.dimensions)
            lengths[dimension.name].insert(dimension.length);
    }
    for (Variable& variable : variables) {
        for (Dimension& dimension : variable.dimensions) {
            const auto hasAxis = [&](const std::string& prefix) {
                const auto axis = axes.find(prefix + dimension.name);
                return axis != axes.end() && axis->second == dimension.length;
            };
            std::string prefix = parentPrefix(variable.name);
            while (!prefix.empty() && !hasAxis(prefix)) prefix = parentPrefix(prefix);
            if (!hasAxis(prefix) && lengths[dimension.name].size() > 1) prefix = parentPrefix(variable.name);
            dimension.name = prefix + dimension.name;
        }
    }
}

class ZarrDataset final : public Dataset {
public:
    explicit ZarrDataset(std::shared_ptr<const ObjectStore> store) : store_(std::move(store)) {
        const ZarrNodes nodes = readZarrNodes(*store_);
        const bool isPacked = packedRecord(nodes, path()) != nullptr;
        header_.attributes = attributesOf(nodes.at("").attributes);
        for (const auto& [name, node] : nodes) {
            const bool coarse = isPacked && name.starts_with(std::string(packed::group) + "/");
            if (!coarse && (!node.array.is_null() || !node.fault.empty())) addArray(name, node, isPacked);
        }
        qualifyDimensions(header_.variables);
        for (Variable& variable : header_.variables) {
            if (isPacked && arrays_[variable.id]) addCoarseLevels(variable, nodes);
        }
    }

    const std::string& path() const override { return store_->name(); }
    const Header& header() const override { return header_; }

    bool isRemote() const override { return store_->isRemote(); }

    void read(const Variable& variable, const Slab& slab, std::span<std::byte> samples) const override {
        if (slab.factor > 1) return coarse_.at({variable.id, slab.factor}).read(slab, samples);
        const auto& array = arrays_.at(variable.id);
        if (!array) throw Error(variable.name + " cannot be read: " + variable.fault);
        array->read(slab, samples);
    }

private:
    ChunkedArray arrayAt(const std::string& key, const ZarrLayout& layout, bool complete) const {
        return {layout.index, zarrChunkFinder(store_, key.empty() ? "" : key + "/", layout, complete),
                store_->isRemote()};
    }

    // As far as they fit the variable, which another program may have changed.
    void addCoarseLevels(Variable& variable, const ZarrNodes& nodes) try {
        std::vector<size_t> shape(variable.dimensions.size());
        std::ranges::transform(variable.dimensions, shape.begin(), &Dimension::length);
        for (int factor = 2; shape.size() >= 2; factor *= 2) {
            const auto node = nodes.find(std::format("{}/by{}/{}", packed::group, factor, variable.name));
            if (node == nodes.end()) return;
            for (size_t& length : std::span(shape).last(2)) length = (length + 1) / 2;
            ZarrLayout layout = parseZarrLayout(node->second.array);
            if (layout.index.shape != shape || layout.type != variable.type) return;
            layout.index.name = variable.name;
            coarse_.emplace(std::pair(variable.id, factor), arrayAt(node->first, layout, true));
            variable.coarseFactors.push_back(factor);
        }
    } catch (const Error&) {
        return;
    }

    void addArray(const std::string& key, const ZarrNode& node, bool complete) {
        Variable& variable = header_.variables.emplace_back();
        variable.name = key.empty() ? std::filesystem::path(path()).stem().string() : key;
        variable.id = arrays_.size();
        auto& array = arrays_.emplace_back();
        try {
            if (!node.fault.empty()) throw Error(node.fault);
            ZarrLayout layout = parseZarrLayout(node.array);
            layout.index.name = variable.name;
            variable.type = layout.type;
            variable.dimensions = dimensionsOf(node, layout.index.shape);
            variable.chunkShape = layout.index.chunkShape;
            variable.attributes = attributesOf(node.attributes, layout.type);
            if (!layout.timeUnits.empty()) {
                variable.attributes["units"] = {layout.timeUnits};
                variable.attributes["calendar"] = {"proleptic_gregorian"};
            }
            readMissingMarker(node.array, variable);
            // With no fill declared, an absent chunk of integers would pass for zeros.
            complete |= !isReal(layout.type) && node.array.value("fill_value", json()).is_null();
            array = arrayAt(key, layout, complete);
        } catch (const Error& error) {
            variable.fault = error.what();
            variable.attributes = attributesOf(node.attributes);
            // It needs dimensions to be listed as skipped; a scalar only carries attributes.
            const json shape = node.array.is_object() ? node.array.value("shape", json()) : json();
            if (shape != json::array()) variable.dimensions = {{"unread", 1}};
        }
    }

    std::shared_ptr<const ObjectStore> store_;
    Header header_;
    std::vector<std::optional<ChunkedArray>> arrays_;
    std::map<std::pair<int, int>, ChunkedArray> coarse_;  // by variable and factor
};

}  // namespace

bool isZarrStore(const std::string& path) {
    std::error_code error;
    return std::ranges::any_of(
        std::array{"zarr.json", ".zgroup", ".zmetadata", ".zarray", packed::workFolder},
        [&](const char* name) { return std::filesystem::exists(std::filesystem::path(path) / name, error); });
}

std::shared_ptr<const Dataset> openZarr(const std::string& path) { return openZarr(folderStore(path)); }

std::shared_ptr<const Dataset> openZarr(const std::shared_ptr<const ObjectStore>& store) {
    return std::make_shared<ZarrDataset>(store);
}

}  // namespace fluxscope
