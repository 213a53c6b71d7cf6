#include "analysis/library/slice.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "data/core/text.h"

namespace fluxscope {
namespace {

struct WordHash : std::hash<std::string_view> {
    using is_transparent = void;
};
using Codes = std::unordered_map<std::string, int, WordHash, std::equal_to<>>;

template <class T>
std::vector<T> picked(const std::vector<T>& values, Slice::Rows rows) {
    if (values.size() == 1) return {values[0]};
    std::vector<T> some(rows.size());
    std::ranges::transform(rows, some.begin(), [&](uint32_t row) { return values[row]; });
    return some;
}

// Holds one value for as long as they are all the same.
template <class T>
void append(std::vector<T>& values, size_t count, std::span<const T> more, size_t most) {
    if (values.size() <= 1) {
        if (count == 0) values.push_back(more[0]);
        const auto isSame = [&](T value) {
            return value == values[0] || (std::isnan(value) && std::isnan(values[0]));
        };
        if (std::ranges::all_of(more, isSame)) return;
        const T same = values[0];
        values = std::vector<T>();
        values.reserve(most);
        values.resize(count, same);
    }
    values.insert(values.end(), more.begin(), more.end());
}

std::vector<int> codesOf(const fluxscope::Rows& rows, size_t column, Codes& known) {
    std::vector<int> codes(rows.size());
    for (size_t row = 0; row < codes.size(); ++row) {
        const std::string_view word = rows.text(column, row);
        if (row > 0 && word == rows.text(column, row - 1)) {
            codes[row] = codes[row - 1];
            continue;
        }
        const auto found = known.find(word);
        codes[row] = word.empty()           ? -1
                     : found != known.end() ? found->second
                                            : known.emplace(word, known.size()).first->second;
    }
    return codes;
}

void putInOrder(Slice::Texts& texts, const Codes& known) {
    std::vector<int> ranks(known.size());
    for (const auto& [word, code] : std::map(known.begin(), known.end())) {
        ranks[code] = std::ssize(texts.words);
        texts.words.push_back(word);
    }
    for (int& code : texts.codes) code = code < 0 ? code : ranks[code];
}

}  // namespace

Slice::Slice(const Database& database, const std::string& from, size_t mostRows,
             std::span<const std::string> numbers, std::span<const std::string> texts) {
    std::vector<std::string> columns;
    columns.reserve(numbers.size() + texts.size());
    for (const std::string& each : numbers) numbers_[each];
    for (const std::string& each : texts) texts_[each];
    for (const auto& [expression, own] : numbers_) columns.push_back("(" + expression + ")::DOUBLE");
    for (const auto& [expression, own] : texts_) columns.push_back("(" + expression + ")::VARCHAR");
    std::vector<Codes> known(texts_.size());
    std::vector<double> buffer;
    database.stream("SELECT " + join(columns) + " FROM " + from, [&](const fluxscope::Rows& rows) {
        size_t column = 0;
        buffer.resize(rows.size());
        for (auto& [expression, own] : numbers_) {
            rows.numbers(column++, buffer);
            append<double>(own.values, size_, buffer, mostRows);
        }
        for (auto& [expression, own] : texts_) {
            append<int>(own.codes, size_, codesOf(rows, column, known[column - numbers_.size()]), mostRows);
            ++column;
        }
        size_ += rows.size();
    });
    for (size_t n = 0; auto& [expression, own] : texts_) putInOrder(own, known[n++]);
}

void Slice::sortBy(const std::function<Key(size_t row)>& keyOf) {
    std::vector<hwy::uint128_t> keys(size_);
    for (size_t row = 0; row < size_; ++row) {
        const auto [first, second] = keyOf(row);
        keys[row] = {static_cast<uint64_t>(second) << 32 | row, first};
    }
    if (std::ranges::is_sorted(keys, std::less())) return;
    hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
    std::vector<uint32_t> order(size_);
    std::ranges::transform(keys, order.begin(),
                           [](hwy::uint128_t key) { return static_cast<uint32_t>(key.lo); });
    for (auto& [expression, own] : numbers_) own.values = picked(own.values, order);
    for (auto& [expression, own] : texts_) own.codes = picked(own.codes, order);
}

std::vector<double> Slice::Numbers::at(Rows rows) const { return picked(values, rows); }

parquet::Chunk Slice::Texts::chunkOf(Rows rows) const {
    return parquet::ofTexts(words, picked(codes, rows), rows.size());
}

}  // namespace fluxscope
