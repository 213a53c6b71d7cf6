// What the kinds of plot share: the columns of a table as positions, and their axes.
#pragma once

#include <QString>
#include <optional>

#include "analysis/operation/table.h"
#include "data/time/calendar.h"

class QwtPlot;

namespace fluxscope {

// The middle of a time, a date, a season such as 2010-JJA or START/END, as operations write them, in months
// since year 0.
std::optional<double> monthsOf(const std::string& text, Calendar calendar);

// A column as places along an axis.
struct Positions {
    enum class Kind { Numbers, Times, Names };

    Positions(const Table& table, const std::string& column, Calendar calendar, bool asNames = false);

    // Labels and scales a side of the plot. `margin` is in units of the spacing.
    void setAxis(QwtPlot& plot, int side, double margin) const;

    std::string name;
    Kind kind = Kind::Numbers;
    std::vector<double> ofRow;     // times are in months, and longitudes do not jump
    std::vector<double> distinct;  // increasing
    std::vector<QString> labels;   // of those, unless they are numbers
    double spacing = 1;            // the least between them
};

void setTitle(QwtPlot& plot, int side, const QString& title);
void labelWithNumbers(QwtPlot& plot, int side);
void labelWithDegrees(QwtPlot& plot, int side, bool isLongitude);

// "Title (units)".
QString valueTitle(const Plot& plot);

// The cells of a table of x, y and value in colours, with a colour bar.
void plotImage(QwtPlot& plot, const Plot& what, const Table& table, const Positions& x, Calendar calendar);

}  // namespace fluxscope
