// DuckDB, in memory. It is loaded through ADBC on first use, so that other commands do not wait for it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "data/table/table.h"

struct ArrowArray;

namespace fluxscope {

// Some rows of a result. A column holds numbers or else text, in which times are ISO 8601.
class Rows {
public:
    Rows(const ArrowArray& array, const std::vector<bool>& isNumber) : array_(array), isNumber_(isNumber) {}

    size_t size() const;
    double number(size_t column, size_t row) const;  // NaN for NULL
    void numbers(size_t column, std::span<double> all) const;
    std::string_view text(size_t column, size_t row) const;  // empty for NULL
    std::vector<Cell> cells(size_t row) const;

private:
    const ArrowArray& array_;
    const std::vector<bool>& isNumber_;
};

// Each call heeds the errand's token, and throws an Error with DuckDB's words. Any thread may call.
class Database {
public:
    // What does not fit in half of the memory budget goes to a folder within `scratch`.
    explicit Database(const std::string& scratch = {});
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database();

    void run(const std::string& statement) const;

    // Returns the names of the columns.
    std::vector<std::string> stream(const std::string& query,
                                    const std::function<void(const Rows&)>& take) const;
    std::vector<std::string> columnsOf(const std::string& query) const;
    Table table(const std::string& query) const;
    // Of its first row; NaN if there is none.
    double number(const std::string& query) const;
    // Its first column.
    std::vector<std::string> texts(const std::string& query) const;

    // From now on it reaches only those files, and those in folders that end in a slash.
    void confineTo(std::span<const std::string> paths) const;

private:
    struct Engine;
    std::unique_ptr<Engine> engine_;
};

// A value, a name, a list of values, and a path that DuckDB will not take for a pattern.
std::string sqlText(const std::string& text);
std::string sqlName(const std::string& name);
std::string sqlList(std::span<const std::string> texts);
std::string withoutPatterns(const std::string& path);

// Seconds since 1970, as a TIMESTAMP.
std::string sqlTime(double seconds);

}  // namespace fluxscope
