// The numbers of fields, types and encodings are those of parquet.thrift, in Apache's parquet-format.
#include "data/write/parquet.h"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "data/core/version.h"
#include "data/write/thrift.h"

namespace fluxscope::parquet {
namespace {

using thrift::Struct;
using thrift::varint;

enum Encoding : uint8_t { Plain = 0, Runs = 3, Deltas = 5, Dictionary = 8 };

template <class T>
std::string bytesOf(std::span<const T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
std::string plain(T value) {
    return bytesOf<T>({&value, 1});
}

// `width` bits of each, lowest first. Those past the values are zero.
template <class T>
void addPacked(std::span<const T> values, size_t count, int width, std::string& bytes) {
    const size_t start = bytes.size(), size = (count * width + 7) / 8;
    bytes.resize(start + size + sizeof(uint64_t));
    char* out = &bytes[start];
    unsigned __int128 held = 0;
    int bits = 0;
    for (const T value : width > 0 ? values : values.first(0)) {
        held |= static_cast<unsigned __int128>(value) << bits;
        bits += width;
        if (bits < 64) continue;
        out = std::copy_n(reinterpret_cast<const char*>(&held), sizeof(uint64_t), out);
        held >>= 64, bits -= 64;
    }
    std::copy_n(reinterpret_cast<const char*>(&held), sizeof(uint64_t), out);
    bytes.resize(start + size);
}

// One run, of a value that repeats or else of packed ones.
std::string runOf(std::span<const uint32_t> values, size_t count, int width) {
    if (values.size() == 1) return varint(count << 1) + plain(values[0]).substr(0, (width + 7) / 8);
    std::string bytes = varint((count + 7) / 8 << 1 | 1);
    addPacked(values, (count + 7) / 8 * 8, width, bytes);
    return bytes;
}

void addPage(Chunk& chunk, bool isDictionary, const Struct& description, const std::string& body) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                    ZSTD_freeCCtx);
    const size_t room = ZSTD_compressBound(body.size());
    const auto stored = std::make_unique_for_overwrite<char[]>(room);
    const size_t size = ZSTD_compressCCtx(context.get(), stored.get(), room, body.data(), body.size(), -1);
    if (ZSTD_isError(size) != 0) throw Error(ZSTD_getErrorName(size));
    const std::string header = Struct()
                                   .int32(1, isDictionary ? 2 : 0)
                                   .int32(2, body.size())
                                   .int32(3, size)
                                   .with(isDictionary ? 7 : 5, description)
                                   .bytes();
    (chunk.pages += header).append(stored.get(), size);
    chunk.plainBytes += header.size() + body.size();
}

// `isThere` has a 1 for each row with a value, or is empty if the rows are alike in that.
Chunk& addValues(Chunk& chunk, std::span<const uint32_t> isThere, Encoding encoding,
                 const std::string& values) {
    const std::string levels =
        runOf(isThere.empty() ? std::array{chunk.nullCount == 0 ? 1U : 0U} : isThere, chunk.rowCount, 1);
    addPage(
        chunk, false,
        Struct().int32(1, chunk.rowCount).int32(2, chunk.encoding = encoding).int32(3, Runs).int32(4, Runs),
        plain<uint32_t>(levels.size()) + levels + values);
    return chunk;
}

Chunk& addCodes(Chunk& chunk, std::span<const uint32_t> isThere, const std::string& dictionary,
                size_t wordCount, std::span<const uint32_t> codes) {
    addPage(chunk, true, Struct().int32(1, wordCount).int32(2, Plain), dictionary);
    chunk.dictionaryBytes = chunk.pages.size();
    const int width = std::max<int>(std::bit_width(wordCount - 1), 1);
    return addValues(chunk, isThere, Dictionary,
                     static_cast<char>(width) + runOf(wordCount == 1 ? std::array{0U} : codes,
                                                      chunk.rowCount - chunk.nullCount, width));
}

// The values that are not NULL, and the flags for addValues().
template <class T>
struct Present {
    template <class IsNull>
    Present(std::span<const T> all, size_t rowCount, const IsNull& isNull)
        : values(all), chunk{.rowCount = rowCount} {
        const size_t nulls = std::ranges::count_if(all, isNull);
        chunk.nullCount = nulls == all.size() ? rowCount : nulls;
        if (nulls == 0) return;
        std::ranges::remove_copy_if(all, std::back_inserter(kept), isNull);
        values = kept;
        for (const T value : kept.empty() ? values : all) isThere.push_back(isNull(value) ? 0 : 1);
    }

