#include "analysis/library/slice_files.h"

#include <filesystem>
#include <format>
#include <ranges>

#include "analysis/library/day_sums.h"
#include "data/grid/geohash.h"

namespace fluxscope {
namespace {

using parquet::Chunk;
using Numbers = Slice::Numbers;

constexpr size_t rowsInAGroup = 1 << 16;
constexpr const char* microseconds = "epoch_us(time)";
constexpr double microsecondsPerDay = 864e8;

Slice sliceOf(const SliceOrder& order, const Database& database) {
    std::vector<std::string> numbers = {microseconds, "lon", "lat"}, texts = {"platform"};
    if (!order.series.empty())
        numbers.insert(numbers.end(), {"depth", "seconds", "utc_offset", DaySums::day, DaySums::step});
    for (const Measured& each : order.series) {
        numbers.insert(numbers.end(), {each.value, each.quality, each.good});
        for (const Label& label : {each.variable, each.units}) {
            if (label.isSql) texts.push_back(label.text);
        }
    }
    return {database, order.from, order.mostRows, numbers, texts};
}

class SliceWriter {
public:
    SliceWriter(const SliceOrder& order, const Database& database)
        : order_(order), slice_(sliceOf(order, database)) {}

    std::map<std::string, std::vector<std::string>> write() && {
        sort();
        if (!order_.series.empty()) days_.emplace(slice_);
        for (uint32_t first = 0, end = 0; first < slice_.size(); first = end) {
            const size_t period = periodOf(first);
            end = *std::ranges::partition_point(std::views::iota(first, static_cast<uint32_t>(slice_.size())),
                                                [&](uint32_t row) { return periodOf(row) == period; });
            writePeriod(first, end, std::format("/period={}", order_.periods[period].name));
        }
        for (const bool isEdge : {false, true}) {
            const auto isWanted = [&](int day) {
                return isEdge == (day <= order_.firstDay || day >= order_.lastDay);
            };
            if (const char* table = isEdge ? "edges" : "days";
                days_ && days_->write(pathOf(fileOf(table)), isWanted))
                files_[table].push_back(fileOf(table));
        }
        return std::move(files_);
    }

private:
    // What the variables of a record have in common.
    struct Shared {
        std::vector<uint32_t> rows;
        Chunk platform, time, lon, lat, depth, seconds, offset;
    };

    size_t periodOf(size_t row) const {
        return std::ranges::upper_bound(order_.periods, std::floor(times_[row] / microsecondsPerDay), {},
                                        &Period::firstDay) -
               order_.periods.begin() - 1;
    }

    // A station's rows are in order of time, so a query skips within its files. A track's are in order of
    // place, in cells of about 600 m, so only its files tell times apart.
    void sort() {
        const Slice::Texts& platforms = slice_.texts("platform");
        const Numbers &lon = slice_.numbers("lon"), &lat = slice_.numbers("lat");
        const double start = order_.firstDay * microsecondsPerDay,
                     ticks = 0x1p32 / ((order_.lastDay + 1) * microsecondsPerDay - start);
        slice_.sortBy([&](size_t row) {
            const uint64_t place =
                !order_.moves ? platforms[row]
                : std::isnan(lon[row] + lat[row])
                    ? UINT32_MAX
                    : (geohashOfLongitude(lon[row]) + geohashOfLatitude(lat[row])) >> (geohashBits - 32);
            return Slice::Key(periodOf(row) << 32 | place, (times_[row] - start) * ticks);
        });
    }

    std::string fileOf(const std::string& folder) const {
        return std::format("{}/{:03}.parquet", folder, order_.number);
    }

    std::string pathOf(const std::string& file) const {
        const std::filesystem::path path = order_.folder + "/" + file;
        create_directories(path.parent_path());
        return path;
    }

    Chunk chunkOf(const std::string& expression, Slice::Rows rows) const {
        return parquet::ofDoubles(slice_.numbers(expression).at(rows), rows.size());
    }

