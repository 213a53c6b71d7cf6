// The columns of a table as places along an axis.
#pragma once

#include <QString>
#include <optional>

#include "analysis/operation/table.h"
#include "data/time/calendar.h"
#include "render/plot/axis.h"

namespace fluxscope {

// The middle of a time, a date, a season such as 2010-JJA or START/END, as operations write them, in months
// since year 0.
std::optional<double> monthsOf(const std::string& text, Calendar calendar);

struct Positions {
    enum class Kind { Numbers, Times, Names };

    Positions(const Table& table, const std::string& column, Calendar calendar, bool asNames = false);

    // With some room at its ends. Depths run down.
    Axis axis() const;

    std::string name;
    Kind kind = Kind::Numbers;
    std::vector<double> ofRow;     // times are in months, and longitudes do not jump
    std::vector<double> distinct;  // increasing
    std::vector<QString> labels;   // of those, unless they are numbers
    double spacing = 1;            // the least between them
};

}  // namespace fluxscope
