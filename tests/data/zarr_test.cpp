// Reading Zarr. The stores are written here from the specifications, with the codecs' own libraries.
#include <blosc.h>
#include <cpl_vsi.h>
#include <libdeflate.h>
#include <zstd.h>

#include <QTest>
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "data/chunks/codecs.h"
#include "data/source/source.h"
#include "data/zarr/zarr_dataset.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

using namespace fluxscope;
using namespace fluxscope::test;
namespace fs = std::filesystem;
using nlohmann::json;

namespace {

using Indices = std::vector<size_t>;

void put(const fs::path& file, const std::string& bytes) {
    create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << bytes;
}

template <class T>
std::string bytesOf(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// The last varies fastest.
std::vector<Indices> allIndices(const Indices& shape) {
    std::vector<Indices> all(product(shape), shape);
    for (size_t k = 0; k < all.size(); ++k) {
        for (size_t d = shape.size(), rest = k; d-- > 0; rest /= shape[d]) all[k][d] = rest % shape[d];
    }
    return all;
}

std::string withCrc32c(const std::string& bytes) {
    uint32_t crc = ~0U;
    for (const unsigned char byte : bytes) {
        crc ^= byte;
        for (int bit = 0; bit < 8; ++bit) crc = (crc & 1) != 0 ? (crc >> 1) ^ 0x82F63B78 : crc >> 1;
    }
    return bytes + bytesOf(std::vector{~crc});
}

std::string compressed(const std::string& codec, const std::string& in) {
    if (codec.empty()) return in;
    std::string out(2 * in.size() + 1000, '\0');
    libdeflate_compressor* deflater = libdeflate_alloc_compressor(1);
    const auto deflate = codec == "gzip" ? libdeflate_gzip_compress : libdeflate_zlib_compress;
    out.resize(codec == "zstd" ? ZSTD_compress(out.data(), out.size(), in.data(), in.size(), 1)
               : codec == "blosc"
                   ? blosc_compress_ctx(5, 1, 4, in.size(), in.data(), out.data(), out.size(), "lz4", 0, 1)
                   : deflate(deflater, in.data(), in.size(), out.data(), out.size()));
    libdeflate_free_compressor(deflater);
    return out;
}

// Of int32. Each sample spells its own indices, and every third chunk is left unwritten.
struct Array {
    static constexpr int32_t fill = -7;

    int version = 2;
    Indices shape{4, 6};
    Indices chunks{2, 3};
    Indices chunksInShard;  // empty for no shards
    std::string compressor = "zstd";
    std::string separator = ".";
    bool fortran = false;
    bool bigEndian = false;
    bool shuffle = false;
    bool checksum = false;
    bool indexAtStart = false;

    int32_t at(const Indices& indices) const {
        int32_t value = 1;
        size_t chunkSum = 0;
        for (size_t d = 0; d < shape.size(); ++d) {
            value = 100 * value + indices[d];
            chunkSum += indices[d] / chunks[d];
        }
        return chunkSum % 3 == 2 ? fill : value;
    }

    // Empty if it is left unwritten.
    std::string chunk(const Indices& position) const {
        std::string bytes;
        for (Indices indices : allIndices(fortran ? Indices(chunks.rbegin(), chunks.rend()) : chunks)) {
            if (fortran) std::ranges::reverse(indices);
            for (size_t d = 0; d < shape.size(); ++d) indices[d] += position[d] * chunks[d];
            if (at(indices) == fill) return "";
            std::string sample = bytesOf(std::vector{at(indices)});
            if (bigEndian) std::ranges::reverse(sample);
            bytes += sample;
        }
        const std::string plain = bytes;
        for (size_t k = 0; shuffle && k < plain.size(); ++k)
            bytes[k % 4 * (plain.size() / 4) + k / 4] = plain[k];
        return checksum ? withCrc32c(compressed(compressor, bytes)) : compressed(compressor, bytes);
    }

    std::string shard(const Indices& position) const {
        std::string body;
        std::vector<uint64_t> index;
        const size_t start = indexAtStart ? 16 * product(chunksInShard) + 4 : 0;
        for (Indices inner : allIndices(chunksInShard)) {
            for (size_t d = 0; d < shape.size(); ++d) inner[d] += position[d] * chunksInShard[d];
            const std::string bytes = chunk(inner);
            index.push_back(bytes.empty() ? UINT64_MAX : start + body.size());
            index.push_back(bytes.empty() ? UINT64_MAX : bytes.size());
            body += bytes;
        }
        if (body.empty()) return body;
        return indexAtStart ? withCrc32c(bytesOf(index)) + body : body + withCrc32c(bytesOf(index));
    }

    Indices objectShape() const {
        Indices outer = chunks;
        for (size_t d = 0; d < chunksInShard.size(); ++d) outer[d] *= chunksInShard[d];
        return outer;
    }

    json metadata2() const {
        json filters;
        if (shuffle) filters.push_back({{"id", "shuffle"}, {"elementsize", 4}});
        return {{"zarr_format", 2},
                {"shape", shape},
                {"chunks", chunks},
                {"dtype", bigEndian ? ">i4" : "<i4"},
                {"fill_value", fill},
                {"order", fortran ? "F" : "C"},
                {"filters", filters},
                {"compressor", compressor.empty() ? json() : json{{"id", compressor}}},
                {"dimension_separator", separator}};
    }

    json metadata3() const {
        const auto named = [](const std::string& name, const json& configuration = json::object()) {
            return json{{"name", name}, {"configuration", configuration}};
        };
        json codecs;
        Indices order(shape.size());
        std::iota(order.rbegin(), order.rend(), 0);
        if (fortran) codecs.push_back(named("transpose", {{"order", order}}));
        codecs.push_back(named("bytes", {{"endian", bigEndian ? "big" : "little"}}));
        if (shuffle) codecs.push_back(named("numcodecs.shuffle", {{"elementsize", 4}}));
        if (!compressor.empty())
            codecs.push_back(named(compressor == "zlib" ? "numcodecs.zlib" : compressor));
        if (checksum) codecs.push_back(named("crc32c"));
        if (!chunksInShard.empty()) {
            codecs = json::array(
                {named("sharding_indexed", {{"chunk_shape", chunks},
                                            {"codecs", codecs},
                                            {"index_codecs", {named("bytes"), named("crc32c")}},
                                            {"index_location", indexAtStart ? "start" : "end"}})});
        }
        return {{"zarr_format", 3},
                {"node_type", "array"},
                {"shape", shape},
                {"data_type", "int32"},
                {"fill_value", fill},
                {"chunk_grid", named("regular", {{"chunk_shape", objectShape()}})},
                {"chunk_key_encoding", named("default", {{"separator", separator}})},
                {"codecs", codecs}};
    }

    // As the array "v" of a new store.
    fs::path write() const {
        fs::path store = scratchPath("array.zarr");
        if (version == 2) {
            put(store / ".zgroup", R"({"zarr_format": 2})");
            put(store / "v/.zarray", metadata2().dump());
        } else {
            put(store / "zarr.json", R"({"zarr_format": 3, "node_type": "group"})");
            put(store / "v/zarr.json", metadata3().dump());
        }
        Indices counts = objectShape();
        for (size_t d = 0; d < shape.size(); ++d) counts[d] = (shape[d] + counts[d] - 1) / counts[d];
        for (const Indices& position : allIndices(counts)) {
            std::string key = version == 3 ? "c" : "";
            for (const size_t index : position) key += (key.empty() ? "" : separator) + std::to_string(index);
            const std::string bytes = chunksInShard.empty() ? chunk(position) : shard(position);
            if (!bytes.empty()) put(store / "v" / key, bytes);
        }
        return store;
    }
};

std::vector<int32_t> readBox(const Dataset& dataset, const Slab& slab = {{0, 0}, {4, 6}}) {
    std::vector<int32_t> samples(product(slab.count));
    dataset.read(*dataset.header().variable("v"), slab, std::as_writable_bytes(std::span(samples)));
    return samples;
}

std::string failureOf(const fs::path& store) {
    return errorOf([&] { readBox(*openZarr(store)); }).what();
}

// Uncompressed doubles in one chunk, as xarray lays them out. `changes` are made to the array's metadata.
void putVariable(const fs::path& folder, int version, const std::vector<std::string>& dimensions,
                 const Indices& shape, const std::vector<double>& values, json attributes,
                 const json& changes = json::object()) {
    const Array array{version, shape, shape, {}, ""};
    json metadata = version == 2 ? array.metadata2() : array.metadata3();
    metadata["fill_value"] = 0.0;
    if (version == 2) {
        metadata["dtype"] = "<f8";
        attributes["_ARRAY_DIMENSIONS"] = dimensions;
        put(folder / ".zattrs", attributes.dump());
    } else {
        metadata.update(
            {{"data_type", "float64"}, {"attributes", attributes}, {"dimension_names", dimensions}});
    }
    metadata.update(changes);
    put(folder / (version == 2 ? ".zarray" : "zarr.json"), metadata.dump());
    put(folder / (std::string(version == 2 ? "0" : "c.0") + (shape.size() == 2 ? ".0" : "")),
        bytesOf(values));
}

void putGroup(const fs::path& folder, int version) {
    put(folder / (version == 2 ? ".zgroup" : "zarr.json"),
        json{{"zarr_format", version}, {"node_type", "group"}}.dump());
}

fs::path storeWithAxes(int version, fs::path store = scratchPath("map.zarr"), double lat = 0) {
    putGroup(store, version);
    putVariable(store / "lat", version, {"lat"}, {2}, {lat, lat + 10}, {{"units", "degrees_north"}});
    putVariable(store / "lon", version, {"lon"}, {2}, {0, 10}, {{"units", "degrees_east"}});
    return store;
}

void putMap(const fs::path& folder, int version, const json& attributes = json::object(),
            const json& changes = json::object()) {
    putVariable(folder, version, {"lat", "lon"}, {2, 2}, {0, 1, -999, 3}, attributes, changes);
}

std::vector<float> valuesOf(const fs::path& store, const std::string& name) {
    std::vector<float> values = readAll(*openSource({{store}})->field(name));
    std::ranges::replace_if(values, [](float value) { return std::isnan(value); }, 42);
    return values;
}

void anyBoxOfAnyArray() {
    const std::array<const char*, 5> compressors{"", "zstd", "zlib", "gzip", "blosc"};
    Array array{any(2, 3), {}, {}, {}, compressors[any(0, 4)], any(0, 1) == 0 ? "." : "/"};
    for (bool* option : {&array.fortran, &array.bigEndian, &array.shuffle, &array.indexAtStart})
        *option = any(0, 1) == 1;
    array.checksum = array.version == 3 && any(0, 1) == 1;
    const bool sharded = array.version == 3 && any(0, 1) == 1;
    Slab slab;
    for (int d = any(1, 4); d > 0; --d) {
        const int length = any(1, 7);
        array.shape.push_back(length);
        array.chunks.push_back(any(1, 5));
        if (sharded) array.chunksInShard.push_back(any(1, 3));
        slab.start.push_back(any(0, length - 1));
        slab.count.push_back(any(1, length - slab.start.back()));
    }
    std::vector<int32_t> expected;
    for (Indices indices : allIndices(slab.count)) {
        std::ranges::transform(indices, slab.start, indices.begin(), std::plus());
        expected.push_back(array.at(indices));
    }
    RC_ASSERT(readBox(*openZarr(array.write()), slab) == expected);
}

}  // namespace

class ZarrTest : public QObject {
    Q_OBJECT

private slots:
    void aZippedStoreIsReadInPlace() {
        for (const std::string root : {"", "a.zarr/"}) {
            const std::string path = scratchPath("a.zip");
            const auto add = [&](const std::string& key, const std::string& bytes) {
                VSILFILE* entry = VSIFOpenL(("/vsizip/" + path + "/").append(root).append(key).c_str(), "wb");
                VSIFWriteL(bytes.data(), 1, bytes.size(), entry);
                VSIFCloseL(entry);
            };
            add("notes.txt", "not yet a store");
            CHECK_CONTAINS(errorOf([&] { openSource({{path}}); }).what(), "not of one Zarr store");
            add(".zgroup", R"({"zarr_format": 2})");
            add("v/.zarray",
                R"({"zarr_format": 2, "shape": [2, 2], "chunks": [1, 2], "dtype": "<f4", "order": "C", "compressor": null, "filters": null, "fill_value": "NaN"})");
            add("v/1.0", bytesOf(std::vector{3.F, 4.F}));
            const std::vector<float> values = readAll(
                *openSource({{path}, {{"*.extent", "0,0,2,2"}, {"*.first_row", "south"}}})->field("v"));
            QVERIFY(std::isnan(values[0]));
            QCOMPARE(values[3], 4.F);
        }
    }