    // Variables mostly have the same rows, and then the same chunks.
    const Shared& sharedBy(Slice::Rows rows, size_t group) {
        shared_.resize(std::max(shared_.size(), group + 1));
        Shared& shared = shared_[group];
        if (std::ranges::equal(shared.rows, rows)) return shared;
        std::vector<int64_t> times(rows.size());
        std::ranges::transform(rows, times.begin(),
                               [&](uint32_t row) { return static_cast<int64_t>(times_[row]); });
        shared = {{rows.begin(), rows.end()},
                  slice_.texts("platform").chunkOf(rows),
                  parquet::ofIntegers(times, parquet::Type::Timestamp),
                  chunkOf("lon", rows),
                  chunkOf("lat", rows)};
        if (days_)
            shared.depth = chunkOf("depth", rows), shared.seconds = chunkOf("seconds", rows),
            shared.offset = chunkOf("utc_offset", rows);
        return shared;
    }

    template <class Add>
    void inGroups(Slice::Rows rows, const Add& add) {
        for (size_t group = 0; group * rowsInAGroup < rows.size(); ++group) {
            const Slice::Rows some = rows.subspan(group * rowsInAGroup,
                                                  std::min(rowsInAGroup, rows.size() - group * rowsInAGroup));
            add(some, sharedBy(some, group));
        }
    }

    // The rows that have a value, by their variable and its units.
    std::map<std::array<std::string, 2>, std::vector<uint32_t>> rowsOf(const Measured& series, uint32_t first,
                                                                       uint32_t end) const {
        const std::array labels = {
            series.variable.isSql ? slice_.texts(series.variable.text)
                                  : Slice::Texts{{series.variable.text}, {0}},
            series.units.isSql ? slice_.texts(series.units.text) : Slice::Texts{{series.units.text}, {0}}};
        const Numbers& values = slice_.numbers(series.value);
        std::map<std::array<std::string, 2>, std::vector<uint32_t>> all;
        std::vector<uint32_t>* own = nullptr;
        std::array<int, 2> last{};
        for (uint32_t row = first; row < end; ++row) {
            if (std::isnan(values[row])) continue;
            const std::array codes = {labels[0][row], labels[1][row]};
            if (std::exchange(last, codes) != codes || !own)
                own = &all[{labels[0].words.at(codes[0]), codes[1] < 0 ? "" : labels[1].words[codes[1]]}];
            own->push_back(row);
        }
        return all;
    }

    void writePeriod(uint32_t first, uint32_t end, const std::string& period) {
        std::map<std::string, parquet::Writer> writers;
        const auto writerOf = [&](const std::string& table) -> parquet::Writer& {
            if (writers.contains(table)) return writers.at(table);
            return writers
                .try_emplace(table, pathOf(files_[table].emplace_back(fileOf(table + period))),
                             parquetColumnsOf(table))
                .first->second;
        };
        std::vector<uint32_t> placed;
        const Numbers &lon = slice_.numbers("lon"), &lat = slice_.numbers("lat");
        for (uint32_t row = first; row < end && order_.hasPositions; ++row) {
            if (!std::isnan(lon[row] + lat[row])) placed.push_back(row);
        }
        inGroups(placed, [&](Slice::Rows, const Shared& own) {
            writerOf("positions").add({own.platform, own.time, own.lon, own.lat});
        });
        for (const Measured& series : order_.series) {
            const Numbers& good = slice_.numbers(series.good);
            for (const auto& [names, rows] : rowsOf(series, first, end)) {
                days_->add(names[0], names[1], rows, slice_.numbers(series.value), good);
                inGroups(rows, [&](Slice::Rows some, const Shared& own) {
                    const auto named = [&](int n) {
                        return parquet::ofTexts(names, std::array{names[n].empty() ? -1 : n}, some.size());
                    };
                    writerOf("measurements")
                        .add({own.platform, own.time, own.lon, own.lat, own.depth, named(0),
                              chunkOf(series.value, some), named(1), chunkOf(series.quality, some),
                              parquet::ofBooleans(good.at(some), some.size()), own.seconds, own.offset});
                });
            }
        }
        for (auto& [table, writer] : writers) writer.close();
    }

    const SliceOrder& order_;
    Slice slice_;
    const Numbers& times_ = slice_.numbers(microseconds);
    std::optional<DaySums> days_;
    std::vector<Shared> shared_;
    std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace

std::map<std::string, std::vector<std::string>> writeSlice(const SliceOrder& order,
                                                           const Database& database) {
    return SliceWriter(order, database).write();
}

}  // namespace fluxscope