    std::span<const T> values;
    std::vector<T> kept;
    std::vector<uint32_t> isThere;
    Chunk chunk;
};

template <class Real>
Chunk ofReals(std::span<const Real> all, size_t rowCount) {
    auto [values, kept, isThere, chunk] =
        Present<Real>(all, rowCount, [](Real value) { return std::isnan(value); });
    if (values.empty()) return addValues(chunk, {}, Plain, "");
    Real least = values[0], most = values[0];
    for (const Real value : values) least = std::min(least, value), most = std::max(most, value);
    chunk.least = plain(least == 0 ? -Real() : least), chunk.most = plain(most == 0 ? Real() : most);
    return std::move(least == most ? addCodes(chunk, isThere, plain(least), 1, {})
                                   : addValues(chunk, isThere, Plain, bytesOf(values)));
}

// In the order of Type.
struct Spelling {
    int physical;
    int converted = -1;
    int logical = 0;
};
constexpr auto spellings = std::to_array<Spelling>({{0}, {1, 6, 6}, {2}, {2, 10, 8}, {4}, {5}, {6, 0, 1}});

std::string schemaOf(const Column& column) {
    const auto [physical, converted, logical] = spellings.at(static_cast<size_t>(column.type));
    Struct element = Struct().int32(1, physical).int32(3, 1).text(4, column.name);
    const Struct microseconds = Struct().flag(1, false).with(2, Struct().with(2, {}));
    if (converted >= 0)
        element.int32(6, converted)
            .with(10, Struct().with(logical, column.type == Type::Timestamp ? microseconds : Struct()));
    return element.bytes();
}

}  // namespace

Chunk ofDoubles(std::span<const double> values, size_t rowCount) { return ofReals(values, rowCount); }
Chunk ofFloats(std::span<const float> values, size_t rowCount) { return ofReals(values, rowCount); }

Chunk ofBooleans(std::span<const double> all, size_t rowCount) {
    auto [values, kept, isThere, chunk] =
        Present<double>(all, rowCount, [](double value) { return std::isnan(value); });
    std::string bits((rowCount - chunk.nullCount + 7) / 8,
                     values.size() == 1 && values[0] != 0 ? '\xFF' : '\0');
    for (size_t n = 0; n < values.size(); ++n) bits[n / 8] |= (values[n] != 0 ? 1 : 0) << n % 8;
    if (!values.empty())
        chunk.least = plain(std::ranges::min(values) != 0), chunk.most = plain(std::ranges::max(values) != 0);
    return addValues(chunk, isThere, Plain, bits);
}

Chunk ofTexts(std::span<const std::string> words, std::span<const int> all, size_t rowCount) {
    auto [values, kept, isThere, chunk] = Present<int>(all, rowCount, [](int code) { return code < 0; });
    if (values.empty()) return addValues(chunk, {}, Plain, "");
    // The dictionary has only the words that are used.
    std::vector<uint32_t> numbers(words.size()), codes;
    codes.reserve(values.size());
    std::string dictionary;
    size_t used = 0;
    chunk.least = words[values[0]];
    for (const int code : values) {
        if (const std::string& word = words[code]; numbers[code] == 0) {
            numbers[code] = ++used;
            (dictionary += plain<uint32_t>(word.size())) += word;
            chunk.least = std::min(chunk.least, word), chunk.most = std::max(chunk.most, word);
        }
        codes.push_back(numbers[code] - 1);
    }
    return std::move(addCodes(chunk, isThere, dictionary, used, codes));
}