    void readsAnyBoxOfAnyArray() { QVERIFY(holds(anyBoxOfAnyArray)); }

    // RFC 3720, B.4: 32 bytes of zeros.
    void checksumIsCastagnolis() {
        std::string bytes = std::string(32, '\0') + "\xaa\x36\x91\x8a";
        QVERIFY(withoutCrc32c(std::as_bytes(std::span(bytes))));
        bytes[3] = 1;
        QVERIFY(!withoutCrc32c(std::as_bytes(std::span(bytes))));
    }

    void fillValueMarksMissingUnlessItIsTheZeroOfVersion3() {
        const fs::path two = storeWithAxes(2);
        putMap(two / "v", 2, json::object(), {{"fill_value", -999}});
        QCOMPARE(valuesOf(two, "v"), (std::vector<float>{0, 1, 42, 3}));

        const fs::path three = storeWithAxes(3);
        putMap(three / "plain", 3);
        putMap(three / "chosen", 3, json::object(), {{"fill_value", -999}});
        putMap(three / "marked", 3, {{"_FillValue", "AAAAAAA4j8A="}});  // -999, as xarray spells it
        QCOMPARE(valuesOf(three, "plain"), (std::vector<float>{0, 1, -999, 3}));
        QCOMPARE(valuesOf(three, "chosen"), (std::vector<float>{0, 1, 42, 3}));
        QCOMPARE(valuesOf(three, "marked"), (std::vector<float>{0, 1, 42, 3}));
    }

