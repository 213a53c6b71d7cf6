#include "analysis/ingest/pixel_table.h"

#include <hwy/contrib/sort/vqsort.h>

#include "data/core/progress.h"
#include "data/device/errand.h"
#include "data/device/parallel.h"
#include "data/field/derived.h"
#include "data/grid/geohash.h"
#include "data/write/parquet.h"

namespace fluxscope {
namespace {

using parquet::Chunk;

// A row or a column.
struct Line {
    uint64_t hash;  // its part of a geohash
    int index;
    double degrees;
};
using Lines = std::span<const Line>;

struct Square {
    Lines rows;
    Lines columns;
};

// The cells of geohashes that are just small enough for a row group, in order.
void addSquares(const Square& square, int bit, std::vector<Square>& squares) {
    constexpr size_t mostPixels = 1 << 17;
    if (square.rows.empty() || square.columns.empty()) return;
    if (square.rows.size() * square.columns.size() <= mostPixels || bit < 0) return squares.push_back(square);
    const bool isOfLongitude = bit % 2 == 1;
    const Lines lines = isOfLongitude ? square.columns : square.rows;
    const size_t low =
        std::ranges::partition_point(lines, [&](const Line& line) { return (line.hash >> bit & 1) == 0; }) -
        lines.begin();
    for (const Lines half : {lines.first(low), lines.subspan(low)})
        addSquares(isOfLongitude ? Square{square.rows, half} : Square{half, square.columns}, bit - 1,
                   squares);
}

// Empty if no pixel has a value.
std::vector<Chunk> chunksOf(const Field& map, const Square& square, double instant) {
    const auto rangeOf = [](Lines lines) {
        const auto [least, most] = std::ranges::minmax(lines, {}, &Line::index);
        return IndexRange{least.index, most.index - least.index + 1};
    };
    const Box box = {{}, {}, rangeOf(square.rows), rangeOf(square.columns)};
    const std::vector<float> all = valuesIn(map, box);
    const auto valueAt = [&](const Line& row, const Line& column) {
        return all[static_cast<size_t>(row.index - box.j.first) * box.i.count + column.index - box.i.first];
    };
    std::vector<hwy::uint128_t> order;
    for (uint64_t j = 0; j < square.rows.size(); ++j) {
        for (uint64_t i = 0; i < square.columns.size(); ++i) {
            if (!std::isnan(valueAt(square.rows[j], square.columns[i])))
                order.push_back({j << 32 | i, square.rows[j].hash + square.columns[i].hash});
        }
    }
    const size_t count = order.size();
    if (count == 0) return {};
    hwy::VQSort(order.data(), count, hwy::SortAscending());
    std::vector<double> lon(count), lat(count);
    std::vector<int64_t> hashes(count);
    std::vector<float> values(count);
    for (size_t n = 0; n < count; ++n) {
        const Line &row = square.rows[order[n].lo >> 32], &column = square.columns[order[n].lo & UINT32_MAX];
        lon[n] = column.degrees, lat[n] = row.degrees, hashes[n] = static_cast<int64_t>(order[n].hi),
        values[n] = valueAt(row, column);
    }
    using namespace parquet;
    return {ofIntegers(std::vector<int64_t>(count, std::llround(instant * 1e6)), Type::Timestamp),
            ofDoubles(lon, count), ofDoubles(lat, count), ofIntegers(hashes, Type::Integer),
            ofFloats(values, count)};
}

}  // namespace

void writePixelTable(const Field& map, double instant, const std::string& path, const std::string& command) {
    const Grid& grid = *map.info().grid;
    const auto tidy = [](double degrees) { return std::round(degrees * 1e9) / 1e9; };
    std::vector<Line> rows(grid.ny()), columns(grid.nx());
    for (int j = 0; j < grid.ny(); ++j) {
        const double lat = tidy(grid.position({0, 1.0 * j}).lat);
        rows[j] = {geohashOfLatitude(lat), j, lat};
    }
    for (int i = 0; i < grid.nx(); ++i) {
        const double lon = tidy(grid.position({1.0 * i, 0}).lon);
        columns[i] = {geohashOfLongitude(lon), i, lon};
    }
    for (std::vector<Line>* lines : {&rows, &columns}) std::ranges::sort(*lines, {}, &Line::hash);
    std::vector<Square> squares;
    addSquares({rows, columns}, geohashBits - 1, squares);
    using enum parquet::Type;
    parquet::Writer file(
        path,
        {{"time", Timestamp}, {"lon", Double}, {"lat", Double}, {"geohash", Integer}, {"value", Float}});
    for (const IndexRange batch : alignedRuns({0, static_cast<int>(squares.size())}, 32)) {
        Progress{currentErrand.stop}.throwIfCancelled();
        std::vector<std::vector<Chunk>> groups(batch.count);
        parallelEach(batch.count,
                     [&](int n) { groups[n] = chunksOf(map, squares[batch.first + n], instant); });
        for (const std::vector<Chunk>& chunks : groups) {
            if (!chunks.empty()) file.add({chunks[0], chunks[1], chunks[2], chunks[3], chunks[4]});
        }
    }
    file.close(command);
}

}  // namespace fluxscope
