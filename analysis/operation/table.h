// The tabular result of an operation.
#pragma once

#include <iosfwd>

#include "data/table/table.h"

namespace fluxscope {

// How the window draws a result, by the names of columns.
struct Plot {
    enum class Kind {
        None,
        Lines,      // y against x; a depth as x runs down the side
        Bars,       // y for each x, which may be a name
        Histogram,  // y for each range from x to `value`
        Budget,     // the first y as a line, and its negative and positive part as bars
        Image,      // `value` in colours, by x and y
        Paths,      // one for each id, by longitude and latitude
        Scatter,    // y against x, which are to be equal
        Dense,      // y against a time, which may have millions of rows
    };
    Kind kind = Kind::None;
    std::string x;
    std::vector<std::string> y;
    std::string series;  // each name in this column, if there is one, has lines or bars of its own
    std::string value;
    std::string title;  // of the values
    std::string units;
    Table table;  // if it has no columns, the result's
};

// -1 if it has none.
int columnOf(const Table& table, const std::string& name);

// Numbers keep their precision, and a missing value is an empty cell.
void writeCsv(const Table& table, std::ostream& out);
void writeCsvRow(const std::vector<Cell>& cells, std::ostream& out);

}  // namespace fluxscope