    void takesPythonsBareNaN() {
        const fs::path store = storeWithAxes(2);
        putMap(store / "v", 2);
        put(store / "v/.zattrs",
            "{\"_ARRAY_DIMENSIONS\": [\"lat\", \"lon\"], \"a\": NaN, \"b\": \"a \\\" NaN\", \"c\": "
            "-Infinity}");
        const Variable variable = *openZarr(store)->header().variable("v");
        QVERIFY(std::isnan(variable.attribute("a")->numbers.at(0)));
        QCOMPARE(variable.text("b"), "a \" NaN");
        QCOMPARE(variable.attribute("c")->numbers.at(0), -INFINITY);
    }

    void groupsShareOnlyTheDimensionsTheyInherit() {
        for (const int version : {2, 3}) {
            const fs::path store = storeWithAxes(version);
            putGroup(store / "heir", version);
            putMap(store / "heir/v", version);
            putMap(storeWithAxes(version, store / "own", 50) / "v", version);
            const auto dataset = openZarr(store);
            QCOMPARE(dataset->header().variable("heir/v")->dimensions[0].name, "lat");
            QCOMPARE(dataset->header().variable("own/v")->dimensions[0].name, "own/lat");
            CHECK_NEAR(openSource({{store}})->field("own/v")->info().grid->position({0, 0}).lat, 50, 1e-9);
        }
    }

