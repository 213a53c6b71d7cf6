#include "data/zarr/zarr_layout.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <nlohmann/json.hpp>

#include "data/core/error.h"
#include "data/core/text.h"

namespace fluxscope {
namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little);

constexpr size_t mostDimensions = 32;
constexpr double mostChunkBytes = 0x1p31;
constexpr double mostChunksInShard = 0x1p24;

// In the order of SampleType.
constexpr std::array<std::string_view, 10> numpyTypes{"i1", "u1", "i2", "u2", "i4",
                                                      "u4", "i8", "u8", "f4", "f8"};
constexpr std::array<std::string_view, 10> version3Types{"int8",   "uint8", "int16",  "uint16",  "int32",
                                                         "uint32", "int64", "uint64", "float32", "float64"};

Error unsupported(const std::string& what) {
    return Error("it is stored with " + what + ", which is not read",
                 "write it again with xarray's defaults");
}

Error unsupportedType(const std::string& name) { return Error("its type, " + name + ", is not read"); }

Error malformed() { return Error("its Zarr metadata is malformed"); }

SampleType typeNamed(std::span<const std::string_view> names, std::string_view name) {
    if (name == "b1" || name == "bool") return SampleType::UInt8;
    return static_cast<SampleType>(std::ranges::find(names, name) - names.begin());
}

// Version 3 gives an extension as a name, or as a name and a configuration.
std::string nameOf(const json& extension) { return extension.is_string() ? extension : extension.at("name"); }

json configurationOf(const json& extension) {
    return extension.is_object() ? extension.value("configuration", json::object()) : json::object();
}

std::vector<size_t> lengthsOf(const json& list) {
    if (!list.is_array() || list.size() > mostDimensions ||
        !std::ranges::all_of(list, &json::is_number_unsigned)) {
        throw malformed();
    }
    return list;
}

char separatorOf(const json& value, char byDefault) {
    if (value.is_null()) return byDefault;
    if (value != "." && value != "/") throw malformed();
    return value == "." ? '.' : '/';
}

void readDatetime(const std::string& unit, ZarrLayout& layout) {
    static const std::map<std::string, std::string> units{
        {"D", "days"},          {"h", "hours"},         {"m", "minutes"},     {"s", "seconds"},
        {"ms", "milliseconds"}, {"us", "microseconds"}, {"ns", "nanoseconds"}};
    if (!units.contains(unit)) return;
    layout.type = SampleType::Int64;
    layout.timeUnits = units.at(unit) + " since 1970-01-01";
}

// Codecs come in the order in which the writer applied them. We undo a shuffle, one compressor and a
// checksum, in that order of writing, and any of them alone.
void addCodec(std::string name, const json& configuration, ZarrLayout& layout) {
    static const std::map<std::string, Compression> compressors{{"blosc", Compression::Blosc},
                                                                {"gzip", Compression::Gzip},
                                                                {"zlib", Compression::Deflate},
                                                                {"zstd", Compression::Zstd}};
    if (name.starts_with("numcodecs.")) name.erase(0, name.find('.') + 1);
    StoredChunk& filters = layout.filters;
    const bool uncompressed = filters.compression == Compression::None && !filters.endsInCrc32c;
    if (name == "bitround") return;  // there is nothing to undo
    if (name == "shuffle" && uncompressed && !filters.shuffled &&
        configuration.value("elementsize", 4) == sampleBytes(layout.type)) {
        filters.shuffled = true;
    } else if (compressors.contains(name) && uncompressed) {
        filters.compression = compressors.at(name);
    } else if (name == "crc32c" && !filters.endsInCrc32c && configuration.value("location", "end") == "end") {
        filters.endsInCrc32c = true;
    } else {
        throw unsupported("the codec " + name);
    }
}

void readVersion2(const json& array, ZarrLayout& layout) {
    const std::string type = array.at("dtype").is_string() ? array["dtype"].get<std::string>() : "";
    if (type.size() > 2) layout.type = typeNamed(numpyTypes, type.substr(1));
    if (type.find("M8[") == 1) readDatetime(type.substr(4, type.size() - 5), layout);
    if (layout.type == SampleType::Other) throw unsupportedType(array["dtype"].dump());
    layout.index.byteSwapped = type[0] == '>';
    layout.index.chunkShape = lengthsOf(array.at("chunks"));
    if (array.value("order", "C") == "F") {
        for (size_t d = layout.index.shape.size(); d-- > 0;) layout.index.storedOrder.push_back(d);
    }
    layout.separator = separatorOf(array.value("dimension_separator", json()), '.');
    json codecs = array.value("filters", json());
    codecs.push_back(array.value("compressor", json()));
    for (const json& codec : codecs) {
        if (!codec.is_null()) addCodec(codec.at("id"), codec, layout);
    }
}

Sharding readSharding(const json& configuration, std::vector<size_t> shape) {
    Sharding sharding{std::move(shape), configuration.value("index_location", "end") == "end"};
    for (const json& codec : configuration.at("index_codecs")) {
        if (nameOf(codec) == "crc32c" && !sharding.indexEndsInCrc32c) {
            sharding.indexEndsInCrc32c = true;
        } else if (nameOf(codec) != "bytes" || configurationOf(codec).value("endian", "little") != "little") {
            throw unsupported("the codec " + nameOf(codec) + " on the index of its shards");
        }
    }
    return sharding;
}

