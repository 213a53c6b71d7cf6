// A small table of text, as people save one: CSV or TSV, with or without titles, comments and a row of units.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/time/time_axis.h"

namespace fluxscope {

// Whether it is one, by its name.
bool isTextTable(const std::string& path);

class TextTable {
public:
    // The headings that mean one thing, in lower case and without units. The first names it in messages.
    using Names = std::vector<std::string>;
    static const Names longitude;
    static const Names latitude;

    // Its headings are the first row of several cells, or else of one, that has one of `anchors`. Throws if
    // none has. A table that may be all words has no row of units.
    TextTable(std::string path, const Names& anchors, bool isOfWords = false);

    // The same, for a table that has dates.
    static TextTable dated(std::string path);

    const std::string& path() const { return path_; }
    size_t rowCount() const { return rows_.size(); }
    const std::vector<std::string>& headings() const { return headings_; }
    bool has(const Names& names) const { return find(names).has_value(); }

    // These throw if there is no such column, or name the line of a cell that is not what it should be.
    std::vector<std::string> texts(const Names& names) const;
    std::vector<double> numbers(const Names& names) const;  // NaN where missing
    std::string units(const Names& names) const;            // empty if it does not say

    // From a column of dates or of decimal years, or from year, month and day. A date such as 2010-07 is an
    // interval.
    bool hasTimes() const;
    std::vector<Interval> times() const;
    static bool isTimeHeading(const std::string& heading);

    // Where a row is, for a message.
    std::string placeOf(size_t row) const;

private:
    struct Row {
        size_t line;
        std::vector<std::string> cells;
    };

    std::optional<size_t> find(const Names& names) const;
    size_t column(const Names& names) const;
    void takeHeadings(const std::vector<std::string>& cells);
    bool takeUnits(const std::vector<std::string>& cells);
    std::vector<Interval> dates(const Names& names) const;

    std::string path_;
    char separator_ = ',';
    std::vector<std::string> headings_;
    std::vector<std::string> units_;
    std::vector<Row> rows_;
};

}  // namespace fluxscope