Chunk ofIntegers(std::span<const int64_t> values, Type type) {
    constexpr size_t block = 128, parts = 4, part = block / parts;
    const auto [least, most] = std::ranges::minmax(values);
    const size_t width = type == Type::Date ? sizeof(int32_t) : sizeof(int64_t);
    Chunk chunk = {.rowCount = values.size(),
                   .least = plain(least).substr(0, width),
                   .most = plain(most).substr(0, width)};
    std::string bytes = varint(block) + varint(parts) + varint(values.size()) + thrift::zigzag(values[0]);
    for (size_t first = 1; first < values.size(); first += block) {
        const size_t count = std::min(block, values.size() - first);
        int64_t step = INT64_MAX;
        for (size_t n = first; n < first + count; ++n) step = std::min(step, values[n] - values[n - 1]);
        std::array<uint64_t, block> excess{};
        std::array<uint64_t, parts> bits{};
        for (size_t n = 0; n < count; ++n)
            bits[n / part] |= excess[n] = values[first + n] - values[first + n - 1] - step;
        bytes += thrift::zigzag(step);
        for (const uint64_t each : bits) bytes += static_cast<char>(std::bit_width(each));
        for (size_t k = 0; k * part < count; ++k)
            addPacked<uint64_t>({&excess[k * part], part}, part, std::bit_width(bits[k]), bytes);
    }
    return std::move(addValues(chunk, {}, Deltas, bytes));
}

Writer::Writer(const std::string& path, std::vector<Column> columns)
    : file_(path, O_WRONLY | O_CREAT | O_TRUNC), columns_(std::move(columns)) {
    append("PAR1");
}

void Writer::append(const std::string& bytes) {
    offset_ += bytes.size();
    if (pending_.size() + bytes.size() < 1 << 16) return void(pending_ += bytes);
    file_.append(std::as_bytes(std::span(pending_)));
    file_.append(std::as_bytes(std::span(bytes)));
    pending_.clear();
}

void Writer::add(std::initializer_list<Lent> chunks) {
    constexpr int zstd = 6;
    const size_t rowCount = chunks.begin()->to->rowCount;
    std::vector<std::string> descriptions;
    size_t plainBytes = 0;
    for (const auto [chunk] : chunks) {
        const Column& column = columns_.at(descriptions.size());
        Struct statistics = Struct().int64(3, chunk->nullCount);
        if (chunk->nullCount < rowCount) statistics.text(5, chunk->most).text(6, chunk->least);
        std::vector encodings = {thrift::zigzag(Runs), thrift::zigzag(chunk->encoding)};
        if (chunk->dictionaryBytes > 0) encodings.push_back(thrift::zigzag(Plain));
        Struct about;
        about.int32(1, spellings.at(static_cast<size_t>(column.type)).physical)
            .list(2, thrift::Int32, encodings);
        about.list(3, thrift::Binary, std::array{thrift::binary(column.name)})
            .int32(4, zstd)
            .int64(5, rowCount);
        about.int64(6, chunk->plainBytes)
            .int64(7, chunk->pages.size())
            .int64(9, offset_ + chunk->dictionaryBytes);
        if (chunk->dictionaryBytes > 0) about.int64(11, offset_);
        descriptions.push_back(Struct().int64(2, 0).with(3, about.with(12, statistics)).bytes());
        plainBytes += chunk->plainBytes;
        append(chunk->pages);
    }
    groups_.push_back(
        Struct().list(1, thrift::Structure, descriptions).int64(2, plainBytes).int64(3, rowCount).bytes());
    rowCount_ += rowCount;
}

void Writer::close(const std::string& command) {
    std::vector schema = {Struct().text(4, "schema").int32(5, std::ssize(columns_)).bytes()};
    std::ranges::transform(columns_, std::back_inserter(schema), schemaOf);
    Struct footer;
    footer.int32(1, 1)
        .list(2, thrift::Structure, schema)
        .int64(3, rowCount_)
        .list(4, thrift::Structure, groups_);
    if (!command.empty())
        footer.list(5, thrift::Structure, std::array{Struct().text(1, "command").text(2, command).bytes()});
    // Without an order for each column, readers do not trust the statistics.
    footer.text(6, "fluxscope version " + programVersion() + " (build 0)")
        .list(7, thrift::Structure, std::vector(columns_.size(), Struct().with(1, {}).bytes()));
    const std::string bytes = footer.bytes();
    pending_ += bytes + plain<uint32_t>(bytes.size()) + "PAR1";
    file_.append(std::as_bytes(std::span(pending_)));
    file_.close();
}

}  // namespace fluxscope::parquet
