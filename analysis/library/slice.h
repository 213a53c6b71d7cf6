// Some records of a batch, in memory and in the order in which they are stored.
#pragma once

#include <map>

#include "data/sql/database.h"
#include "data/write/parquet.h"

namespace fluxscope {

class Slice {
public:
    using Rows = std::span<const uint32_t>;

    // Of those SQL expressions, for the rows of `from`: a table, and perhaps a condition. Empty text is NULL.
    Slice(const Database& database, const std::string& from, size_t mostRows,
          std::span<const std::string> numbers, std::span<const std::string> texts);

    size_t size() const { return size_; }

    using Key = std::pair<uint64_t, uint32_t>;
    void sortBy(const std::function<Key(size_t row)>& keyOf);

    struct Numbers {
        std::vector<double> values;  // one, if all are the same; NaN for NULL

        double operator[](size_t row) const { return values[values.size() == 1 ? 0 : row]; }
        std::vector<double> at(Rows rows) const;
    };
    struct Texts {
        std::vector<std::string> words;  // in order
        std::vector<int> codes;          // likewise one, or -1 for NULL

        int operator[](size_t row) const { return codes[codes.size() == 1 ? 0 : row]; }
        parquet::Chunk chunkOf(Rows rows) const;
    };

    const Numbers& numbers(const std::string& expression) const { return numbers_.at(expression); }
    const Texts& texts(const std::string& expression) const { return texts_.at(expression); }

private:
    size_t size_ = 0;
    std::map<std::string, Numbers> numbers_;
    std::map<std::string, Texts> texts_;
};

}  // namespace fluxscope