    void consolidatedMetadataIsEnough() {
        const Array two;
        const fs::path first = two.write();
        put(first / "v/.zarray", "not to be read");
        put(first / ".zmetadata", json{{"metadata", {{"v/.zarray", two.metadata2()}}}}.dump());
        QCOMPARE(readBox(*openZarr(first)).at(1), 10001);

        const Array three{3};
        const fs::path second = three.write();
        put(second / "v/zarr.json", "not to be read");
        put(second / "zarr.json", json{{"node_type", "group"},
                                       {"consolidated_metadata", {{"metadata", {{"v", three.metadata3()}}}}}}
                                      .dump());
        QCOMPARE(readBox(*openZarr(second)).at(1), 10001);
    }

    void whatCannotBeDecodedCostsOneVariable() {
        const fs::path store = storeWithAxes(2);
        putMap(store / "good", 2);
        putMap(store / "codec", 2, json::object(), {{"compressor", {{"id", "lzma"}}}});
        putMap(store / "type", 2, json::object(), {{"dtype", "<c8"}});
        putMap(store / "chunks", 2, json::object(), {{"chunks", {0, 2}}});
        put(store / "garbled/.zarray", "{");
        const SourcePtr source = openSource({{store}});
        QCOMPARE(source->fields.size(), 1);
        for (const auto& [name, reason] :
             {std::pair{"codec", "lzma"}, {"type", "<c8"}, {"chunks", "malformed"}, {"garbled", "damaged"}}) {
            CHECK_CONTAINS(errorOf([&] { source->field(name); }).what(), reason);
        }
    }

    void damageIsNeverFill() {
        for (const char* compressor : {"", "zstd", "zlib", "gzip", "blosc"}) {
            const fs::path store = Array{.compressor = compressor}.write();
            resize_file(store / "v/0.0", file_size(store / "v/0.0") - 1);
            CHECK_CONTAINS(failureOf(store), "damaged");
            resize_file(store / "v/0.0", 0);
            CHECK_CONTAINS(failureOf(store), "damaged");
        }
        // A byte of a chunk, and then of the shard's index.
        for (const int place : {1, 100}) {
            const fs::path store =
                Array{.version = 3, .chunksInShard = {2, 2}, .compressor = "", .checksum = true}.write();
            std::fstream(store / "v/c.0.0", std::ios::in | std::ios::out).seekp(place).put('x');
            CHECK_CONTAINS(failureOf(store), "damaged");
        }
    }

    void whatIsOutOfReachIsNeverFill() {
        const fs::path store = Array{.separator = "/"}.write();
        remove_all(store / "v/1");
        create_symlink("unmounted", store / "v/1");
        CHECK_CONTAINS(failureOf(store), "cannot be read");

        const auto dataset = openZarr(store);
        remove_all(store / "v");
        CHECK_CONTAINS(errorOf([&] { readBox(*dataset); }).what(), "lacks");
    }
};

QTEST_GUILESS_MAIN(ZarrTest)
#include "zarr_test.moc"