void readCodecs3(const json& codecs, ZarrLayout& layout) {
    ChunkIndex& index = layout.index;
    for (const json& codec : codecs) {
        const std::string name = nameOf(codec);
        const json configuration = configurationOf(codec);
        if (name == "sharding_indexed" && codecs.size() == 1 && !layout.sharding) {
            layout.sharding = readSharding(configuration, index.chunkShape);
            index.chunkShape = lengthsOf(configuration.at("chunk_shape"));
            readCodecs3(configuration.at("codecs"), layout);
        } else if (name == "transpose" && index.storedOrder.empty()) {
            index.storedOrder = lengthsOf(configuration.at("order"));
        } else if (name == "bytes") {
            index.byteSwapped = configuration.value("endian", "little") == "big";
        } else {
            addCodec(name, configuration, layout);
        }
    }
}

void readVersion3(const json& array, ZarrLayout& layout) {
    const json& type = array.at("data_type");
    layout.type = typeNamed(version3Types, nameOf(type));
    if (nameOf(type) == "numpy.datetime64" && configurationOf(type).value("scale_factor", 1) == 1) {
        readDatetime(configurationOf(type).at("unit"), layout);
    }
    if (layout.type == SampleType::Other) throw unsupportedType(nameOf(type));
    const json& grid = array.at("chunk_grid");
    if (nameOf(grid) != "regular") throw unsupported("a " + nameOf(grid) + " grid of chunks");
    if (!array.value("storage_transformers", json()).empty()) throw unsupported("a storage transformer");
    layout.index.chunkShape = lengthsOf(configurationOf(grid).at("chunk_shape"));

    const json& keys = array.at("chunk_key_encoding");
    layout.keysStartWithC = nameOf(keys) == "default";
    if (!layout.keysStartWithC && nameOf(keys) != "v2") throw unsupported("the key encoding " + nameOf(keys));
    layout.separator =
        separatorOf(configurationOf(keys).value("separator", json()), layout.keysStartWithC ? '/' : '.');
    readCodecs3(array.at("codecs"), layout);
}

std::vector<std::byte> fillSample(const json& fill, SampleType type) {
    uint64_t bits = 0;
    const std::string text = fill.is_string() ? fill.get<std::string>() : "";
    if (text.starts_with("0x")) {
        std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
    } else if (isReal(type)) {
        // Version 2 may leave unwritten chunks undefined. They are then no data, rather than zeros.
        if (!fill.is_null() && !zarrNumber(fill)) throw malformed();
        const double value = zarrNumber(fill).value_or(NAN);
        bits = type == SampleType::Float64 ? std::bit_cast<uint64_t>(value)
                                           : std::bit_cast<uint32_t>(static_cast<float>(value));
    } else if (fill.is_boolean()) {
        bits = fill.get<bool>() ? 1 : 0;
    } else if (!fill.is_null() && text != "NaT") {
        bits = fill.get<int64_t>();
    }
    const auto bytes = std::as_bytes(std::span(&bits, 1)).first(sampleBytes(type));
    return {bytes.begin(), bytes.end()};
}

void check(const ZarrLayout& layout) {
    const ChunkIndex& index = layout.index;
    const std::vector<size_t>& outer = layout.sharding ? layout.sharding->shape : index.chunkShape;
    const size_t rank = index.shape.size();
    std::vector<size_t> order(rank);
    std::iota(order.begin(), order.end(), 0);
    if (index.chunkShape.size() != rank || outer.size() != rank ||
        (!index.storedOrder.empty() && !std::ranges::is_permutation(index.storedOrder, order))) {
        throw malformed();
    }
    double bytes = sampleBytes(layout.type);
    double inShard = 1;
    for (size_t d = 0; d < rank; ++d) {
        if (index.chunkShape[d] == 0 || outer[d] == 0 || outer[d] % index.chunkShape[d] != 0)
            throw malformed();
        bytes *= index.chunkShape[d];
        inShard *= static_cast<double>(outer[d]) / index.chunkShape[d];
    }
    if (bytes > mostChunkBytes) throw unsupported("chunks of over 2 GiB");
    if (inShard > mostChunksInShard) throw unsupported("over 16 million chunks to a shard");
}

}  // namespace

std::string ZarrLayout::key(std::span<const size_t> position) const {
    std::vector<std::string> parts;
    if (keysStartWithC) parts.emplace_back("c");
    for (const size_t index : position) parts.push_back(std::to_string(index));
    return parts.empty() ? "0" : join(parts, {&separator, 1});
}

ZarrLayout parseZarrLayout(const json& array) try {
    ZarrLayout layout;
    layout.index.shape = lengthsOf(array.at("shape"));
    const json& version = array.at("zarr_format");
    if (version != 2 && version != 3) throw unsupported("version " + version.dump() + " of Zarr");
    (version == 2 ? readVersion2 : readVersion3)(array, layout);
    layout.index.fill = fillSample(array.value("fill_value", json()), layout.type);
    check(layout);
    return layout;
} catch (const json::exception&) {
    throw malformed();
}

std::optional<double> zarrNumber(const json& value) {
    if (value.is_number()) return value.get<double>();
    if (value == "NaN") return NAN;
    if (value == "Infinity") return INFINITY;
    return value == "-Infinity" ? std::optional<double>(-INFINITY) : std::nullopt;
}

}  // namespace fluxscope
