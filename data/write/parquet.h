// Writes flat Parquet files, a column of a row group at a time. DuckDB's writer takes 30 ns for each cell,
// also for one that repeats, and most cells of a library do. Here a constant costs nothing, and a chunk can
// serve several row groups.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "data/write/descriptor.h"

namespace fluxscope::parquet {

enum class Type { Boolean, Date, Integer, Timestamp, Float, Double, Text };

struct Column {
    std::string name;
    Type type;
};

// The pages of one column in one row group.
struct Chunk {
    std::string pages;
    size_t rowCount = 0;
    size_t nullCount = 0;
    size_t dictionaryBytes = 0;  // of its first page, if that is one
    size_t plainBytes = 0;       // before compression
    int encoding = 0;
    std::string least;  // as plain values
    std::string most;
};

// In these, one value stands for all `rowCount` rows. NaN, and a code below 0, is NULL.
Chunk ofDoubles(std::span<const double> values, size_t rowCount);
Chunk ofFloats(std::span<const float> values, size_t rowCount);
Chunk ofBooleans(std::span<const double> values, size_t rowCount);
Chunk ofTexts(std::span<const std::string> words, std::span<const int> codes, size_t rowCount);

// Dates count days since 1970, and timestamps microseconds.
Chunk ofIntegers(std::span<const int64_t> values, Type type);

class Writer {
public:
    // Unlike a reference_wrapper, it also takes a temporary.
    struct Lent {
        Lent(const Chunk& chunk) : to(&chunk) {}  // NOLINT(google-explicit-constructor)
        const Chunk* to;
    };

    Writer(const std::string& path, std::vector<Column> columns);

    // A row group: a chunk for each column.
    void add(std::initializer_list<Lent> chunks);

    // The file is whole only after this. It records the command, if there is one.
    void close(const std::string& command = {});

private:
    void append(const std::string& bytes);

    Descriptor file_;
    std::vector<Column> columns_;
    std::string pending_;
    uint64_t offset_ = 0;
    uint64_t rowCount_ = 0;
    std::vector<std::string> groups_;  // what the footer says of each
};

}  // namespace fluxscope::parquet
